"""Planning for a task that is too large to ground, guided only by the literals of its goal."""

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from typing import Any

from soundplan.pddl.formulas import Atom, Fact
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.pddl.trees import required
from soundplan.planner.ground_task import path_to
from soundplan.planner.resources import Resources, Search
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.world import State, World
from soundplan.space.lifted import LiftedNode, LiftedSpace


def lifted_path(
    task: Task, cost: Callable[[Step], Number] | None, resources: Resources
) -> list[Step] | None:
    """A cheapest path by `cost`; without it any path, by way of the fewest unmet goals."""
    return resources.race(_search(task, cost, resources))


def unmet_goals(task: Task, state: State) -> int:
    """How many of the goal's literals fail in `state`."""
    return sum((fact in state.facts) != sign for fact, sign in _goal_literals(task).items())


def _search(
    task: Task, cost: Callable[[Step], Number] | None, resources: Resources
) -> Search[Step]:
    class TimedWorld(World):
        __slots__ = ()

        def spend(self, work: int) -> None:
            resources.check_time()
            super().spend(work)

    space, arrival = LiftedSpace(task, tallies=False, world=TimedWorld), count(1)
    origins: dict[Any, tuple[Any, Step | None, Number]] = {space.start: (None, None, 0)}
    frontier: list[tuple[Number, int, LiftedNode]] = [(0, 0, space.start)]
    initial = compile_task(task).initial.facts
    gain = {f: -1 if (f in initial) == sign else 1 for f, sign in _goal_literals(task).items()}
    while frontier:
        rank, _, node = heappop(frontier)
        if rank > origins[node][2]:
            continue
        if space.is_goal(node):
            return path_to(node, origins)
        yield 0, 0
        for step, after in space.each_successor(node):
            resources.check_time()
            new = rank + cost(step) if cost else -sum([gain.get(fact, 0) for fact in after.facts])
            if after not in origins or new < origins[after][2]:
                resources.reserve(800 + 100 * (len(after.facts) + len(after.values)))
                origins[after] = node, step, new
                heappush(frontier, (new, next(arrival), after))
    return None


def _goal_literals(task: Task) -> dict[Fact, bool]:
    parts = required(task.problem.goal)
    return {part.fact: sign for part, sign in parts if isinstance(part, Atom)}
