"""The question `next`: give the first step of a cheapest plan."""

from random import Random

from soundplan.pddl import Step, Task
from soundplan.prose import Answer
from soundplan.questions.given import Given
from soundplan.questions.quiz import StepQuiz
from soundplan.questions.searches import cost_of, needed_plan, plan_of
from soundplan.questions.walks import random_walk
from soundplan.verifier import applicable_steps, initial_state, restart, step_flaws, successor


class NextQuestion(StepQuiz):
    kind = "next"
    asks = "Find the first step of a best plan"

    @classmethod
    def draw(cls, task: Task, rng: Random) -> Given:
        needed_plan(task, optimal=True)
        for step in applicable_steps(task, initial_state(task)):
            _begins_best_plan(task, step)
        return Given()

    def settle(self) -> None:
        needed_plan(self.original, optimal=True)

    @property
    def request(self) -> str:
        best = "by the problem's measure" if self.task.problem.metric else "with the fewest steps"
        return (
            f"{self.asks}, which is one that reaches the goal {best}. End your reply with that "
            f"one step between [PLAN] and [PLAN END], written {self.step_form}."
        )

    @property
    def solution(self) -> str:
        return self.plan_reply(needed_plan(self.original, optimal=True)[:1])

    def guess(self, rng: Random) -> str:
        steps, _ = random_walk(self.original, initial_state(self.original), 1, rng)
        return self.plan_reply(tuple(steps))

    def objection(self, answer: Answer) -> str | None:
        if len(answer.steps) != 1:
            return f"the answer must be one step, and has {len(answer.steps):,}"
        task, ((step, words),) = self.original, self.steps_of(answer).items()
        if step_flaws(task, initial_state(task), step):
            return f"{words} cannot be taken"
        return None if _begins_best_plan(task, step) else f"no best plan begins with {words}"


def _begins_best_plan(task: Task, step: Step) -> bool:
    best = needed_plan(task, optimal=True)
    known: dict[Step, bool] = task.memo.setdefault("first steps", {best[0]: True})
    if step not in known:
        after = restart(task, successor(task, initial_state(task), step))
        rest = plan_of(after, optimal=True, like=task)
        known[step] = rest is not None and cost_of(task, (step, *rest)) <= cost_of(task, best)
    return known[step]
