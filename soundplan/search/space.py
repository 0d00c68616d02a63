"""The inputs of a search: a state space, a rating and limits."""

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, fields
from typing import Protocol, TypeVar

S = TypeVar("S", bound=Hashable)
A = TypeVar("A")
A_co = TypeVar("A_co", covariant=True)

# Higher is better. None says that the state has no value of its own, and is not counted as work.
Rate = Callable[[S], float | None]

# The rating by which the caller vouches that no goal can be reached from a state.
DEAD_END = -math.inf


class Space(Protocol[S, A_co]):
    """States and the actions between them. Equal states are one state."""

    @property
    def start(self) -> S: ...

    def successors(self, state: S, /) -> Iterable[tuple[A_co, S]]:
        """Each action that can be taken, with the state that it leads to."""

    def is_goal(self, state: S, /) -> bool: ...


@dataclass(frozen=True, slots=True, kw_only=True)
class Limits:
    """Ceilings on one search; None is no ceiling. `depth` counts the actions of a path."""

    expansions: int | None = None
    ratings: int | None = None
    depth: int | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            limit = getattr(self, field.name)
            if limit is not None and not limit >= 0:
                raise ValueError(f"the limit on {field.name} must be at least 0, not {limit}")


UNLIMITED = Limits()
