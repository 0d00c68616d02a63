"""The protocol of a built-in domain's module, from which problems are drawn."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple, Protocol

from soundplan.pddl.formulas import Fact


class ProblemParts(NamedTuple):
    """A problem that has no name yet."""

    objects: Mapping[str, Sequence[str]]  # by type
    facts: Iterable[Fact]
    goals: Iterable[Fact]


class Generator(Protocol):
    @property
    def OPTIMAL(self) -> Mapping[int, Sequence[int]]:
        """The built-in suite: for each size, the optimal length of each problem from seed 0."""

    def count(self, size: int, solvable: bool) -> int:
        """How many different problems `draw` can give."""

    def draw(self, random: Random, size: int, solvable: bool) -> ProblemParts:
        """A problem whose goal is false at first. The way it is built proves it (un)solvable."""
