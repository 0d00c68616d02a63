"""The record of what changed each fact and fluent, from which flaws take their causes."""

from collections import deque

from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import Number
from soundplan.semantics.flaws import Cause, FluentValue, plain
from soundplan.semantics.world import Change, World
from soundplan.verifier.time.timeline import Event, Timeline

_LATEST = 8  # changes that are kept for one fluent


class History:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._facts: dict[Fact, Event | Cause] = {}
        self._fluents: dict[Fact, deque[Event | Cause]] = {}
        self._counts: dict[Fact, int] = {}

    def note(self, source: Event | Cause, change: Change, world: World) -> None:
        """Call it before `change` is applied: a write that alters no fact is no cause."""
        for fact in change.deletes:
            if fact in world.facts:
                self._facts[fact] = source
        for fact in change.adds:
            if fact not in world.facts:
                self._facts[fact] = source
        for _, fluent, _ in change.assignments:
            self.note_fluent(source, fluent)

    def note_fluent(self, source: Event | Cause, fluent: Fact) -> None:
        if (latest := self._fluents.get(fluent)) is None:
            latest = self._fluents[fluent] = deque(maxlen=_LATEST)
        if source not in latest:
            latest.append(source)
            self._counts[fluent] = self._counts.get(fluent, 0) + 1

    def cause(self, fact: Fact) -> Cause | None:
        """The last change of `fact`, if there was one."""
        source = self._facts.get(fact)
        return source and self._timeline.cause(source)

    def of(self, fluent: Fact, value: Number | None) -> FluentValue:
        causes = tuple(map(self._timeline.cause, self._fluents.get(fluent, ())))
        return FluentValue(fluent, plain(value), causes, self._counts.get(fluent, 0) - len(causes))
