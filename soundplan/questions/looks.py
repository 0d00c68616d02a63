"""What a fact or a step looks like to someone who reads the problem and ignores the domain.

Questions are drawn so that right and wrong answers look alike, and `baseline:shortcut` answers by
looks alone.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from random import Random
from typing import TypeVar

from soundplan.pddl import Task
from soundplan.pddl.formulas import Atom, Fact
from soundplan.pddl.trees import required

T = TypeVar("T")
Look = Counter[tuple[object, ...]]

START, MET, UNMET = "start", "met", "unmet"  # where a fact stands: in the start, both or the goal
TOGETHER = "together"
_ROUNDS = 12


class Looks:
    """For the goal of `task`, when `facts` hold. They are the initial facts unless given."""

    def __init__(self, task: Task, facts: Iterable[Fact] | None = None) -> None:
        start = {*(task.problem.facts if facts is None else facts)}
        parts = required(task.problem.goal)
        self.goals = goals = {part.fact for part, sign in parts if sign and isinstance(part, Atom)}
        self.unmet = sorted(goals - start)
        self._naming = defaultdict[str, list[tuple[str, Fact]]](list)
        for fact in sorted(start | goals):
            where = START if fact not in goals else MET if fact in start else UNMET
            for name in {*fact[1:]}:
                self._naming[name].append((where, fact))

    def of(self, name: str, objects: Sequence[str]) -> Look:
        """How often and where the problem names the objects: each alone, and some together."""
        look = Look({(name,): 1})
        for place, one in enumerate(objects):
            for where, (predicate, *others) in self._naming[one]:
                look.update([(where,), (name, place, where, predicate, others.index(one))])
                places = tuple(objects.index(o) if o in objects else None for o in others)
                if len({*places} - {None}) > 1:
                    look.update([(where, TOGETHER), (name, where, predicate, places)])
        numbers = [found for one in objects for found in re.findall(r"[0-9]+", one)]
        look["numbered alike",] = len(numbers) - len({*numbers})
        return look

    def mentions(self, name: str, *places: str) -> int:
        return sum(where in places for where, _ in self._naming[name])


def unlikeness(one: Look, other: Look) -> int:
    return sum(abs(one[key] - other[key]) for key in one.keys() | other.keys())


def rule_scores(right: Sequence[Look], wrong: Sequence[Look]) -> dict[object, Fraction]:
    """How often it is right to choose what has the most, or the least, of each feature."""
    looks, scores = [*right, *wrong], dict[object, Fraction]()
    for key in {key for look in looks for key in look}:
        values = [look[key] for look in looks]
        for extreme in (min, max):
            best = extreme(values)
            scores[key, extreme] = Fraction(values[: len(right)].count(best), values.count(best))
    return scores


def balanced_choice(candidates: Sequence[tuple[T, dict[object, Fraction]]], rng: Random) -> T:
    """A draw from a mixture of candidates in which no rule scores much.

    To take just the one on which a rule fails would make the opposite rule a good one. So each
    round adds the candidate that keeps the rules' totals lowest.
    """
    totals, mixture = Counter[object](), list[T]()
    percent = [(one, {r: int(100 * s) for r, s in scores.items()}) for one, scores in candidates]

    def harm(candidate: tuple[T, dict[object, int]]) -> int:
        return sum((totals[r] + s) ** 4 - totals[r] ** 4 for r, s in candidate[1].items())

    for _ in range(_ROUNDS):
        chosen, scores = min(percent, key=harm)
        mixture.append(chosen)
        totals.update(scores)
    return rng.choice(mixture)
