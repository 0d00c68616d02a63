"""The question `shorten`: leave steps out of a plan, so that it is still valid."""

from random import Random
from typing import Any

from soundplan.pddl import InputError, Task
from soundplan.pddl.plans import Plan, untimed
from soundplan.prose import Answer
from soundplan.questions.answers.plans import Planning
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Given, Steps
from soundplan.questions.judgement import Judgement
from soundplan.questions.searches import needed_plan
from soundplan.questions.walks import random_walk, states_along
from soundplan.verifier import Flaw, validate

_TRIES = 300
_LONGEST_DETOUR = 4  # steps


class ShortenQuestion(Planning):
    kind = "shorten"
    asks = "They reach the goal, but not all of them are needed."
    needs = ("steps",)

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        """A plan with a detour in a random place, so that no fixed cut is often right."""
        plan = needed_plan(task)
        states = states_along(task, plan)
        for _ in range(_TRIES):
            at = rng.randint(0, len(plan))
            detour, _ = random_walk(task, states[at], rng.randint(1, _LONGEST_DETOUR), rng)
            longer: Steps = (*plan[:at], *detour, *plan[at:])
            if detour and validate(task, longer):
                return Given(longer)
        raise Unaskable("no steps were found that can be added to a plan")

    def settle(self) -> None:
        if not (verdict := validate(self.task, self._plan)):
            raise InputError(f"'given' must be a valid plan, but {verdict.flaws[0]}")

    @property
    def request(self) -> str:
        return (
            f"{self.view.given_steps}\n\n{self.asks} Leave out one or more, and keep the order "
            f"of the others, so that what remains still reaches the goal. {self.plan_format}"
        )

    @property
    def solution(self) -> str:
        plan = self._plan
        for size in range(1, len(plan) + 1):
            for at in range(len(plan) - size + 1):
                if validate(self.task, shorter := plan[:at] + plan[at + size :]):
                    return self.view.plan_reply(shorter)
        raise Unaskable("no run of steps can be left out")

    def guess(self, rng: Random) -> str:
        plan = self._plan
        at = rng.randrange(len(plan) or 1)
        return self.view.plan_reply(plan[:at] + plan[at + rng.randint(1, _LONGEST_DETOUR) :])

    def has_no_plan(self) -> bool:
        return False

    def judge(self, answer: Answer, **options: Any) -> Judgement:
        judgement = super().judge(answer, **options)
        if not judgement.valid:
            return judgement
        remaining = iter(self._plan)
        for number, step in enumerate(untimed(judgement.plan), 1):
            if step not in remaining:
                reason = "it is not among the steps shown, or is out of their order"
                return self.judged(answer, [Flaw("not-shorter", reason, number)])
        if len(judgement.plan) == len(self._plan):
            return self.judged(answer, [Flaw("not-shorter", "no step was left out")])
        return judgement

    @property
    def _plan(self) -> Plan:
        return untimed(self.given.steps or ())
