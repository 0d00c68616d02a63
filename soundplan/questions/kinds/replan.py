"""The question `replan`: some steps were taken and the world then changed; go on from there."""

from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Any

from soundplan.pddl import Task
from soundplan.prose import Answer
from soundplan.prose.writing.statement import paragraphs
from soundplan.questions.given import Given
from soundplan.questions.kinds.plan import PlanQuestion
from soundplan.questions.question import RETRIES, Judgement, Unaskable
from soundplan.questions.searches import needed_plan, plan_of
from soundplan.questions.walks import after_given, changed, net_change, random_walk, states_along
from soundplan.verifier import restart, validate

CHANGE_HEADING = "After those steps, something unexpected brings about all of this:"
_TRIES = 40
_LONGEST_UPSET = 4  # steps


class ReplanQuestion(PlanQuestion):
    kind = "replan"
    asks = "Find the further steps that lead from the state that results to the goal."
    needs = ("steps",)
    allows = ("change",)
    strategies = RETRIES
    hints = False
    about_facts = True

    @classmethod
    def draw(cls, task: Task, rng: Random) -> Given:
        """The change is what a few steps would do, so that the world stays a possible one."""
        plan = needed_plan(task)
        states = states_along(task, plan)
        for _ in range(_TRIES):
            taken = rng.randint(1, max(len(plan) - 1, 1))
            _, upset = random_walk(task, states[taken], rng.randint(1, _LONGEST_UPSET), rng)
            change = net_change(states[taken], upset)
            rest = restart(task, changed(states[taken], change))
            if change and not validate(rest, plan[taken:]) and plan_of(rest, like=task):
                return Given(plan[:taken], change)
        raise Unaskable("no change was found that spoils a plan and leaves another")

    def settle(self) -> None:
        _ = self._rest

    @property
    def request(self) -> str:
        lines = [f"- {self.say(literal)}" for literal in self.shown.change or ()]
        change = "\n".join([CHANGE_HEADING, *lines]) if lines else ""
        ask = f"{self.asks} Do not repeat the steps that were taken. {self.plan_format}"
        return paragraphs(self.given_steps, change, ask)

    @property
    def solution(self) -> str:
        return self.plan_reply(plan_of(self.to_plan))

    @property
    def to_plan(self) -> Task:
        return self._rest.original

    def judge(self, answer: Answer, **options: Any) -> Judgement:
        rest = self._rest
        if answer.claims_unsolvable:
            rest = replace(rest, unsolvable=plan_of(rest.original) is None)
        return rest.judge(answer, **options)

    @cached_property
    def _rest(self) -> PlanQuestion:
        """The question of a plan from the changed world."""
        state = changed(after_given(self.original, self.given.steps or ()), self.given.change or ())
        task = restart(self.original, state)
        return PlanQuestion(task, self.phrasing, self.options, self.renaming)
