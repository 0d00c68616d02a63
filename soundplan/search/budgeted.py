"""UCT at increasing budgets, for as long as they pay."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Generic

from soundplan.search.result import Result, Status
from soundplan.search.space import A, S
from soundplan.search.stop import MarginalGainStop
from soundplan.search.uct import UCT, SearchTree


@dataclass(frozen=True, slots=True)
class BudgetRound:
    """`expansions` is cumulative. The gains are None where there is nothing to compare."""

    budget: int
    expansions: int
    value: float | None
    gain: float | None = None
    gain_per_expansion: float | None = None


@dataclass(frozen=True, slots=True)
class BudgetedResult(Result[S, A]):
    """`reason` says why a stalled search was stopped, and is otherwise None."""

    rounds: tuple[BudgetRound, ...]
    reason: str | None


@dataclass(frozen=True)
class BudgetedSearch(Generic[S, A]):
    """Grows one tree to each budget of expansions in turn, so that no work is done twice.

    It stalls when a round's gain per expansion is under `min_gain_per_expansion`, or when `stop`
    fires. The searcher, its random state and `stop` are left as they were.
    """

    searcher: UCT[S, A]
    budgets: Sequence[int]
    min_gain_per_expansion: float = 0
    stop: MarginalGainStop | None = None

    def __post_init__(self) -> None:
        if not self.budgets or any(a >= b for a, b in pairwise([0, *self.budgets])):
            raise ValueError(f"budgets must be positive and increasing, not {self.budgets}")

    def run(self) -> BudgetedResult[S, A]:
        # The last expansion of a round shows its gain only once its children are rated.
        tree = SearchTree(replace(self.searcher, rng=copy(self.searcher.rng), rate_all=True))
        stop = None if self.stop is None else replace(self.stop)
        rounds: list[BudgetRound] = []
        reason = None
        for budget in self.budgets:
            tree.keeper.max_expansions = budget
            result = tree.grow()
            latest = BudgetRound(budget, result.used.expansions, result.value)
            rounds.append(_with_gain(latest, rounds[-1]) if rounds else latest)
            if result.status is not Status.BUDGET or latest.expansions < budget:
                break
            if reason := self._stall(rounds[-1], stop):
                break
        status = Status.STALLED if reason else result.status
        return BudgetedResult(
            status, result.path, result.state, result.value, result.used, tuple(rounds), reason
        )

    def _stall(self, latest: BudgetRound, stop: MarginalGainStop | None) -> str | None:
        gain, floor = latest.gain_per_expansion, self.min_gain_per_expansion
        if gain is not None and gain < floor:
            return f"a gain of {float(gain):g} per expansion is under the floor of {float(floor):g}"
        if stop is not None and latest.value is not None:
            stop.update(latest.expansions, latest.value)
            return stop.reason
        return None


def _with_gain(latest: BudgetRound, previous: BudgetRound) -> BudgetRound:
    if latest.value is None or previous.value is None:
        return latest
    gain, added = latest.value - previous.value, latest.expansions - previous.expansions
    return replace(latest, gain=gain, gain_per_expansion=gain / added if added else None)
