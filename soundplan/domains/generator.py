"""The `Generator` that each built-in domain's folder has, from which problems are drawn."""

from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple, TypeVar

from soundplan.pddl.formulas import And, Atom, Fact, Formula, Typed
from soundplan.pddl.task import Metric, Problem

MOST_SIZE = 200
Place = TypeVar("Place")


class ProblemParts(NamedTuple):
    """A problem that has no name yet.

    Problems of a given length are cut from `plan`, so for a seed's sake it never changes. `short`
    is a plan that is made with more care, since a horizon is measured in its steps.
    """

    objects: Mapping[str, Sequence[str]]  # by type
    facts: Iterable[Fact]
    goals: Iterable[Fact] | Formula
    plan: Iterable[Fact] = ()  # any plan, a step a tuple; read only if it is needed
    values: Mapping[Fact, int] = {}
    metric: Metric | None = None
    short: Iterable[Fact] = ()

    def best_plan(self) -> list[Fact]:
        plain = [*self.plan]
        return min([*self.short] or plain, plain, key=len)

    def problem(self, domain: str) -> Problem:
        """Everything is sorted, as the order of drawing would give the plan away."""
        goal = self.goals
        if isinstance(goal, Iterable):
            goal = And(tuple(Atom(fact[0], fact[1:]) for fact in sorted(goal)))
        objects = [Typed(one, (kind,)) for kind, names in self.objects.items() for one in names]
        facts, values = tuple(sorted(self.facts)), tuple(sorted(self.values.items()))
        return Problem("", domain, tuple(objects), facts, values, goal, metric=self.metric)


class Generator(NamedTuple):
    """`draw(random, size, solvable)` gives a problem whose goal is false at first.

    A solvable one comes with a plan, which the verifier checks. An unsolvable one has as many
    objects, facts and goals as a solvable one, and is built so that `proof` is true of it.
    """

    draw: Callable[[Random, int, bool], ProblemParts]
    unit: str  # the things that the size counts
    proof: str
    optimal: Mapping[int, Sequence[int]]  # the built-in suite: by size, the lengths from seed 0
    sizes: range = range(1, MOST_SIZE + 1)
    existing: Callable[[int, bool], int] | None = None  # the number of problems of a size
    rough: range = range(0)  # the sizes at which the greedy planner often finds a shorter plan


def numbered(stem: str, count: int) -> list[str]:
    return [f"{stem}{n + 1}" for n in range(count)]


def routes(links: Iterable[tuple[Place, Place]], start: Place) -> dict[Place, list[Place]]:
    """For each place that one-way `links` lead to, the places on a shortest way there."""
    onward: dict[Place, list[Place]] = {}
    for here, there in links:
        onward.setdefault(here, []).append(there)
    found, queue = {start: [start]}, deque([start])
    while queue:
        for there in onward.get(here := queue.popleft(), ()):
            if there not in found:
                found[there] = [*found[here], there]
                queue.append(there)
    return found
