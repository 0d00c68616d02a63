"""Checking that parentheses balance, and finding the one to blame when they do not.

The count shows a fault only at the end of the file. PDDL's keywords have known depths, so the
first one out of place shows it much sooner.
"""

import re
from array import array
from dataclasses import dataclass
from itertools import accumulate

from soundplan.pddl import limits
from soundplan.pddl.errors import InputError, LimitError
from soundplan.pddl.formulas import NESTING_WORDS
from soundplan.pddl.source import Source
from soundplan.wording import shorten

TOKEN = re.compile(r"[()]|\?[^\s()?]*|[^\s()?]+")

_DEPTH_CHANGE = bytes.maketrans(b"()", b"\x01\xff")
_NOT_PARENTHESES = bytes(set(range(256)) - set(b"()"))
_USUAL_DEPTH = 12
_ACTIONS = (":action", ":durative-action")


@dataclass(slots=True)
class _Open:
    offset: int
    head: str = ""
    last: str = "("  # the latest thing directly inside: a word, or ")" for a group


def check_nesting(source: Source, text: str) -> None:
    """Refuse `text`, the source without its comments, if it is unbalanced or nested too deeply."""
    parentheses = rest = text.encode("ascii", "ignore").translate(None, _NOT_PARENTHESES)
    for _ in range(_USUAL_DEPTH):  # each round takes off the innermost pairs
        if not (rest := rest.replace(b"()", b"")):
            return
    changes = array("b", parentheses.translate(_DEPTH_CHANGE))
    if max(accumulate(changes), default=0) > limits.NESTING_DEPTH:
        depths = zip(re.finditer(r"[()]", text), accumulate(changes), strict=True)
        offset = next(p.start() for p, depth in depths if depth > limits.NESTING_DEPTH)
        message = f"past the nesting depth limit of {limits.NESTING_DEPTH} parentheses"
        raise LimitError(source.diagnostic(offset, message))
    unclosed = text.count("(") - text.count(")")
    if unclosed or min(accumulate(changes), default=0) < 0:
        locate = _unclosed if unclosed > 0 else _surplus
        raise InputError(source.diagnostic(*locate(text)))


def _unclosed(text: str) -> tuple[int, str]:
    stack: list[_Open] = []
    suspect: _Open | None = None
    for token in TOKEN.finditer(text):
        word = token[0]
        if word == ")":
            if not stack:
                return _surplus(text)
            stack.pop()
        elif word == "(":
            stack.append(_Open(token.start()))
        elif stack:
            starts_group = not stack[-1].head
            if starts_group:
                stack[-1].head = word
            if word[0] == ":" and len(stack) > 2:
                suspect = suspect or stack[-2 if starts_group else -1]
                break
            if len(stack) <= 2 and word[0] == ":":
                suspect = None
            elif starts_group and len(stack) > 3 and word != "either" and _is_atom(stack[-2]):
                suspect = suspect or stack[-2]
    suspect = suspect or stack[-1]
    opening = shorten(f"({suspect.head}", 40)
    return suspect.offset, f"unbalanced parentheses: '{opening}' is not closed; add a ')'"


def _is_atom(group: _Open) -> bool:
    """Whether `group` should hold words alone, so that a group inside shows a missing ')'."""
    return bool(re.match(r"[a-z]", group.head)) and group.head not in NESTING_WORDS


def _surplus(text: str) -> tuple[int, str]:
    stack: list[_Open] = []
    closed_at, started = 0, False
    for token in TOKEN.finditer(text):
        word = token[0]
        if started and _is_stranded(word, stack):
            if word == ")":
                closed_at = token.start()
            break
        if word == "(":
            stack.append(_Open(token.start()))
            started = True
        elif word == ")":
            closed_at = token.start()
            if not stack:
                break
            stack.pop()
            if stack:
                stack[-1].last = word
        elif stack:
            stack[-1].head = stack[-1].head or word
            stack[-1].last = word
    return closed_at, "unbalanced parentheses: this ')' closes too much; remove one here"


def _is_stranded(word: str, stack: list[_Open]) -> bool:
    """Whether `word` belongs in a group that has been closed already."""
    if len(stack) < 2:
        return not stack or (word[0] == ":" and stack[0].last == ")")
    if len(stack) > 2:
        return False
    define, section = stack
    if not section.head:
        return define.last == ")" and word[0] not in ":()"
    return word == "(" and section.last == ")" and section.head in (*_ACTIONS, ":goal")
