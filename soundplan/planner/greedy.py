"""Greedy best-first search with the FF heuristic."""

import math
from collections.abc import Sequence
from heapq import heappop, heappush

from soundplan.planner.relaxation import Relaxation
from soundplan.planner.resources import Resources
from soundplan.planner.space import PackedSpace, PackedState
from soundplan.search import Limits, Result, best_first

_DETOUR = 3  # steps; with 1 the search wanders, and with 10 it clings to the relaxed plan


def relaxed_plan(relaxation: Relaxation, facts: Sequence[int]) -> set[int] | None:
    """Moves that reach the goal if nothing is deleted, or None at a dead end.

    Each literal comes from the move that gives it most cheaply under the additive heuristic.
    """
    users, gives, done = relaxation.users, relaxation.gives, relaxation.done
    cost = [math.inf] * relaxation.size
    giver = [-1] * relaxation.size
    waiting = relaxation.counts.copy()
    spent = [1] * len(waiting)
    queue = [(0, literal) for literal in relaxation.literals(facts)]
    for _, literal in queue:
        cost[literal] = 0
    while queue and giver[done] < 0:
        value, literal = heappop(queue)
        if value > cost[literal]:
            continue
        for move in users[literal]:
            spent[move] += value
            waiting[move] -= 1
            if not waiting[move]:
                total = spent[move]
                for given in gives[move]:
                    if total < cost[given]:
                        cost[given], giver[given] = total, move
                        heappush(queue, (total, given))
    if giver[done] < 0:
        return None
    plan: set[int] = set()
    wanted = list(relaxation.needs[giver[done]])
    while wanted:
        if (move := giver[wanted.pop()]) >= 0 and move not in plan:
            plan.add(move)
            wanted += relaxation.needs[move]
    return plan


def greedy_search(
    space: PackedSpace, relaxation: Relaxation, resources: Resources, limits: Limits
) -> Result[PackedState, int]:
    rated = _RatedSpace(space, relaxation, resources)
    return best_first(rated, rated.rate, limits=limits)


class _RatedSpace:
    """The space, rated by the length of a relaxed plan.

    Rating takes most of the time, so only a move of the parent's relaxed plan earns a state a
    rating of its own. Any other state waits a little behind its parent, and none is left out.
    """

    def __init__(self, space: PackedSpace, relaxation: Relaxation, resources: Resources) -> None:
        self.start, self.is_goal = space.start, space.is_goal
        self._space, self._relaxation, self._resources = space, relaxation, resources
        self._helpful: set[PackedState] = set()
        self._parent = 0
        self._plans: dict[PackedState, set[int] | None] = {}

    def successors(self, state: PackedState) -> list[tuple[int, PackedState]]:
        plan = self._plans[state] if state in self._plans else self._plan(state)
        self._plans.clear()
        if plan is None:
            return []
        successors = self._space.successors(state)
        self._helpful = {after for move, after in successors if move in plan}
        self._parent = len(plan)
        return successors

    def rate(self, state: PackedState) -> float:
        if state not in self._helpful:
            return -self._parent - _DETOUR
        plan = self._plans[state] = self._plan(state)
        return -math.inf if plan is None else -len(plan)

    def _plan(self, state: PackedState) -> set[int] | None:
        self._resources.check_time()
        return relaxed_plan(self._relaxation, state.facts)
