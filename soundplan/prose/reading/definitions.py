"""The PDDL definitions in a reply, without the prose and the code fences around them."""

import re

from soundplan.pddl.errors import InputError, LimitError
from soundplan.semantics.flaws import LIMIT, Flaw
from soundplan.wording import shorten

DOMAIN_OUTLINE = """(define (domain NAME)
  (:requirements :typing ...)
  (:types TYPE ...)
  (:predicates (PREDICATE ?x - TYPE ...) ...)
  (:action NAME
    :parameters (?x - TYPE ...)
    :precondition (and (PREDICATE ?x ...) ...)
    :effect (and (PREDICATE ?x ...) (not (PREDICATE ?x ...)) ...))
  ...)"""
PROBLEM_OUTLINE = (
    "(define (problem NAME) (:domain NAME) (:objects ...) (:init ...) (:goal (and ...)))"
)
"""For a request. Without these, a small model puts a domain's sections into a problem."""

_MOST_CHARACTERS = 1_000_000
_PARENTHESIS = re.compile(r";[^\n]*+|[()]")
_COMMENT = r"(?<!\S);[^\n]*+"  # in prose, a semicolon touches the word before it
_MENTION = r"`(?=\()(?:(?!\(\s*+:)[^`\n])*+`"  # inline code that has no section
_SECTION = re.compile(r"(?:[\s)]++|;[^\n]*+)*+\(\s*+:")


def read_definitions(text: str, *kinds: str, strict: bool = False) -> tuple[str, ...] | Flaw:
    """The last definition of each kind, "domain" or "problem", or why there is none to judge.

    Under `strict` there is just one of each, and `text` ends with one of them.
    """
    found = tuple(last_definition(text, kind) for kind in kinds)
    for kind, definition in zip(kinds, found, strict=True):
        if not definition:
            return Flaw(f"no-{kind}", f"no PDDL {kind} was found; begin it with (define ({kind}")
        if len(definition) > _MOST_CHARACTERS:
            return Flaw(LIMIT, f"the {kind} is longer than {_MOST_CHARACTERS:,} characters")
        if strict and (_starts(text, kind)[1:] or not text.rstrip("` \t\r\n").endswith(found)):
            return Flaw(f"no-{kind}", f"the reply must end with its only {' and '.join(kinds)}")
    return found


def last_definition(text: str, kind: str) -> str:
    """It is empty if there is none."""
    if not (starts := _starts(text, kind)):
        return ""
    text, depth = text[starts[-1] :].partition("```")[0], 0
    for token in _PARENTHESIS.finditer(text):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0:
            # A section that a stray parenthesis shut out is kept, for the checker to point out.
            return text.rstrip() if _SECTION.match(text, token.end()) else text[: token.end()]
    return text.rstrip()


def reading_flaws(error: InputError) -> tuple[Flaw, ...]:
    """What is wrong with PDDL that a model wrote."""
    kind = LIMIT if isinstance(error, LimitError) else "pddl"
    return tuple(
        Flaw(kind, shorten(without_options(str(fault)), 400)) for fault in error.diagnostics
    )


def without_options(faults: str) -> str:
    """A model cannot give the option that the reader's message suggests."""
    return faults.replace(" (--lenient accepts this)", "")


def _starts(text: str, kind: str) -> list[int]:
    found = re.finditer(rf"{_COMMENT}|{_MENTION}|(\(\s*+define\s*+\(\s*+{kind}\b)", text, re.I)
    return [one.start() for one in found if one[1]]
