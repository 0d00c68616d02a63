"""The question `plan`: find a plan, or say that there is none."""

from dataclasses import dataclass, replace
from typing import Any

from soundplan.prose import Answer, judge_answer, read_answer
from soundplan.questions.question import Judgement, Question


@dataclass(frozen=True)
class PlanQuestion(Question):
    """`unsolvable` says that the task is known to have no plan, so a claim of that is right."""

    kind = "plan"
    asks = "Find the steps that lead from the initial state to the goal."
    unsolvable: bool = False

    @property
    def request(self) -> str:
        return f"{self.asks} {self.plan_format} If the goal cannot be reached, {self.no_plan}"

    @property
    def plan_format(self) -> str:
        if self.structured:
            return f"Give the whole plan {self.plan_place}, each step written {self.step_form}."
        return (
            f"End your answer with the whole plan {self.plan_place}, one step per line, written "
            f"{self.step_form}."
        )

    def read_text(self, text: str) -> Answer:
        return read_answer(self.task, text, self.phrasing, strict=self.options.strict)

    def judge(self, answer: Answer, **options: Any) -> Judgement:
        restored = replace(answer, steps=self.restore(answer.steps)) if self.renaming else answer
        verdict = original = judge_answer(self.original, restored, **options)
        if self.renaming and not original.valid:
            # The renamed task only words the reasons for the model; it cannot pass the plan.
            worded = judge_answer(self.task, answer, **options)
            verdict = original if worded.valid else worded
        right_claim = self.unsolvable and answer.claims_unsolvable and not answer.flaws
        return Judgement(original.valid or right_claim, answer, verdict, restored.steps, original)
