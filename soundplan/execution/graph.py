"""Steps, and which of them wait for which."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Generic, TypeVar, cast

from soundplan.pddl.errors import InputError
from soundplan.wording import counted, shorten

T = TypeVar("T")
Time = float | Fraction


@dataclass(frozen=True)
class Graph(Generic[T]):
    """Steps count from 1, and an edge (i, j) means that step j waits for step i.

    `durations` says how long each step is expected to take: one unit, unless given.
    """

    steps: Sequence[T]
    edges: Sequence[tuple[int, int]] = ()
    durations: Sequence[Time] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", tuple(self.steps))
        object.__setattr__(self, "edges", tuple(sorted({(i, j) for i, j in self.edges})))
        object.__setattr__(self, "durations", tuple(self.durations) or (1,) * len(self.steps))
        size = counted(len(self.steps), "step")
        if len(self.durations) != len(self.steps):
            raise InputError(f"{counted(len(self.durations), 'duration')} for {size}")
        for number, duration in enumerate(self.durations, 1):
            if not 0 <= duration < math.inf:
                raise InputError(f"the duration of step {number} must be 0 or more, and finite")
        numbers = self.numbers
        for i, j in self.edges:
            if i not in numbers or j not in numbers:
                raise InputError(f"the edge ({i}, {j}) is outside the {size}, which count from 1")
        try:
            self.order  # noqa: B018 - working it out finds any cycle
        except CycleError as error:
            cycle = shorten(" -> ".join(map(str, error.args[1])))
            raise InputError(f"the steps {cycle} wait for each other") from None

    @property
    def numbers(self) -> range:
        return range(1, len(self.steps) + 1)

    @cached_property
    def parents(self) -> dict[int, list[int]]:
        return self._neighbours([(j, i) for i, j in self.edges])

    @cached_property
    def children(self) -> dict[int, list[int]]:
        return self._neighbours(self.edges)

    @cached_property
    def order(self) -> tuple[int, ...]:
        """One topological order."""
        return tuple(TopologicalSorter(self.parents).static_order())

    @cached_property
    def layers(self) -> tuple[tuple[int, ...], ...]:
        """Each step is in the layer after the last of its parents."""
        depths: dict[int, int] = {}
        for number in self.order:
            depths[number] = max([depths[parent] + 1 for parent in self.parents[number]], default=0)
        layers: list[list[int]] = [[] for _ in set(depths.values())]
        for number in self.numbers:
            layers[depths[number]].append(number)
        return tuple(map(tuple, layers))

    @cached_property
    def tails(self) -> dict[int, Time]:
        """For each step, the duration of the longest path that starts with it."""
        tails: dict[int, Time] = {}
        for number in reversed(self.order):
            rest = max([tails[child] for child in self.children[number]], default=0)
            tails[number] = self.durations[number - 1] + rest
        return tails

    @property
    def work(self) -> Time:
        return sum(self.durations)

    @property
    def critical_path(self) -> Time:
        return max(self.tails.values(), default=0)

    @property
    def critical_steps(self) -> tuple[int, ...]:
        """One longest path."""
        path = []
        choices = [number for number in self.numbers if not self.parents[number]]
        while choices:
            path.append(max(choices, key=self.tails.__getitem__))
            choices = self.children[path[-1]]
        return tuple(path)

    def _neighbours(self, pairs: Sequence[tuple[int, int]]) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {number: [] for number in self.numbers}
        for number, neighbour in pairs:
            found[number].append(neighbour)
        return found


def of_durations(graph: Graph[T]) -> Graph[Time]:
    """The same graph with each step's duration for the step. Its edges are not checked again."""
    waits = copy(graph)
    object.__setattr__(waits, "steps", graph.durations)
    return cast(Graph[Time], waits)
