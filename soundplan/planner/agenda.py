"""A quick search for STRIPS that meets the goals one by one, in an order that seldom undoes one.

It follows each relaxed plan as far as it can, so it rates few states. It tries few moves, too, so
when it fails, that proves nothing.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count

from soundplan.pddl.cache import Cache
from soundplan.planner.ground_task import GroundTask, path_to
from soundplan.planner.resources import Search
from soundplan.space.grounding.ground import ALWAYS, Grounding, Literals, atoms_of, bits_of
from soundplan.space.groups import exclusive_sets

_PATIENCE = 60  # states that are rated with no more goals met, and two more for each goal

_Node = tuple[int, int]


class _Moves:
    """The moves over literals. A state is the literals that hold, as the bits of a number."""

    def __init__(self, task: GroundTask) -> None:
        grounding, relaxation = task.grounding, task.relaxation
        literals = Literals(grounding)
        effects = [move.effect for move in grounding.moves]
        self.start = bits_of(literals.holding(grounding.start))
        self.goal = literals.needs(grounding.goal or ALWAYS)
        self.needs = [literals.needs(effect.condition) for effect in effects]
        self.gives, self.takes = relaxation.gives, [*map(literals.takes, effects)]
        self.givers, self.users = relaxation.givers, relaxation.users
        self.fleeting = {literal for takes in self.takes for literal in takes}
        self._masks = Cache(self._masks_of, lambda move: 0, capacity=0)
        # These give what lasts, and take only what no other move needs, so they cannot hurt.
        self.free = [
            move
            for move, takes in enumerate(self.takes)
            if all(self.users[literal] in ([], [move]) for literal in takes)
            and self.fleeting.isdisjoint(self.gives[move])
        ]

    def after(self, state: int, move: int) -> int:
        """`state` itself if the move cannot be taken."""
        needs, gives, kept = self._masks[move]
        return state & kept | gives if state & needs == needs else state

    def costs(self) -> list[int]:
        """Nearly equal. A move costs a little more if more others need what it takes away."""
        harms = [sum([len(self.users[literal]) for literal in takes]) for takes in self.takes]
        ranks = {harm: rank for rank, harm in enumerate(sorted({*harms}))}
        return [32 + 16 * ranks[harm] // len(ranks) for harm in harms]

    def justified(self, path: Sequence[int]) -> list[int]:
        """Only the moves of `path` that give what a later one, or the goal, needs."""
        wanted, kept = set(self.goal), []
        for move in reversed(path):
            if not wanted.isdisjoint(self.gives[move]):
                kept.append(move)
                wanted.difference_update(self.gives[move])
                wanted.update(self.needs[move])
        return kept[::-1]

    def _masks_of(self, move: int) -> tuple[int, int, int]:
        return bits_of(self.needs[move]), bits_of(self.gives[move]), ~bits_of(self.takes[move])


def by_agenda(task: GroundTask) -> Search[int]:
    moves, relaxation, arrival = _Moves(task), task.relaxation, count(1)
    stages, costs = _stages(task.grounding, moves), relaxation.costs(moves.costs())
    lasting = bits_of(goal for goal in moves.goal if goal not in moves.fleeting)
    facts = (1 << len(task.grounding.numbers)) - 1

    def agenda(state: int) -> tuple[int, int, int]:
        """How many goals are left, those to meet now, and those that must wait."""
        for stage, later in stages:
            if due := stage & ~state:
                return due.bit_count() + later.bit_count(), due, later & lasting & ~state
        return 0, 0, 0

    # A node is a state with the goals that it aims for. It keeps the one that it set out for, even
    # if others are undone on the way.
    start = moves.start, agenda(moves.start)[1]
    origins: dict[_Node, tuple[_Node | None, int]] = {start: (None, -1)}
    frontier: list[tuple[int, int, float, int, _Node]] = [(0, 0, 0, 0, start)]
    best, idle = len(moves.goal), 0
    while frontier and idle < _PATIENCE + 2 * len(moves.goal):
        rank, *_, node = heappop(frontier)
        state, due = node
        left, _, waiting = agenda(state)
        if not left:
            return moves.justified(path_to(node, origins))
        best, idle = (left, 0) if left < best else (best, idle + 1)
        plan = relaxation.plan(costs, atoms_of(state & facts), atoms_of(due)) or []
        yield relaxation.work // 2 + len(moves.free), 4 * (200 + task.space.node_size)
        nearest = due & bits_of(moves.gives[plan[-1]]) if plan else due
        if (others := due & ~nearest) and (state, others) not in origins:
            origins[state, others] = origins[node]
            heappush(frontier, (rank, left, math.inf, 0, (state, others)))
        for first in plan:
            before, ahead = node, len(plan)
            for move, after in _follow(moves, state, [first, *plan], waiting):
                ahead -= move in plan
                (left, now, _), met = agenda(after), bool(after & due)
                if (reached := (after, now if met else nearest)) not in origins:
                    origins[reached] = before, move
                    heappush(frontier, (rank - met, left, ahead, -next(arrival), reached))
                before = reached
    return None


def _follow(moves: _Moves, state: int, plan: list[int], waiting: int) -> Iterator[tuple[int, int]]:
    """The moves of `plan` that can be taken, from its first on, each with the state after it."""
    if moves.after(state, plan[0]) == state:
        return
    while True:
        for move in (*moves.free, *plan):
            if (after := moves.after(state, move)) & ~state and not after & waiting:
                break
        else:
            return
        plan, state = [other for other in plan if other != move], after
        yield move, state


def _stages(grounding: Grounding, moves: _Moves) -> list[tuple[int, int]]:
    """The goals in stages, from the first to the last, each with all the goals that come after it.

    A goal can come last if a move gives it, undoes no other goal, and needs no rival of one.
    """
    goals, rivals = set(moves.goal), defaultdict[int, set[int]](set)
    for facts in exclusive_sets(grounding.task, grounding.numbers):
        numbers = [grounding.numbers[fact] for fact in facts]
        if among := goals.intersection(numbers):
            for other in numbers:
                rivals[other] |= among - {other}

    def blockers(move: int) -> set[int]:
        found = goals.intersection(moves.takes[move]).union(*[rivals[n] for n in moves.needs[move]])
        return found.difference(moves.gives[move])

    ways = {goal: {frozenset(blockers(move)) for move in moves.givers[goal]} for goal in goals}
    stages, later = [], 0
    while goals:
        last = {goal for goal in goals if any(map(goals.isdisjoint, ways[goal]))} or set(goals)
        stages.append((bits_of(last), later))
        goals, later = goals - last, later | bits_of(last)
    return stages[::-1]
