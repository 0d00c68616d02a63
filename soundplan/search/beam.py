"""Beam search."""

from collections.abc import Callable

from soundplan.search.bookkeeping import Bookkeeper, SearchNode
from soundplan.search.result import Result
from soundplan.search.space import DEAD_END, UNLIMITED, A, Limits, Rate, S, Space


def beam(
    space: Space[S, A],
    rate: Rate[S],
    *,
    width: int,
    rank: Callable[[S], float] | None = None,
    rate_all: bool = False,
    limits: Limits = UNLIMITED,
) -> Result[S, A]:
    """Keep the `width` best states of each layer; a width of 1 is greedy search.

    A layer is rated only when there is a choice to make, unless `rate_all` asks for the best value
    too. Given a cheap `rank`, that chooses instead, and exactly the states kept are rated.
    """
    if width < 1:
        raise ValueError(f"the width of a beam must be at least 1, not {width}")
    keeper = Bookkeeper(space, limits)

    def best_rated_first(layer: list[SearchNode[S, A]]) -> list[SearchNode[S, A]]:
        values = {node: keeper.rate(node, rate) for node in layer}
        rated = {node: value for node, value in values.items() if value is not None}
        alive = [node for node in rated if rated[node] != DEAD_END]
        unrated = [node for node in layer if node not in rated]
        return sorted(alive, key=rated.__getitem__, reverse=True) + unrated

    def trim(layer: list[SearchNode[S, A]]) -> list[SearchNode[S, A]]:
        for node in layer[width:]:
            keeper.pruned.add(node.state)
            # A later layer may reach it again, and have room for it.
            del keeper.depths[node.state]
        return layer[:width]

    def choose(layer: list[SearchNode[S, A]]) -> list[SearchNode[S, A]]:
        if rank is not None:
            kept = trim(sorted(layer, key=lambda node: rank(node.state), reverse=True))
            return [node for node in kept if keeper.rate(node, rate) != DEAD_END]
        room = min(width, keeper.expansions_left)
        if rate_all or (0 < room < len(layer) and layer[0].depth < keeper.max_depth):
            layer = best_rated_first(layer)
        return trim(layer)

    def search() -> None:
        layer = [keeper.root]
        while layer := [node for node in layer if not keeper.cut_off(node)]:
            layer = choose([child for node in layer for child in keeper.children(node)])

    return keeper.run(search)
