"""The question `plan`: find a plan, or say that there is none."""

from soundplan.pddl import Task
from soundplan.pddl.plans import Plan
from soundplan.prose.writing.statement import paragraphs
from soundplan.questions.answers.plans import Planning
from soundplan.questions.question import EXAMPLE_HEADING


class PlanQuestion(Planning):
    kind = "plan"
    asks = "Find the steps that lead from the initial state to the goal."
    strategies = None
    hints = True

    @classmethod
    def require(cls, task: Task) -> None:
        """The verifier can judge a plan for any task."""

    @property
    def request(self) -> str:
        return f"{self.asks} {self.plan_format} If the goal cannot be reached, {self.view.no_plan}"

    @property
    def solution(self) -> str:
        from soundplan.questions.searches import good_plan  # grading starts sooner without

        return self.view.plan_reply(self.known or good_plan(self.task))

    def as_example(self, plan: Plan) -> str:
        return paragraphs(
            f"{EXAMPLE_HEADING}\n\n{self.view.problem_text}",
            f"This plan solves it:\n{self.view.plan_reply(plan)}",
        )

    def has_no_plan(self) -> bool:
        return self.unsolvable
