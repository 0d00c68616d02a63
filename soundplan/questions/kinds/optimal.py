"""The question `optimal`: find a plan than which none is cheaper."""

from dataclasses import replace
from random import Random
from typing import Any

from soundplan.pddl import Step, Task
from soundplan.prose import Answer
from soundplan.questions.given import Given
from soundplan.questions.kinds.plan import PlanQuestion
from soundplan.questions.question import RETRIES, Judgement
from soundplan.questions.searches import cost_of, needed_plan, plan_of
from soundplan.semantics.flaws import show_number
from soundplan.verifier import Flaw


class OptimalQuestion(PlanQuestion):
    kind = "optimal"
    asks = "Find a best plan that leads from the initial state to the goal"
    strategies = RETRIES

    @classmethod
    def draw(cls, task: Task, rng: Random) -> Given:
        needed_plan(task, optimal=True)
        return Given()

    def settle(self) -> None:
        plan_of(self.original, optimal=True)

    @property
    def request(self) -> str:
        measure = "do better by the problem's measure" if self._priced else "have fewer steps"
        return f"{self.asks}: no other may {measure}. {self.plan_format}"

    def judge(self, answer: Answer, **options: Any) -> Judgement:
        task, best = self.original, plan_of(self.original, optimal=True)
        judgement = PlanQuestion.judge(replace(self, unsolvable=best is None), answer, **options)
        if not judgement.valid or best is None:
            return judgement
        cost = cost_of(task, (step for step in judgement.plan if isinstance(step, Step)))
        if cost <= cost_of(task, best):
            return judgement
        better = f"costs less than {show_number(cost)}" if self._priced else "has fewer steps"
        reason = f"the plan reaches the goal, but another {better}"
        return self.judged(answer, [Flaw("not-optimal", reason)])

    @property
    def _priced(self) -> bool:
        return self.original.problem.metric is not None
