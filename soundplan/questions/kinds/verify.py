"""The question `verify`: say what, if anything, is wrong with some steps."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from random import Random

from soundplan.pddl import Step, Task
from soundplan.pddl.plans import untimed
from soundplan.prose import Answer
from soundplan.prose.reading.items import read_items
from soundplan.questions.answers.quiz import Quiz, answer_format, answer_reply
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Given, Steps
from soundplan.questions.looks import Look, Looks, unlikeness
from soundplan.questions.searches import needed_plan
from soundplan.questions.walks import random_walk, states_along
from soundplan.verifier import State, applicable_steps, is_goal, validate

_ITEM = re.compile(r"(?:step *+)?#?0*([0-9]{1,9})|(goal|valid)")
_TRIES = 5
_SAMPLES = 20
_LONGEST_END = 6  # steps


class VerifyQuestion(Quiz):
    kind = "verify"
    asks = "Say what, if anything, is wrong with them."
    needs = ("steps",)
    from_plan = True
    edition = 2

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        """A quarter are valid, a quarter miss the goal, and half fail at a step chosen evenly.

        All have the length of the valid plan, which therefore tells nothing. Of the faulty plans
        that are tried, the one is taken that looks most like it.
        """
        plan = known or needed_plan(task)
        spoil = rng.choice([None, _missing_the_goal, _with_a_faulty_step, _with_a_faulty_step])
        if spoil is None:
            return Given(plan)
        states, looks = states_along(task, plan), Looks(task)
        usual = _signs(plan, looks)
        for _ in range(_TRIES):
            if spoilt := [*spoil(task, plan, states, rng)]:
                return Given(min(spoilt, key=lambda one: unlikeness(_signs(one, looks), usual)))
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

    def shortcut(self, rng: Random) -> str:
        """A step that repeats the one before fails. A plan that ends aimlessly misses the goal."""
        plan = tuple(step for step in self.given.steps or () if isinstance(step, Step))
        repeats = [n for n, (one, other) in enumerate(pairwise(plan), 2) if one == other]
        signs = _signs(plan, Looks(self.task))
        aimless = signs["undoing",] or signs["idle",] or not signs["aimed",]
        return answer_reply([str(repeats[0]) if repeats else "goal" if aimless else "valid"])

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


def _signs(plan: Steps, looks: Looks) -> Look:
    """What might give a faulty plan away to someone who does not follow its steps."""
    named = [{*step.arguments} for step in plan]
    return Look(
        {
            ("stutter",): sum(one == other for one, other in pairwise(plan)),
            ("repeated",): len(plan) - len({*plan}),
            ("undoing",): sum(one == other for one, other in pairwise(named)),
            ("idle",): sum(len({*step.arguments}) < len(step.arguments) for step in plan),
            ("unrelated",): sum(one.isdisjoint(other) for one, other in pairwise(named)),
            ("neglected",): sum(not any(n >= {*fact[1:]} for n in named) for fact in looks.unmet),
            ("aimed",): any(n >= {*fact[1:]} for n in named[-1:] for fact in looks.unmet),
        }
    )


def _missing_the_goal(task: Task, plan: Steps, states: list[State], rng: Random) -> Iterator[Steps]:
    """Plans that go another way near their end."""
    for _ in range(_SAMPLES):
        kept = max(len(plan) - rng.randint(1, _LONGEST_END), 0)
        rest, end = random_walk(task, states[kept], len(plan) - kept, rng)
        if not is_goal(task, end):
            yield (*plan[:kept], *rest)


def _with_a_faulty_step(
    task: Task, plan: Steps, states: list[State], rng: Random
) -> Iterator[Steps]:
    """The step can be taken in a state near the plan's, so it is wrong here for a reason."""
    at = rng.randrange(len(plan))
    allowed = {*applicable_steps(task, states[at])}
    for _ in range(_SAMPLES):
        _, near = random_walk(task, rng.choice(states), rng.randint(0, 2), rng)
        faulty = [step for step in applicable_steps(task, near) if step not in allowed]
        for step in rng.sample(faulty, min(len(faulty), 3)):
            yield (*plan[:at], step, *plan[at + 1 :])
