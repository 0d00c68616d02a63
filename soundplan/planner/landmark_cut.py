"""The LM-cut heuristic, which never overestimates."""

import math
from collections.abc import Sequence
from heapq import heappop, heappush

from soundplan.planner.relaxation import Relaxation
from soundplan.planner.resources import Resources


def landmark_cut(
    relaxation: Relaxation, costs: Sequence[float], facts: Sequence[int], resources: Resources
) -> float:
    """A lower bound on the cost from `facts` to the goal; infinite at a dead end.

    Each round finds moves of which every plan has one, and takes the least of their costs off
    them all and onto the bound.
    """
    resources.check_time()
    left = [*costs, 0]
    depth, support = _max_costs(relaxation, left, facts)
    if depth[relaxation.done] == math.inf:
        return math.inf
    bound: float = 0
    while depth[relaxation.done]:
        resources.check_time()
        cut = _cut(relaxation, left, support)
        least = min(map(left.__getitem__, cut))
        bound += least
        for move in cut:
            left[move] -= least
        _lower(relaxation, left, depth, support, cut)
    return bound


def _max_costs(
    relaxation: Relaxation, costs: list[float], facts: Sequence[int]
) -> tuple[list[float], list[int]]:
    """Each literal's h-max, and each move's support: its dearest need, or -1 if out of reach."""
    users, gives = relaxation.users, relaxation.gives
    depth = [math.inf] * relaxation.size
    support = [-1] * len(costs)
    waiting = relaxation.counts.copy()
    queue: list[tuple[float, int]] = [(0, literal) for literal in relaxation.literals(facts)]
    for _, literal in queue:
        depth[literal] = 0
    while queue:
        value, literal = heappop(queue)
        if value > depth[literal]:
            continue
        for move in users[literal]:
            waiting[move] -= 1
            if not waiting[move]:
                support[move] = literal
                total = value + costs[move]
                for given in gives[move]:
                    if total < depth[given]:
                        depth[given] = total
                        heappush(queue, (total, given))
    return depth, support


def _cut(relaxation: Relaxation, costs: list[float], support: list[int]) -> list[int]:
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
    costs: list[float],
    depth: list[float],
    support: list[int],
    cheaper: list[int],
) -> None:
    """Bring `depth` and `support` up to date after some moves became cheaper."""
    needs, gives, users = relaxation.needs, relaxation.gives, relaxation.users
    queue: list[tuple[float, int]] = []
    while True:
        for move in cheaper:
            dearest = support[move]
            for need in needs[move]:
                if depth[need] > depth[dearest]:
                    dearest = need
            support[move] = dearest
            total = depth[dearest] + costs[move]
            for given in gives[move]:
                if total < depth[given]:
                    depth[given] = total
                    heappush(queue, (total, given))
        if not queue:
            return
        value, literal = heappop(queue)
        fresh = value == depth[literal]
        cheaper = [move for move in users[literal] if support[move] == literal] if fresh else []
