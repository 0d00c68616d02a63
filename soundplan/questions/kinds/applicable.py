"""The question `applicable`: list every step that can be taken at the start."""

from functools import cached_property
from itertools import product
from random import Random

from soundplan.pddl import Step, Task
from soundplan.prose import Answer
from soundplan.questions.answers.quiz import StepQuiz
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Given, Steps
from soundplan.questions.walks import random_walk
from soundplan.verifier import applicable_steps, initial_state

_MOST_STEPS = 200
_GUESSED_WALK = (20, 30)  # steps


class ApplicableQuestion(StepQuiz):
    kind = "applicable"
    asks = "List every step that can be taken in the initial state."

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        if len(applicable_steps(task, initial_state(task))) > _MOST_STEPS:
            raise Unaskable(f"its answer has more than {_MOST_STEPS} steps")
        return Given()

    @property
    def request(self) -> str:
        return (
            f"{self.asks} End your reply with all of them, in any order, between [PLAN] and "
            f"[PLAN END], one step per line, written {self.view.step_form}."
        )

    @property
    def solution(self) -> str:
        return self.view.plan_reply(self._right)

    def guess(self, rng: Random) -> str:
        task = self.task
        _, elsewhere = random_walk(task, initial_state(task), rng.randint(*_GUESSED_WALK), rng)
        return self.view.plan_reply(tuple(applicable_steps(task, elsewhere)))

    def shortcut(self, rng: Random) -> str:
        """The steps whose objects are just those of an initial fact that can change."""
        task = self.task
        named = sorted({f[1:] for f in task.problem.facts if f[0] not in task.domain.static})
        steps = [
            Step(action.name, objects)
            for action, objects in product(task.domain.actions, named)
            if len(slots := action.parameters) == len(objects)
            and all(o in task.members(types) for o, (_, types) in zip(objects, slots, strict=True))
        ]
        return self.view.plan_reply(tuple(steps))

    def objection(self, answer: Answer) -> str | None:
        said, right = self.steps_of(answer), {*self._right}
        for step, words in said.items():
            if step not in right:
                return f"{words} cannot be taken"
        if missing := [step for step in self._right if step not in said]:
            return f"{self.view.write(self.view.rename((missing[0],)))} is missing"
        return None

    @cached_property
    def _right(self) -> Steps:
        return tuple(applicable_steps(self.task, initial_state(self.task)))
