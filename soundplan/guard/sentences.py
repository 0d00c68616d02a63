"""A policy's own words: the comment on the lines above each of its conditions."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, takewhile
from typing import NamedTuple

from soundplan.pddl import sexpr
from soundplan.pddl.formulas import And, Forall, Formula, Imply, Modal
from soundplan.pddl.sexpr import Group
from soundplan.pddl.source import Source
from soundplan.pddl.task import Action, Domain


class Clause(NamedTuple):
    """A part of a condition, which can be tested alone. Its sentence may be empty."""

    condition: Formula
    sentence: str


class Sentences:
    """Walks the text of a formula and its tree together, which have one shape."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        top = _groups(sexpr.parse(Source("<policy>", text)))
        self._sections = [section for define in top for section in _groups(define)]

    def of_action(self, action: Action) -> list[Clause]:
        for section in self._sections:
            if section[:2] == [":action", action.name] and ":precondition" in section:
                group = section[section.index(":precondition") + 1]
                assert isinstance(group, Group), "the reader has checked it"
                if action.locals:  # they tie the parts together
                    return [Clause(action.precondition, " ".join(self._within(group)))]
                return [*self._clauses(group, action.precondition, "")]
        return [Clause(action.precondition, "")]

    def of_constraints(self, domain: Domain) -> list[Clause]:
        """Each is the condition of an `always`."""
        sections = [section for section in self._sections if section.head == ":constraints"]
        groups = [group for section in sections for group in _groups(section)]
        whole = groups[0] if len(groups) == 1 else sexpr.made_group(["and", *groups])
        sentence = self._above(sections[0]) if len(sections) == 1 else ""
        return [*self._clauses(whole, domain.constraints, sentence)]

    def _clauses(self, group: Group, formula: Formula, outer: str) -> Iterator[Clause]:
        sentence, inner = self._above(group) or outer, _groups(group)
        match group.head, formula:
            case "and", And(parts) if len(parts) == len(inner):
                for text, part in zip(inner, parts, strict=True):
                    yield from self._clauses(text, part, sentence)
            case "forall", Forall(variables, body):
                for part, words in self._clauses(inner[-1], body, sentence):
                    yield Clause(Forall(variables, part), words)
            case "imply", Imply(premise, body):
                for part, words in self._clauses(inner[-1], body, sentence):
                    yield Clause(Imply(premise, part), words)
            case "always", Modal(_, _, (body,)):
                yield from self._clauses(inner[-1], body, sentence)
            case _:
                yield Clause(formula, sentence or " ".join(dict.fromkeys(self._within(group))))

    def _within(self, group: Group) -> Iterator[str]:
        """Its own comment, and those on the alternatives or rules that it is made of."""
        yield from filter(None, [self._above(group)])
        for section in self._sections:
            if section.head == ":derived" and _groups(section)[0].head == group.head:
                yield from filter(None, [self._above(section)])
        for inner in _groups(group):
            yield from self._within(inner)

    def _above(self, group: Group) -> str:
        line = bisect_right(self._starts, group.offset) - 1  # -1 for a group that no text holds
        upwards = (self._lines[number].strip() for number in range(line - 1, -1, -1))
        comments = [*takewhile(lambda text: text.startswith(";"), upwards)]
        return " ".join(word for text in reversed(comments) for word in text.lstrip(";").split())


def _groups(group: Group) -> list[Group]:
    return [item for item in group if isinstance(item, Group)]
