"""The question `next`: give the first step of a cheapest plan."""

from random import Random

from soundplan.pddl import Step, Task
from soundplan.pddl.task import memoised
from soundplan.prose import Answer
from soundplan.questions.answers.quiz import StepQuiz
from soundplan.questions.given import Given, Steps
from soundplan.questions.searches import cost_of, needed_plan, plan_of
from soundplan.questions.walks import random_walk
from soundplan.verifier import applicable_steps, initial_state, restart, step_flaws, successor


class NextQuestion(StepQuiz):
    kind = "next"
    asks = "Find the first step of a best plan"

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        needed_plan(task, optimal=True)
        for step in applicable_steps(task, initial_state(task)):
            _begins_best_plan(task, step, patient=False)
        return Given()

    def settle(self) -> None:
        needed_plan(self.task, optimal=True, patient=True)

    @property
    def request(self) -> str:
        best = (
            "by the problem's measure"
            if self.view.stated.problem.metric
            else "with the fewest steps"
        )
        return (
            f"{self.asks}, which is one that reaches the goal {best}. End your reply with that "
            f"one step between [PLAN] and [PLAN END], written {self.view.step_form}."
        )

    @property
    def solution(self) -> str:
        return self.view.plan_reply(needed_plan(self.task, optimal=True, patient=True)[:1])

    def guess(self, rng: Random) -> str:
        steps, _ = random_walk(self.task, initial_state(self.task), 1, rng)
        return self.view.plan_reply(tuple(steps))

    def objection(self, answer: Answer) -> str | None:
        if len(answer.steps) != 1:
            return f"the answer must be one step, and has {len(answer.steps):,}"
        task, ((step, words),) = self.task, self.steps_of(answer).items()
        if step_flaws(task, initial_state(task), step):
            return f"{words} cannot be taken"
        is_best = _begins_best_plan(task, step, patient=True)
        return None if is_best else f"no best plan begins with {words}"


def _begins_best_plan(task: Task, step: Step, patient: bool) -> bool:
    best = needed_plan(task, optimal=True, patient=patient)
    if step == best[0]:
        return True
    known = _first_steps(task)
    if step not in known:
        after = restart(task, successor(task, initial_state(task), step))
        rest = plan_of(after, optimal=True, like=task, patient=patient)
        known[step] = rest is not None and cost_of(task, (step, *rest)) <= cost_of(task, best)
    return known[step]


@memoised
def _first_steps(task: Task) -> dict[Step, bool]:
    """Of each step that has been decided so far, whether a best plan begins with it."""
    return {}
