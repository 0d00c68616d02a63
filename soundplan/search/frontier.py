"""The loop of best-first and depth-first search, which differ only in what they take next."""

import math
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count

from soundplan.search.bookkeeping import Bookkeeper, SearchNode
from soundplan.search.result import Result
from soundplan.search.space import DEAD_END, A, Limits, Rate, S, Space


def search_in_order(
    space: Space[S, A],
    rate: Rate[S],
    order: Callable[[int, float], tuple[float, ...]],
    *,
    prune_below: float | None,
    lazy: bool,
    rate_start: bool,
    rate_all: bool,
    limits: Limits,
) -> Result[S, A]:
    """Always expand the node whose `order(depth, value)` is least, the oldest among equals."""
    keeper = Bookkeeper(space, limits)

    def judge(node: SearchNode[S, A], inherited: float) -> float | None:
        """The value under which to go on from the node, or None to go no further."""
        too_deep = keeper.cut_off(node)
        if not rate_all:
            if too_deep:
                return None
            keeper.require_expansion()
        value = keeper.rate(node, rate)
        if too_deep or value == DEAD_END:
            return None
        if value is None:
            return inherited
        if prune_below is not None and value < prune_below:
            keeper.pruned.add(node.state)
            return None
        return value

    def search() -> None:
        frontier: list[tuple[tuple[float, ...], int, float, SearchNode[S, A]]] = []
        arrival = count()

        def expand(node: SearchNode[S, A], inherited: float) -> None:
            for child in keeper.children(node):
                value = inherited if lazy else judge(child, inherited)
                if value is not None:
                    heappush(frontier, (order(child.depth, value), next(arrival), value, child))

        if keeper.cut_off(keeper.root):
            return
        # The start is expanded whatever its value, which only its children have a use for.
        keeper.require_expansion()
        value = keeper.rate(keeper.root, rate) if rate_start else None
        if value != DEAD_END:
            expand(keeper.root, -math.inf if value is None else value)
        while frontier:
            _, _, queued, node = heappop(frontier)
            if node.depth > keeper.depths[node.state]:
                continue
            value = judge(node, queued) if lazy else queued
            if value is not None:
                expand(node, value)

    return keeper.run(search)
