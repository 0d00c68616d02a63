"""The records that every search keeps: states reached, work used and the best state so far."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import monotonic
from typing import Generic, NoReturn

from soundplan.search.result import Result, Status, Work
from soundplan.search.space import DEAD_END, A, Limits, Rate, S, Space


@dataclass(slots=True, eq=False, repr=False)
class SearchNode(Generic[S, A]):
    """A state, and one way to it. Not frozen, since that would triple the time to build one."""

    state: S
    depth: int = 0
    origin: "tuple[SearchNode[S, A], A] | None" = None

    def path(self) -> tuple[A, ...]:
        actions = []
        node = self
        while node.origin is not None:
            node, action = node.origin
            actions.append(action)
        return tuple(reversed(actions))


class _Ended(Exception):
    def __init__(self, status: Status) -> None:
        self.status = status


def _ceiling(limit: float | None) -> float:
    return math.inf if limit is None else limit


class Bookkeeper(Generic[S, A]):
    """Stands between a search and its callbacks, and ends it at a goal or a limit."""

    def __init__(self, space: Space[S, A], limits: Limits) -> None:
        self.space = space
        self.max_expansions = _ceiling(limits.expansions)
        self.max_ratings = _ceiling(limits.ratings)
        self.max_depth = _ceiling(limits.depth)
        self.deadline = monotonic() + _ceiling(limits.seconds)
        self.expansions = 0
        self.ratings = 0
        self.root: SearchNode[S, A] = SearchNode(space.start)
        self.best = self.root
        self.value: float | None = None
        self.depths = {self.root.state: 0}
        self.pruned: set[S] = set()
        self._values: dict[S, float | None] = {}
        self._successors: dict[S, list[tuple[A, S]]] = {}

    def run(self, search: Callable[[], None]) -> Result[S, A]:
        """Call `search`, which returns when its frontier is empty."""
        try:
            if self.space.is_goal(self.root.state):
                self.solve(self.root)
            search()
            status = Status.PRUNED if self.pruned else Status.EXHAUSTED
        except _Ended as ended:
            status = ended.status
        used = Work(self.expansions, self.ratings)
        return Result(status, self.best.path(), self.best.state, self.value, used)

    def solve(self, goal: SearchNode[S, A]) -> NoReturn:
        self.best = goal
        raise _Ended(Status.SOLVED)

    @property
    def expansions_left(self) -> float:
        return self.max_expansions - self.expansions

    def require_expansion(self) -> None:
        """End the search unless it can afford to expand one more state."""
        self._require(self.max_expansions - self.expansions)

    def _require(self, left: float) -> None:
        if left < 1:
            raise _Ended(Status.BUDGET)
        if monotonic() >= self.deadline:
            raise _Ended(Status.TIMEOUT)

    def cut_off(self, node: SearchNode[S, A]) -> bool:
        """Whether the node lies at the depth limit; if so, it counts as pruned."""
        if node.depth < self.max_depth:
            return False
        if node.depth == self.depths.get(node.state, node.depth):
            self.pruned.add(node.state)
        return True

    def expand(self, state: S) -> Iterable[tuple[A, S]]:
        self.require_expansion()
        self.expansions += 1
        if self.pruned:
            self.pruned.discard(state)
        return self.space.successors(state)

    def children(self, node: SearchNode[S, A]) -> list[SearchNode[S, A]]:
        """The successors that are worth a visit. A goal among them ends the search.

        Under a depth limit a shorter way to a known state brings more within reach, so the state
        is visited again. Its successors are kept for that.
        """
        limited = self.max_depth < math.inf
        successors: Iterable[tuple[A, S]]
        if not limited:
            successors = self.expand(node.state)
        elif node.state in self._successors:
            successors = self._successors[node.state]
        else:
            successors = self._successors[node.state] = list(self.expand(node.state))

        depths, depth, is_goal = self.depths, node.depth + 1, self.space.is_goal
        children = []
        for action, state in successors:
            known = depths.get(state)
            if known is None or (limited and depth < known):
                depths[state] = depth
                child = SearchNode(state, depth, (node, action))
                if known is None and is_goal(state):
                    self.solve(child)
                children.append(child)
        return children

    def rate(self, node: SearchNode[S, A], rate: Rate[S]) -> float | None:
        if node.state in self._values:
            value = self._values[node.state]
        else:
            self._require(self.max_ratings - self.ratings)
            value = self._values[node.state] = rate(node.state)
            if value is not None:
                self.ratings += 1
        if value is None:
            return None
        if not value < math.inf:
            raise ValueError(f"the rating of {node.state!r} is not a finite number")
        if value == DEAD_END:
            self.pruned.discard(node.state)
        elif self.value is None or value > self.value:
            self.best, self.value = node, value
        return value
