"""Monte Carlo tree search with upper confidence bounds: UCT, and with priors PUCT."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from random import Random
from typing import Generic

from soundplan.search.bookkeeping import Bookkeeper, SearchNode
from soundplan.search.result import Result
from soundplan.search.space import DEAD_END, UNLIMITED, A, Limits, Rate, S, Space


@dataclass(frozen=True)
class UCT(Generic[S, A]):
    """A searcher that descends by confidence bounds to a new state, and backs its rating up.

    It takes unvisited children first, then the best mean + exploration * sqrt(ln N / n). Given a
    `prior`, which weighs the actions of a state, it takes the best
    mean + exploration * prior * sqrt(N) / (1 + n). A branch with nothing left to visit is dropped.

    With `rollout`, a descent rates all the children of each state that it expands, and goes on
    until its trajectory ends. `on_failure(path, state)` is told of each trajectory that ends short
    of a goal, and may return a reward to back up. `rate_all` goes on rating after the last
    expansion. `rng` breaks ties, which otherwise go to the first successor.
    """

    space: Space[S, A]
    rate: Rate[S]
    _: KW_ONLY
    exploration: float = math.sqrt(2)
    prior: Callable[[S, Sequence[A]], Sequence[float]] | None = None
    rollout: bool = False
    on_failure: Callable[[tuple[A, ...], S], float | None] | None = None
    rate_all: bool = False
    rng: Random | None = None
    limits: Limits = UNLIMITED

    def __post_init__(self) -> None:
        if not 0 <= self.exploration < math.inf:
            raise ValueError(f"exploration must be finite and at least 0, not {self.exploration}")

    def run(self) -> Result[S, A]:
        return SearchTree(self).grow()


@dataclass(slots=True, eq=False, repr=False)
class Branch(Generic[S, A]):
    node: SearchNode[S, A]
    parent: "Branch[S, A] | None" = None
    prior: float = 1.0
    rated: bool = False
    children: "list[Branch[S, A]] | None" = None
    visits: int = 0
    total: float = 0.0

    @property
    def mean(self) -> float:
        return self.total / self.visits if self.visits else 0.0

    def lineage(self) -> "Iterator[Branch[S, A]]":
        branch: Branch[S, A] | None = self
        while branch is not None:
            yield branch
            branch = branch.parent

    def back_up(self, value: float) -> None:
        for branch in self.lineage():
            branch.visits += 1
            branch.total += value

    def drop(self) -> None:
        """Take this branch out of the tree, with every ancestor that is then left bare."""
        self.children = []
        for branch in self.lineage():
            if branch.children:
                return
            if branch.parent is not None and branch.parent.children:
                branch.parent.children.remove(branch)


class SearchTree(Generic[S, A]):
    """One run of a searcher. It can grow on after its limit on expansions is raised."""

    def __init__(self, searcher: UCT[S, A]) -> None:
        self.searcher = searcher
        self.keeper = Bookkeeper(searcher.space, searcher.limits)
        self.root = self.current = Branch(self.keeper.root, rated=True)

    def grow(self) -> Result[S, A]:
        return self.keeper.run(self._search)

    def _search(self) -> None:
        while self.root.children != []:
            self.current = self._step(self.current) or self.root

    def _step(self, branch: Branch[S, A]) -> Branch[S, A] | None:
        """Do the next thing at this branch, and say where the descent goes on, if it does."""
        if not branch.rated:
            return branch if self._rate(branch) is None else None
        if branch.children is None:
            self._expand(branch)
        if self.searcher.rollout:
            for child in [child for child in branch.children or () if not child.rated]:
                self._rate(child)
        if not branch.children:
            return None
        return max(branch.children, key=lambda child: self._bound(branch, child))

    def _bound(self, parent: Branch[S, A], child: Branch[S, A]) -> float:
        exploration = self.searcher.exploration
        if self.searcher.prior is not None:
            # The parent's mean stands in for an unvisited child's, as 0 would assume a scale.
            mean = child.mean if child.visits else parent.mean
            bonus = child.prior * math.sqrt(max(parent.visits, 1)) / (1 + child.visits)
            return mean + exploration * bonus
        if not child.visits:
            return math.inf
        return child.mean + exploration * math.sqrt(math.log(parent.visits) / child.visits)

    def _rate(self, branch: Branch[S, A]) -> float | None:
        if not self.searcher.rate_all:
            self.keeper.require_expansion()
        value = self.keeper.rate(branch.node, self.searcher.rate)
        branch.rated = True
        if value == DEAD_END:
            self._fail(branch)
        elif value is not None:
            branch.back_up(value)
        return value

    def _expand(self, branch: Branch[S, A]) -> None:
        too_deep = self.keeper.cut_off(branch.node)
        nodes = [] if too_deep else self.keeper.children(branch.node)
        if not nodes:
            self._fail(branch)
            return
        priors = self._priors(branch.node.state, nodes)
        branch.children = [Branch(node, branch, p) for node, p in zip(nodes, priors, strict=True)]
        if self.searcher.rng is not None:
            self.searcher.rng.shuffle(branch.children)

    def _priors(self, state: S, nodes: list[SearchNode[S, A]]) -> list[float]:
        weights: Sequence[float] = [1.0] * len(nodes)
        if self.searcher.prior is not None and len(nodes) > 1:
            weights = self.searcher.prior(state, [node.origin[1] for node in nodes if node.origin])
            if len(weights) != len(nodes) or not all(0 <= each < math.inf for each in weights):
                raise ValueError(
                    f"the prior of {state!r} must be {len(nodes)} finite weights of at least 0,"
                    f" not {weights}"
                )
        total = sum(weights)
        return [weight / total if total else 1 / len(nodes) for weight in weights]

    def _fail(self, branch: Branch[S, A]) -> None:
        branch.drop()
        if self.searcher.on_failure is None or branch is self.root:
            return
        reward = self.searcher.on_failure(branch.node.path(), branch.node.state)
        if reward is not None:
            if not math.isfinite(reward):
                raise ValueError(f"on_failure must return a finite reward or None, not {reward}")
            branch.back_up(reward)
