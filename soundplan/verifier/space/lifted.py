"""The space of a task that is too large to ground. Its nodes are states."""

from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.verifier.states import applicable_steps, initial_state, is_goal, successor
from soundplan.verifier.world import State


class LiftedSpace:
    def __init__(self, task: Task, tallies: bool) -> None:
        self._task = task
        self.initial = self.start = initial_state(task)
        self._tallies = tallies

    def successors(self, node: State) -> list[tuple[Step, State]]:
        steps = applicable_steps(self._task, node)
        return [(step, self._node(successor(self._task, node, step))) for step in steps]

    def is_goal(self, node: State) -> bool:
        return is_goal(self._task, node)

    def state(self, node: State) -> State:
        return node

    def _node(self, state: State) -> State:
        if self._tallies:
            return state
        values = {item for item in state.values if item[0][0] != "total-cost"}
        values |= {item for item in self.initial.values if item[0][0] == "total-cost"}
        return State(state.facts, frozenset(values))
