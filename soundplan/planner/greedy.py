"""Searches for any plan: greedy with the FF heuristic, and beside it by agenda or by novelty."""

import math
from collections import defaultdict
from heapq import heappop, heappush
from itertools import count
from typing import Any

from soundplan.planner.agenda import by_agenda
from soundplan.planner.ground_task import GroundTask, path_to
from soundplan.planner.pruning import is_strips
from soundplan.planner.resources import Resources, Search
from soundplan.space.grounding.ground import ALWAYS, atoms_of, bits_of, literal_masks

_BOOST = 1000  # turns that the helpful moves gain whenever the search gets nearer


def any_path(task: GroundTask, resources: Resources) -> list[int] | None:
    return resources.race(_by_relaxed_plans(task, resources), _quickly(task))


def _quickly(task: GroundTask) -> Search[int]:
    path = (yield from by_agenda(task)) if is_strips(task.grounding) else None
    return (yield from _by_novelty(task)) if path is None else path


def _by_relaxed_plans(task: GroundTask, resources: Resources) -> Search[int]:
    """A node waits under the length of its parent's relaxed plan, and is rated on its turn.

    Two queues take turns. One has every node. The other has those that a helpful move leads to,
    which is one in the relaxed plan.
    """
    space, relaxation, arrival = task.space, task.relaxation, count(1)
    every: list[tuple[int, int, Any, Any, int]] = [(0, 0, space.start, None, -1)]
    helpful: list[tuple[int, int, Any, Any, int]] = []
    origins: dict[Any, tuple[Any, int]] = {}
    nearest, credit, work, size = math.inf, 0, 0, 0
    while every:
        queue = helpful if helpful and credit >= 0 else every
        credit += -1 if queue is helpful else 1
        _, _, node, parent, last = heappop(queue)
        if node in origins:
            continue
        origins[node] = parent, last
        if space.is_goal(node):
            return path_to(node, origins)
        resources.check_time()
        plan = relaxation.plan(task.costs, space.atoms(node))
        work += relaxation.work
        if plan is None:
            continue
        if len(plan) < nearest:
            nearest, credit = len(plan), credit + _BOOST
        yield work, size
        successors = space.successors(node)
        work, size = 2 * len(successors), (200 + space.node_size) * (1 + len(successors))
        planned = set(plan)
        for move, after in successors:
            if after not in origins:
                entry = len(plan), next(arrival), after, node, move
                heappush(every, entry)
                if move in planned:
                    heappush(helpful, entry)
    return None


def _by_novelty(task: GroundTask) -> Search[int]:
    """Best-first width search, which needs no relaxed plan for a node and so is far quicker.

    Nodes are grouped by their unmet goals and by how many facts of a relaxed plan the way to them
    has made true. One that is the first of its group to have some fact, or else some pair with a
    new fact, goes before the others. The relaxed plan is renewed whenever a goal is met.
    """
    space, relaxation, arrival = task.space, task.relaxation, count(1)
    mask, wanted = literal_masks(task.goal or ALWAYS)
    origins: dict[Any, tuple[Any, int]] = {space.start: (None, -1)}
    singles: dict[tuple[int, int], int] = defaultdict(int)
    pairs: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)
    frontier: list[tuple[int, int, int, int, Any, int | None, int]]
    frontier = [(0, 0, 0, 0, space.start, None, 0)]
    work = size = 0
    while frontier:
        *_, node, useful, made = heappop(frontier)
        if space.is_goal(node):
            return path_to(node, origins)
        if useful is None:
            plan = relaxation.plan(task.costs, space.atoms(node))
            work += relaxation.work
            if plan is None:
                continue
            useful, made = bits_of(n for move in plan for n in relaxation.needs[move]), 0
        yield work, size
        successors, before = space.successors(node), space.bits(node)
        work, size = (space.work + 2) * (2 + len(successors)), 0
        unmet_before = (before & mask ^ wanted).bit_count()
        for move, after in successors:
            if after in origins:
                continue
            origins[after] = node, move
            bits = space.bits(after)
            new, unmet = bits & ~before, (bits & mask ^ wanted).bit_count()
            further = 0 if unmet < unmet_before else made | new & useful
            group = unmet, further.bit_count()
            width, seen = 3, pairs[group]
            for fact in atoms_of(new):
                if bits & ~(partners := seen.get(fact, 0)):
                    width, seen[fact] = 2, partners | bits
                    size += space.node_size * (not partners) * 3
            if bits & ~singles[group]:
                width, singles[group] = 1, singles[group] | bits
            kept = None if unmet < unmet_before else useful
            heappush(frontier, (width, unmet, -group[1], next(arrival), after, kept, further))
            size += 350 + 2 * space.node_size
    return None
