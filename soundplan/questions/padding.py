"""Plans with needless steps in them, and the cuts that suggest themselves to a hasty reader."""

from collections import defaultdict
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from random import Random
from typing import Any

from soundplan.pddl import Step, Task
from soundplan.questions.given import Steps
from soundplan.questions.searches import require_small
from soundplan.space.packed import PackedSpace
from soundplan.verifier import validate

Cut = frozenset[int]  # the places of some of a plan's steps

LONGEST_RUN = 6  # steps
_REACH = 12  # steps, over which the padding is spread
_TRIES = 200
_LONGEST_STRAY = 4  # steps
_EXPANSIONS = 30  # on the way back
_WORK = 400_000  # successors that are made, and about as many steps that are then verified


def padded_plans(task: Task, plan: Steps, rng: Random) -> Iterator[tuple[Steps, Cut]]:
    """Valid plans that have the steps of `plan` and others, with the places of the others.

    Each strays from the plan, goes on with it for a while, and only then finds a way back.
    """
    grounding = require_small(task)
    space = _CountedSpace(grounding, [move.step for move in grounding.moves], tallies=False)
    nodes, seen = [space.start], {plan}
    for step in plan:
        nodes.append(dict(space.successors(nodes[-1]))[step])
    for _ in range(_TRIES):
        if space.made > _WORK:
            return
        left = back = rng.randrange(len(plan) + 1)
        stray, node = _stray(space, nodes[left], rng)
        for step in plan[left : left + rng.randint(0, _REACH)]:
            if (after := dict(space.successors(node)).get(step)) is None:
                break
            node, back = after, back + 1
        way = _way_back(space, node, nodes[back])
        padded = (*plan[:left], *stray, *plan[left:back], *(way or ()), *plan[back:])
        if way is not None and padded not in seen and validate(task, padded):
            seen.add(padded)
            space.made += 20 * len(padded) * len(stray + way)
            end = back + len(stray)
            yield padded, frozenset([*range(left, left + len(stray)), *range(end, end + len(way))])


def likely_cuts(plan: Steps) -> dict[object, list[Cut]]:
    """By their sort, and each sort in the order of the plan."""
    cuts = defaultdict[object, list[Cut]](list)
    cuts["end"] = [frozenset({0}), frozenset({len(plan) - 1})]
    for first, step in enumerate(plan):
        odd = set[str]()
        for last in range(first, min(first + 2 * _REACH, len(plan))):
            run, other = frozenset(range(first, last + 1)), plan[last]
            for name in other.arguments:
                odd ^= {name}
            if len(run) <= LONGEST_RUN:
                cuts[len(run)].append(run)
            if not odd:
                cuts["round trip"].append(run)
            if last > first and step == other:
                cuts["repeat"].append(run - {last})
                cuts["first of two"].append(frozenset({first}))
                cuts["second of two"].append(frozenset({last}))
            if last > first and {*step.arguments} == {*other.arguments}:
                cuts["undoing" if len(run) == 2 else "twins"].append(frozenset({first, last}))
    return cuts


def without(plan: Steps, cut: Cut) -> Steps:
    return tuple(step for place, step in enumerate(plan) if place not in cut)


class _CountedSpace(PackedSpace[Step]):
    made = 0

    def successors(self, node: Any) -> list[tuple[Step, Any]]:
        found = super().successors(node)
        self.made += self.work * len(found)
        return found


def _stray(space: PackedSpace[Step], node: Any, rng: Random) -> tuple[list[Step], Any]:
    """A few steps that pass no state twice."""
    steps, passed = list[Step](), [node]
    for _ in range(rng.randint(1, _LONGEST_STRAY)):
        if onward := [pair for pair in space.successors(node) if pair[1] not in passed]:
            step, node = rng.choice(onward)
            steps.append(step)
            passed.append(node)
    return steps, node


def _way_back(space: PackedSpace[Step], node: Any, target: Any) -> list[Step] | None:
    """Steps to a state with the facts of `target`, trying first the states that differ least."""
    wanted, arrival, seen = space.bits(target), count(1), {node}
    frontier = [((space.bits(node) ^ wanted).bit_count(), 0, node, list[Step]())]
    for _ in range(_EXPANSIONS):
        if not frontier:
            break
        differences, _, node, steps = heappop(frontier)
        if not differences:
            return steps
        for step, after in space.successors(node):
            if after not in seen:
                seen.add(after)
                differences = (space.bits(after) ^ wanted).bit_count()
                heappush(frontier, (differences, next(arrival), after, [*steps, step]))
    return None
