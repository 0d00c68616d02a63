"""A ground task as the planner's searches see it."""

from collections.abc import Callable, Mapping
from math import lcm
from typing import Any

from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.planner.relaxation import Relaxation
from soundplan.space.grounding.ground import Grounding
from soundplan.space.packed import PackedSpace


class GroundTask:
    """The packed space, with numbers for moves. Without `cost`, each move costs 1."""

    def __init__(self, grounding: Grounding, cost: Callable[[Step], Number] | None) -> None:
        self.steps = [move.step for move in grounding.moves]
        self.space = PackedSpace(grounding, range(len(self.steps)), tallies=False)
        self.relaxation = Relaxation(grounding)
        self.grounding, self.goal = grounding, grounding.goal
        prices = [cost(step) if cost else 1 for step in self.steps]
        # Whole numbers are as exact as fractions, and far faster.
        self.scale = lcm(*{price.denominator for price in prices})
        self.costs = self.relaxation.costs([int(price * self.scale) for price in prices])


def path_to(node: Any, origins: Mapping[Any, tuple[Any, ...]]) -> list[Any]:
    """An origin starts with the node before and the move from it. The start's has no node."""
    path = []
    while (origin := origins[node])[0] is not None:
        node = origin[0]
        path.append(origin[1])
    return path[::-1]
