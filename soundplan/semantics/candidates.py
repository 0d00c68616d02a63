"""Which objects a quantified variable may stand for."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from soundplan.pddl.formulas import Fact
from soundplan.pddl.task import Task

Index = dict[Any, dict[str, None]]
"""The candidates, by what stands in the known places. They are keys, which keep their order."""


class Lookup(NamedTuple):
    """The objects of some types, perhaps only those that stand in one place of a predicate."""

    types: tuple[str, ...]
    predicate: str = ""
    place: int = 0  # of the variable in the fact
    known: tuple[int, ...] = ()  # the places whose objects are known by then


class StaticIndexes(dict[Lookup, Index]):
    """The index for each lookup of types or of a static predicate, built on demand."""

    def __init__(self, task: Task) -> None:
        self._task = task

    def __missing__(self, lookup: Lookup) -> Index:
        if not lookup.predicate:
            return self.setdefault(lookup, {(): dict.fromkeys(self._task.members(lookup.types))})
        return self.setdefault(lookup, self.index(lookup, self._task.problem.given_facts))

    def index(self, lookup: Lookup, facts: Iterable[Fact]) -> Index:
        members = self[Lookup(lookup.types)][()]
        found: Index = {}
        for fact in facts:
            if fact[0] == lookup.predicate and fact[lookup.place] in members:
                key = tuple([fact[place] for place in lookup.known])
                found.setdefault(key[0] if len(key) == 1 else key, {})[fact[lookup.place]] = None
        return found
