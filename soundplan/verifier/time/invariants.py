"""The `over all` conditions of running steps.

Steps that need the same thing share it, and it is looked at again only after a write to what it
mentions. So a happening costs no more for the many steps that it leaves alone.
"""

from collections.abc import Iterable
from typing import NamedTuple

from soundplan.pddl.cache import Cache
from soundplan.pddl.formulas import DURATION, TRUE, Fact, Formula
from soundplan.pddl.numbers import Number
from soundplan.pddl.trees import binding_of
from soundplan.semantics.compiled import CompiledTask
from soundplan.semantics.operators import Schema
from soundplan.semantics.world import World
from soundplan.verifier.incremental.mentions import Key, Readers
from soundplan.verifier.time.durative import Conjunct, Running, Watch, conjunct, project
from soundplan.verifier.time.timeline import DURING


class _Ground(NamedTuple):
    schema: Schema
    arguments: tuple[str, ...]
    duration: Number | None  # if the condition reads it


Need = tuple[Fact, bool] | _Ground  # a plain literal, or any other condition
Holder = tuple[Running, Watch | None]  # None stands for the step's own invariant


class Invariants:
    def __init__(self, compiled: CompiledTask, world: World) -> None:
        self._compiled, self._world = compiled, world
        self._needs: dict[Holder, list[Need]] = {}
        self._holders: dict[Need, dict[Holder, None]] = {}
        self._keys: dict[Need, list[Key]] = {}
        self._readers = Readers[Need](compiled.static)
        self._due: dict[Need, None] = {}
        self._watched = Cache[Formula, Conjunct](
            lambda condition: conjunct(compiled.domain, [], condition), lambda _: 1, capacity=10_000
        )

    def add(self, running: Running) -> None:
        step, durative = running.step, running.durative
        invariant = durative.schemas[DURING]
        frame = invariant.scope.frame(step.arguments)
        needs: list[Need] = [(fact(frame), positive) for fact, positive in invariant.literals]
        for part, places in durative.conjuncts:
            needs.append(self._ground(part, tuple([step.arguments[p] for p in places]), running))
        self._hold((running, None), needs)
        for watch in running.watches:
            if watch.met and (condition := project(watch.condition, DURING)) != TRUE:
                self._hold((running, watch), [self._ground(self._watched[condition], (), running)])

    def remove(self, running: Running) -> None:
        for watch in (None, *running.watches):
            self.release((running, watch))

    def release(self, holder: Holder) -> None:
        for need in self._needs.pop(holder, ()):
            holders = self._holders[need]
            del holders[holder]
            if not holders:
                del self._holders[need]
                self._due.pop(need, None)
                if keys := self._keys.pop(need, None):
                    self._readers.remove(need, keys)

    def note(self, written: Iterable[Fact]) -> None:
        holders, due = self._holders, self._due
        for fact in written if holders else ():
            for literal in (fact, True), (fact, False):
                if literal in holders:
                    due[literal] = None
            if self._readers:
                due.update(dict.fromkeys(self._readers.of(fact)))

    def broken(self) -> list[Holder]:
        """Those whose condition fails now, in the order of the plan. They stay until released."""
        if not self._due:
            return []
        self._due = {need: None for need in self._due if not self._holds(need)}
        found = {holder: None for need in self._due for holder in self._holders[need]}
        return sorted(found, key=lambda holder: holder[0].number)

    def _holds(self, need: Need) -> bool:
        world = self._world
        if not isinstance(need, _Ground):
            return (need[0] in world.facts) == need[1]
        world.measures[DURATION], world.work = need.duration or 0, 0
        return self._compiled.grounded[need.schema, need.arguments].allowed(world)

    def _ground(self, part: Conjunct, arguments: tuple[str, ...], running: Running) -> Need:
        need = _Ground(part.schema, arguments, running.step.duration if part.reads_duration else 0)
        if need not in self._keys:
            binding = binding_of(part.schema.parameters, arguments)
            self._keys[need] = [mention.key(binding) for mention in part.mentions]
            self._readers.add(need, self._keys[need])
        return need

    def _hold(self, holder: Holder, needs: list[Need]) -> None:
        if needs:
            self._needs[holder] = needs = list(dict.fromkeys(needs))
            for need in needs:
                self._holders.setdefault(need, {})[holder] = None
                self._due[need] = None
