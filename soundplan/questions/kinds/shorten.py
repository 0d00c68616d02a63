"""The question `shorten`: leave steps out of a plan, so that it is still valid."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain
from random import Random
from typing import Any

from soundplan.pddl import InputError, Step, Task
from soundplan.pddl.plans import untimed
from soundplan.planner.shortening import shortened
from soundplan.prose import Answer
from soundplan.questions.answers.plans import Planning
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Given, Steps
from soundplan.questions.judgement import Judgement
from soundplan.questions.looks import balanced_choice
from soundplan.questions.padding import LONGEST_RUN, Cut, likely_cuts, padded_plans, without
from soundplan.questions.searches import needed_plan, require_small
from soundplan.verifier import Flaw, validate

_NEVER_RIGHT = ("undoing", "end")


class ShortenQuestion(Planning):
    kind = "shorten"
    asks = "They reach the goal, but not all of them are needed."
    needs = ("steps",)
    from_plan = True
    edition = 2

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        """A padded plan on which the cuts that suggest themselves fail."""
        require_small(task)
        candidates = []
        for plan, added in padded_plans(task, shortened(task, known or needed_plan(task)), rng):
            scores = dict(_scores(task, plan, added))
            if not any(scores.get((sort, "any")) for sort in _NEVER_RIGHT):
                candidates.append((plan, scores))
        while candidates:
            plan = balanced_choice(candidates, rng)
            if _shorter(task, plan) is not None:
                return Given(plan)
            candidates = [one for one in candidates if one[0] != plan]
        raise Unaskable("no needless steps were found that are not plain to see")

    def settle(self) -> None:
        if not (verdict := validate(self.task, untimed(self.given.steps or ()))):
            raise InputError(f"'given' must be a valid plan, but {verdict.flaws[0]}")

    @property
    def request(self) -> str:
        return (
            f"{self.view.given_steps}\n\n{self.asks} Leave out one or more, and keep the order "
            f"of the others, so that what remains still reaches the goal. {self.plan_format}"
        )

    @property
    def solution(self) -> str:
        if (shorter := _shorter(self.task, self._plan)) is None:
            raise Unaskable("no steps were found that can be left out")
        return self.view.plan_reply(shorter)

    def guess(self, rng: Random) -> str:
        plan = self._plan
        at = rng.randrange(len(plan) or 1)
        return self.view.plan_reply(plan[:at] + plan[at + rng.randint(1, LONGEST_RUN) :])

    def shortcut(self, rng: Random) -> str:
        """Leave out the two nearest steps that have the same objects, and are no neighbours."""
        twins = min(likely_cuts(self._plan)["twins"], key=lambda c: max(c) - min(c), default=None)
        return self.view.plan_reply(without(self._plan, twins)) if twins else self.guess(rng)

    def has_no_plan(self) -> bool:
        return False

    def judge(self, answer: Answer, **options: Any) -> Judgement:
        judgement = super().judge(answer, **options)
        if not judgement.valid:
            return judgement
        remaining: Iterator[object] = iter(self._plan)
        for number, step in enumerate(untimed(judgement.plan), 1):
            if step not in remaining:
                reason = "it is not among the steps shown, or is out of their order"
                return self.judged(answer, [Flaw("not-shorter", reason, number)])
        if len(judgement.plan) == len(self._plan):
            return self.judged(answer, [Flaw("not-shorter", "no step was left out")])
        return judgement

    @property
    def _plan(self) -> Steps:
        return tuple(step for step in untimed(self.given.steps or ()) if isinstance(step, Step))


def _scores(task: Task, plan: Steps, added: Cut) -> Iterator[tuple[object, Fraction]]:
    """How well it does to make the first, the last or any cut of each sort."""
    for sort, cuts in likely_cuts(plan).items():
        if right := [bool(cut & added and validate(task, without(plan, cut))) for cut in cuts]:
            yield (sort, "first"), Fraction(right[0])
            yield (sort, "last"), Fraction(right[-1])
            yield (sort, "any"), Fraction(sum(right), len(right))


def _shorter(task: Task, plan: Steps) -> Steps | None:
    if len(fewer := shortened(task, plan)) < len(plan):
        return fewer
    sizes = range(1, len(plan) + 1)
    runs = (frozenset(range(at, at + n)) for n in sizes for at in range(len(plan) - n + 1))
    plans = (without(plan, cut) for cut in chain(*likely_cuts(plan).values(), runs))
    return next((shorter for shorter in plans if validate(task, shorter)), None)
