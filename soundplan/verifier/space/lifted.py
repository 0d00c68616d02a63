"""The space of a task that is too large to ground. Its nodes are states."""

from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.verifier.grounding.constancy import tallies_of
from soundplan.verifier.machine import machine_of
from soundplan.verifier.states import transitions
from soundplan.verifier.world import State


class LiftedSpace:
    def __init__(self, task: Task, tallies: bool) -> None:
        self._machine = machine_of(task)
        self.initial = self.start = self._machine.initial
        dropped = () if tallies else tallies_of(task)
        self._fixed = {fluent: value for fluent, value in self.start.values if fluent[0] in dropped}

    def successors(self, node: State) -> list[tuple[Step, State]]:
        world, found = self._machine.start(node), []
        for step, change, settled in transitions(self._machine, world):
            values = node.values
            if settled:
                values = frozenset((world.values | settled | self._fixed).items())
            found.append((step, State(node.facts - change.deletes | change.adds, values)))
        return found

    def is_goal(self, node: State) -> bool:
        return self._machine.goal.allowed(self._machine.start(node))

    def state(self, node: State) -> State:
        return node
