"""Breadth-first search."""

from collections import deque
from dataclasses import replace

from soundplan.search.bookkeeping import Bookkeeper
from soundplan.search.result import Result
from soundplan.search.space import UNLIMITED, A, Limits, S, Space


def breadth_first(space: Space[S, A], *, limits: Limits = UNLIMITED) -> Result[S, A]:
    """Find a path with the fewest actions. Its value is minus their number."""
    keeper = Bookkeeper(space, limits)

    def search() -> None:
        frontier = deque([keeper.root])
        while frontier:
            node = frontier.popleft()
            if not keeper.cut_off(node):
                frontier += keeper.children(node)

    result = keeper.run(search)
    return replace(result, value=-len(result.path)) if result.solved else result
