"""The question `optimal`: find a plan than which none is cheaper."""

from random import Random
from typing import Any

from soundplan.pddl import Step, Task
from soundplan.prose import Answer
from soundplan.questions.answers.plans import Planning
from soundplan.questions.given import Given, Steps
from soundplan.questions.judgement import Judgement
from soundplan.questions.searches import cost_of, needed_plan, plan_of
from soundplan.semantics.flaws import show_number
from soundplan.verifier import Flaw


class OptimalQuestion(Planning):
    kind = "optimal"
    asks = "Find a best plan that leads from the initial state to the goal"
    hints = True

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        needed_plan(task, optimal=True)
        return Given()

    def settle(self) -> None:
        _ = self._best

    @property
    def request(self) -> str:
        measure = "do better by the problem's measure" if self._priced else "have fewer steps"
        return f"{self.asks}: no other may {measure}. {self.plan_format}"

    @property
    def solution(self) -> str:
        return self.view.plan_reply(self._best)

    def has_no_plan(self) -> bool:
        return self._best is None

    def judge(self, answer: Answer, **options: Any) -> Judgement:
        task, best, judgement = self.task, self._best, super().judge(answer, **options)
        if not judgement.valid or best is None:
            return judgement
        cost = cost_of(task, (step for step in judgement.plan if isinstance(step, Step)))
        if cost <= cost_of(task, best):
            return judgement
        better = f"costs less than {show_number(cost)}" if self._priced else "has fewer steps"
        reason = f"the plan reaches the goal, but another {better}"
        return self.judged(answer, [Flaw("not-optimal", reason)])

    @property
    def _best(self) -> Steps | None:
        return plan_of(self.task, optimal=True, patient=True)

    @property
    def _priced(self) -> bool:
        return self.task.problem.metric is not None
