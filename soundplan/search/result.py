"""The result of a search."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Generic

from soundplan.search.space import A, S


class Status(StrEnum):
    """Why a search ended."""

    SOLVED = "solved"
    EXHAUSTED = "exhausted"  # Nothing was left out, so the space has no reachable goal.
    PRUNED = "pruned"  # The frontier is empty, but a width, threshold or depth left states out.
    BUDGET = "budget"
    TIMEOUT = "timeout"
    STALLED = "stalled"


@dataclass(frozen=True, slots=True)
class Work:
    expansions: int
    ratings: int


@dataclass(frozen=True, slots=True)
class Result(Generic[S, A]):
    """`path` leads to `state`: a goal if solved, else the best-rated state, else the start.

    `value` is the best rating seen, or None if there was none. The searches for a shortest or
    cheapest path give minus its cost, so that higher is better everywhere.
    """

    status: Status
    path: tuple[A, ...]
    state: S
    value: float | None
    used: Work

    @property
    def solved(self) -> bool:
        return self.status is Status.SOLVED
