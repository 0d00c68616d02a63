"""A* search."""

import math
from collections.abc import Callable
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count

from soundplan.search.bookkeeping import Bookkeeper, SearchNode
from soundplan.search.result import Result
from soundplan.search.space import DEAD_END, UNLIMITED, A, Limits, S, Space


def a_star(
    space: Space[S, A],
    heuristic: Callable[[S], float],
    *,
    cost: Callable[[S, A], float] | None = None,
    limits: Limits = UNLIMITED,
) -> Result[S, A]:
    """Find a path that is cheapest if `heuristic` never overestimates. Its value is minus its cost.

    `heuristic` estimates the cost to a goal, and is infinite at a dead end. `cost` prices an
    action in the state where it is taken; by default each costs 1. A state that is reached more
    cheaply after its expansion is expanded again, so the heuristic need not be consistent.
    """
    if limits.depth is not None:
        raise ValueError("a_star keeps only the cheapest way to a state, so it cannot limit depth")
    keeper = Bookkeeper(space, limits)
    path_cost: float = 0

    def rate(state: S) -> float:
        return -heuristic(state)

    def search() -> None:
        nonlocal path_cost
        cheapest: dict[S, float] = {}
        frontier: list[tuple[float, float, int, float, SearchNode[S, A]]] = []
        arrival = count()

        def push(node: SearchNode[S, A], spent: float) -> None:
            cheapest[node.state] = spent
            value = keeper.rate(node, rate) or 0
            if value != DEAD_END:
                # Among equal totals, the state nearest to a goal goes first.
                heappush(frontier, (spent - value, -value, next(arrival), spent, node))

        push(keeper.root, 0)
        while frontier:
            _, _, _, path_cost, node = heappop(frontier)
            if path_cost > cheapest[node.state]:
                continue
            if space.is_goal(node.state):
                keeper.solve(node)
            for action, state in keeper.expand(node.state):
                price = 1 if cost is None else cost(node.state, action)
                if not price >= 0:
                    raise ValueError(f"a_star needs costs of at least 0: {action} costs {price}")
                spent = path_cost + price
                if spent < cheapest.get(state, math.inf):
                    push(SearchNode(state, node.depth + 1, (node, action)), spent)

    result = keeper.run(search)
    return replace(result, value=-path_cost if result.solved else None)
