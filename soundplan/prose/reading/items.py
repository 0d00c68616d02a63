"""Answers that are no plan: facts, numbers and words, between `[ANSWER]` and `[ANSWER END]`."""

import re
from collections.abc import Callable

from soundplan.pddl.formulas import Atom, Not
from soundplan.pddl.task import Action, Domain, Task
from soundplan.pddl.writer import write_formula
from soundplan.prose.reading.answers import Answer
from soundplan.prose.reading.blocks import (
    Block,
    block_items,
    find_blocks,
    is_sole_ending,
    not_declared,
)
from soundplan.prose.reading.markup import plain_text
from soundplan.prose.reading.reasoning import BORDER, blank_reasoning
from soundplan.prose.reading.retractions import retractions, revises
from soundplan.prose.reading.steps.binding import best_fit
from soundplan.prose.reading.steps.grammar import Grammar
from soundplan.prose.reading.steps.vocabulary import Objects, Verbs, tokens
from soundplan.prose.writing.clauses import DENIAL
from soundplan.prose.writing.phrasing import Phrasing
from soundplan.semantics.flaws import Flaw
from soundplan.wording import quote

Literal = Atom | Not
LineReading = Callable[[str], list[str] | None]
"""From a line in lower case to its items, each in one spelling. None if it cannot be read."""

MARK = "ANSWER"
NONE = "none"

_LONGEST_LINE = 10_000  # characters
_NAMES = r"[^\s(),;]++(?:[\s,]++[^\s(),;]++)*+"
_ATOM = rf"\(\s*+{_NAMES}\s*+\)|[^\s(),;]++\((?:\s*+{_NAMES})?\s*+\)"
_LITERAL = re.compile(
    rf"\(\s*+not\s*+(?P<denied>{_ATOM})\s*+\)|not\s*+(?P<bare>{_ATOM})|(?P<atom>{_ATOM})"
)


def read_items(text: str, read_line: LineReading, *, strict: bool = False) -> Answer:
    """The items of a reply's last block, or of a reply that is nothing but items.

    Every line of the block is read or is a flaw, and no text makes the reader raise.
    """
    visible = blank_reasoning(text)
    plain = plain_text(visible)
    blocks = find_blocks(plain, MARK, read_line) or _parts(plain)
    if strict and not is_sole_ending(plain, blocks):
        return Answer(has_plan=False, flaws=(not_declared(MARK, "item"),))
    block = blocks[-1]
    lines = _lines(plain, block)
    found = [read_line(line) if len(line) < _LONGEST_LINE else None for line in lines]
    if not block.opened and not (found and all(found)):
        return _no_answer(f"no answer was found; give it between [{MARK}] and [{MARK} END]")
    for other in blocks[-2::-1]:
        earlier = [read_line(line[:_LONGEST_LINE]) for line in _lines(plain, other)]
        if earlier and all(earlier) and earlier != found:
            between = slice(other.after, block.start)
            if revises(plain[between], visible[between] != text[between]):
                break
            return _no_answer("the reply offers several different answers; give one answer only")
    for _, sentence in retractions(plain[block.after :]):
        if "answer" in sentence:  # it may well be right to call a plan wrong
            return _no_answer(f"the reply takes its answer back, with {quote(sentence)}")
    items: list[str] = []
    flaws = []
    for line, read in zip(lines, found, strict=True):
        items += read or [line]
        if not read:
            flaws.append(Flaw("unreadable", f"{quote(line)} cannot be read as an answer"))
    return Answer(has_plan=False, reading="declared", flaws=tuple(flaws[:1]), items=tuple(items))


def _parts(plain: str) -> list[Block]:
    """A reply with no block, as the texts between its borders, each of which may be an answer."""
    spans = [part.span() for part in re.finditer(f"[^{BORDER}]++", plain) if part[0].strip()]
    return [Block(start, end, end, opened=False) for start, end in spans or [(0, len(plain))]]


def _lines(plain: str, block: Block) -> list[str]:
    return [line.partition(";")[0].strip(" \t*`\"'.") for line in block_items(plain, block)]


def _no_answer(reason: str) -> Answer:
    return Answer(has_plan=False, flaws=(Flaw("no-answer", reason),))


class FactReader:
    """Reads a line as literals, in PDDL or in the words of a phrasing, or as "none"."""

    def __init__(self, task: Task, phrasing: Phrasing) -> None:
        # A fact is worded as a step is, so the grammar of steps reads it.
        facts = tuple(Action(name, parameters) for name, parameters in task.domain.predicates)
        domain = Domain("", types=task.domain.types, constants=task.domain.constants, actions=facts)
        self._task = Task(domain, task.problem)
        verbs = Verbs(domain, Phrasing(actions=phrasing.predicates))
        self._grammar = Grammar(verbs, Objects(sorted(task.objects), phrasing))

    def __call__(self, line: str) -> list[str] | None:
        if line == NONE:
            return [NONE]
        if sentence := self._sentence(line):
            return [write_formula(sentence)]
        if _LITERAL.sub("", line).strip(" \t,"):
            return None
        return [write_formula(_literal(found)) for found in _LITERAL.finditer(line)] or None

    def _sentence(self, line: str) -> Literal | None:
        positive = line.removeprefix(DENIAL)
        words = tokens(positive)
        step = best_fit(self._task, self._grammar.exact(words)) if words else None
        if step:
            atom = Atom(step.name, step.arguments)
        elif words and words[0] in self._task.domain.actions_by_name and "(" not in words:
            atom = Atom(words[0], words[1:])
        else:
            return None
        return atom if positive == line else Not(atom)


def literal_in(text: str) -> Literal | None:
    """The literal that `text` is, in PDDL and in lower case."""
    found = _LITERAL.fullmatch(text.strip())
    return _literal(found) if found else None


def atom_of(literal: Literal) -> Atom:
    atom = literal.body if isinstance(literal, Not) else literal
    assert isinstance(atom, Atom)
    return atom


def is_well_formed(task: Task, atom: Atom) -> bool:
    """Whether the predicate is declared, and has objects of the right number and types."""
    parameters = dict(task.domain.predicates).get(atom.predicate)
    return (
        parameters is not None
        and len(parameters) == len(atom.terms)
        and all(
            name in task.members(types)
            for name, (_, types) in zip(atom.terms, parameters, strict=True)
        )
    )


def _literal(found: re.Match[str]) -> Literal:
    name, *terms = re.findall(r"[^\s(),]++", found["denied"] or found["bare"] or found["atom"])
    atom = Atom(name, tuple(terms))
    return atom if found["atom"] else Not(atom)
