"""The LM-cut heuristic, which never overestimates."""

import math
from collections.abc import Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from soundplan.planner.relaxation import Relaxation
from soundplan.planner.resources import Resources


class Landmark(NamedTuple):
    """Moves of which every plan has one, and the part of each one's cost that is counted here."""

    cost: int
    moves: frozenset[int]


def landmark_cut(
    relaxation: Relaxation,
    costs: list[int],
    facts: Sequence[int],
    known: Sequence[Landmark],
    resources: Resources,
) -> list[Landmark] | None:
    """More landmarks for the way from `facts` to the goal; None at a dead end.

    Their costs and those of the `known` ones add up to a lower bound. Each round finds a landmark,
    and takes the least cost that its moves have left off them all.
    """
    resources.check_time()
    left = costs.copy()
    for cost, moves in known:
        for move in moves:
            left[move] -= cost
    depth, _, support = relaxation.propagate(left, facts)
    if depth[relaxation.done] == math.inf:
        return None
    found = []
    while depth[relaxation.done]:
        resources.check_time()
        cut = _cut(relaxation, left, support)
        least = min(map(left.__getitem__, cut))
        found.append(Landmark(least, frozenset(cut)))
        for move in cut:
            left[move] -= least
        _lower(relaxation, left, depth, support, cut)
    return found


def _cut(relaxation: Relaxation, costs: list[int], support: list[int]) -> list[int]:
    """The moves into the zone from which the goal is free. No plan gets there without one."""
    zone, unvisited, entering = {relaxation.done}, [relaxation.done], set()
    while unvisited:
        for move in relaxation.givers[unvisited.pop()]:
            if (literal := support[move]) < 0 or literal in zone:
                continue
            if costs[move]:
                entering.add(move)
            else:
                zone.add(literal)
                unvisited.append(literal)
    return [move for move in entering if support[move] not in zone]


def _lower(
    relaxation: Relaxation,
    costs: list[int],
    depth: list[float],
    support: list[int],
    cheaper: list[int],
) -> None:
    """Bring `depth` and `support` up to date after some moves became cheaper."""
    needs, gives, users = relaxation.needs, relaxation.gives, relaxation.users
    queue: list[tuple[float, int]] = []
    while True:
        for move in cheaper:
            costliest = support[move]
            for need in needs[move]:
                if depth[need] > depth[costliest]:
                    costliest = need
            support[move] = costliest
            total = depth[costliest] + costs[move]
            for given in gives[move]:
                if total < depth[given]:
                    depth[given] = total
                    heappush(queue, (total, given))
        if not queue:
            return
        value, literal = heappop(queue)
        fresh = value == depth[literal]
        cheaper = [move for move in users[literal] if support[move] == literal] if fresh else []
