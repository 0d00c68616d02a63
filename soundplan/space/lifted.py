"""The space of a task that is too large to ground."""

from collections.abc import Iterator
from typing import NamedTuple

from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.semantics.compiled import compile_task, transitions
from soundplan.semantics.constancy import tallies_of
from soundplan.semantics.world import State, World


class LiftedNode(NamedTuple):
    """A node: the facts and values that are not as they were at first, which are usually few."""

    facts: frozenset[Fact] = frozenset()
    values: frozenset[tuple[Fact, Number]] = frozenset()


class LiftedSpace:
    def __init__(self, task: Task, tallies: bool, world: type[World] = World) -> None:
        self._compiled, self._world = compile_task(task), world
        self._dropped = frozenset() if tallies else tallies_of(task)
        self.initial = self.start = LiftedNode()

    def successors(self, node: LiftedNode) -> list[tuple[Step, LiftedNode]]:
        return list(self.each_successor(node))

    def each_successor(self, node: LiftedNode) -> Iterator[tuple[Step, LiftedNode]]:
        world, first = self._enter(node), self._compiled.initial.values
        for step, change, settled in transitions(self._compiled, world):
            flipped = [fact for fact in change.adds if fact not in world.facts]
            flipped += [f for f in change.deletes if f in world.facts and f not in change.adds]
            values = node.values
            if kept := {key: new for key, new in settled.items() if key[0] not in self._dropped}:
                values = frozenset((dict(values) | kept).items()) - first
            yield step, LiftedNode(node.facts.symmetric_difference(flipped), values)

    def is_goal(self, node: LiftedNode) -> bool:
        return self._compiled.goal.allowed(self._enter(node))

    def state(self, node: LiftedNode) -> State:
        return self._enter(node).freeze()

    def _enter(self, node: LiftedNode) -> World:
        world = self._world(self._compiled.initial, self._compiled.static)
        world.facts ^= node.facts
        world.values.update(node.values)
        return world
