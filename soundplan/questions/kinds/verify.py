"""The question `verify`: say what, if anything, is wrong with some steps."""

import re
from collections.abc import Callable
from functools import cached_property
from random import Random

from soundplan.pddl import Task
from soundplan.pddl.plans import untimed
from soundplan.prose import Answer
from soundplan.prose.reading.items import read_items
from soundplan.questions.answers.quiz import Quiz, answer_format, answer_reply
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Given, Steps
from soundplan.questions.searches import needed_plan
from soundplan.questions.walks import random_walk, states_along
from soundplan.verifier import applicable_steps, is_goal, validate

_ITEM = re.compile(r"(?:step *+)?#?0*([0-9]{1,9})|(goal|valid)")
_TRIES = 30


class VerifyQuestion(Quiz):
    kind = "verify"
    asks = "Say what, if anything, is wrong with them."
    needs = ("steps",)
    from_plan = True

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        """A quarter are valid, a quarter miss the goal, and half fail at a step chosen evenly.

        All have the length of the valid plan, which therefore tells nothing.
        """
        plan = known or needed_plan(task)
        spoil: Callable[[Task, Steps, Random], Steps | None] | None
        spoil = rng.choice([None, _missing_the_goal, _with_a_faulty_step, _with_a_faulty_step])
        if spoil is None:
            return Given(plan)
        for _ in range(_TRIES):
            if spoilt := spoil(task, plan, rng):
                return Given(spoilt)
        raise Unaskable("no faulty plan of the drawn sort was found")

    @property
    def request(self) -> str:
        return (
            f"{self.view.given_steps}\n\n{self.asks} {answer_format('one item')}: the number of "
            'the first step that cannot be taken; or "goal", if all can be taken but the goal does '
            'not hold after the last; or else "valid".'
        )

    @property
    def solution(self) -> str:
        return answer_reply([self._right])

    def guess(self, rng: Random) -> str:
        number = str(rng.randint(1, len(self.given.steps or ()) or 1))
        return answer_reply([rng.choice(["valid", "goal", number, number])])

    def read_text(self, text: str) -> Answer:
        return read_items(text, _read_line, strict=self.view.options.strict)

    def objection(self, answer: Answer) -> str | None:
        return None if {*answer.items} == {self._right} else f"the right answer is {self._right}"

    @cached_property
    def _right(self) -> str:
        verdict = validate(self.task, untimed(self.given.steps or ()))
        return "valid" if verdict else str(verdict.flaws[0].step or "goal")


def _read_line(line: str) -> list[str] | None:
    found = _ITEM.fullmatch(line)
    return [found[1] or found[2]] if found else None


def _missing_the_goal(task: Task, plan: Steps, rng: Random) -> Steps | None:
    kept = rng.randrange(len(plan))
    rest, end = random_walk(task, states_along(task, plan)[kept], len(plan) - kept, rng)
    return None if is_goal(task, end) else (*plan[:kept], *rest)


def _with_a_faulty_step(task: Task, plan: Steps, rng: Random) -> Steps | None:
    """The step can be taken in a state near the plan's, so it is wrong here for a reason."""
    states, at = states_along(task, plan), rng.randrange(len(plan))
    _, near = random_walk(task, rng.choice(states), rng.randint(0, 2), rng)
    allowed = applicable_steps(task, states[at])
    faulty = [step for step in applicable_steps(task, near) if step not in allowed]
    return (*plan[:at], rng.choice(faulty), *plan[at + 1 :]) if faulty else None
