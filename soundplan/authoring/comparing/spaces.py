"""The states of a task that is not grounded, within the limits of a comparison."""

from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.planner.resources import GaveUp, Resources
from soundplan.semantics.world import World
from soundplan.space.lifted import LiftedNode, LiftedSpace

_MOST_BINDINGS = 1_000_000
_MOST_STEPS = 50_000


class BoundedSpace(LiftedSpace):
    """Even one state can have more steps than there is time or memory for."""

    def __init__(self, task: Task, resources: Resources) -> None:
        class BoundedWorld(World):
            __slots__ = ()

            def spend(self, work: int) -> None:
                resources.check_time()
                super().spend(work)
                if self.work > _MOST_BINDINGS:
                    raise GaveUp(f"one state takes more than {_MOST_BINDINGS:,} bindings")

        super().__init__(task, tallies=False, world=BoundedWorld)
        self._check = resources.check_time

    def successors(self, node: LiftedNode) -> list[tuple[Step, LiftedNode]]:
        found = []
        for successor in self.each_successor(node):
            self._check()
            found.append(successor)
            if len(found) > _MOST_STEPS:
                raise GaveUp(f"one state allows more than {_MOST_STEPS:,} steps")
        return found
