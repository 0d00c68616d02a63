"""The question `next`: give the first step of a cheapest plan."""

import math
from collections.abc import Iterator
from fractions import Fraction
from random import Random

from soundplan.pddl import Step, Task
from soundplan.pddl.task import memoised
from soundplan.planner.distance import distance
from soundplan.prose import Answer
from soundplan.prose.reading.items import Literal
from soundplan.questions.answers.quiz import StepQuiz
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Given, Steps
from soundplan.questions.looks import UNMET, Look, Looks, balanced_choice, rule_scores
from soundplan.questions.searches import cost_of, needed_plan, plan_of
from soundplan.questions.walks import changed, other_start, random_walk, restated
from soundplan.verifier import (
    State,
    applicable_steps,
    initial_state,
    restart,
    step_flaws,
    successor,
)

_STARTS = 40
_MOST_MEASURED = 150  # states, each by a small search
_MOST_UNDECIDED = 4  # starts
_MOST_RIGHT = Fraction(1, 3)  # of the steps that change something
_GAIN = ("parts of the goal met",)
_PROMISE = ("parts of the goal met, and then named",)


class NextQuestion(StepQuiz):
    kind = "next"
    asks = "Find the first step of a best plan"
    allows = ("change",)
    edition = 2

    @classmethod
    def draw(cls, task: Task, rng: Random, known: Steps | None) -> Given:
        """A start from which most steps are wrong, and the right ones do not stand out."""
        candidates = []
        for change, state, right, wrong in _starts(task, rng):
            if right and len(right) <= _MOST_RIGHT * len(right + wrong):
                looks = _looks(task, state)
                scores = rule_scores([looks[s] for s in right], [looks[s] for s in wrong])
                if scores[_PROMISE, max] < 1:
                    candidates.append((change, scores))
        if not candidates:
            raise Unaskable("no start was found, within the limit, from which most steps are wrong")
        return Given(change=balanced_choice(candidates, rng) or None)

    @classmethod
    def task_to_state(cls, task: Task, given: Given) -> Task:
        return restated(task, given.change)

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

    def shortcut(self, rng: Random) -> str:
        """The legal step after which most of the goal holds, and that names most of the rest."""
        looks = _looks(self.task, initial_state(self.task))
        steps = rng.sample([*looks], len(looks))
        steps.sort(key=lambda step: -looks[step][_PROMISE])
        return self.view.plan_reply(tuple(steps[:1]))

    def objection(self, answer: Answer) -> str | None:
        if len(answer.steps) != 1:
            return f"the answer must be one step, and has {len(answer.steps):,}"
        task, ((step, words),) = self.task, self.steps_of(answer).items()
        if step_flaws(task, initial_state(task), step):
            return f"{words} cannot be taken"
        is_best = _begins_best_plan(task, step)
        return None if is_best else f"no best plan begins with {words}"


def _starts(
    task: Task, rng: Random
) -> Iterator[tuple[tuple[Literal, ...], State, list[Step], list[Step]]]:
    """Changes of the start, each with its state and the right and the wrong steps from there."""
    plan, measured, undecided = needed_plan(task, optimal=True), set[State](), 0
    # A fact cannot say what the value of a function is.
    tries = 0 if task.domain.object_functions else _STARTS
    for change in dict.fromkeys([(), *(other_start(task, plan, rng) for _ in range(tries))]):
        state = changed(initial_state(task), change)
        onward, costs = _onward(task, state), {}
        if len(onward) * _MOST_RIGHT < 1:
            continue
        for step, after in [(None, state), *onward.items()]:
            measured.add(after)
            left = distance(task, after, by_metric=True)
            if not left.exact:
                undecided += 1
                break
            costs[step] = left.value + cost_of(task, [step] if step else [])
        else:
            if 0 < (best := costs.pop(None)) < math.inf:
                right = [step for step in onward if costs[step] == best]
                yield change, state, right, [step for step in onward if step not in right]
        if len(measured) > _MOST_MEASURED or undecided == _MOST_UNDECIDED:
            return


def _looks(task: Task, state: State) -> dict[Step, Look]:
    looks, found = Looks(task, state.facts), {}
    for step, after in _onward(task, state).items():
        found[step] = look = looks.of(step.name, step.arguments)
        look[_GAIN] = len(looks.goals & after.facts)
        look[_PROMISE] = 100 * look[_GAIN] + look[UNMET,]
        look["cost",] = math.ceil(cost_of(task, [step]))
    return found


def _onward(task: Task, state: State) -> dict[Step, State]:
    """The steps that change something, with the states that they lead to."""
    afters = {step: successor(task, state, step) for step in applicable_steps(task, state)}
    return {step: after for step, after in afters.items() if after != state}


def _begins_best_plan(task: Task, step: Step) -> bool:
    best = needed_plan(task, optimal=True, patient=True)
    if step == best[0]:
        return True
    known = _first_steps(task)
    if step not in known:
        after = restart(task, successor(task, initial_state(task), step))
        rest = plan_of(after, optimal=True, like=task, patient=True)
        known[step] = rest is not None and cost_of(task, (step, *rest)) <= cost_of(task, best)
    return known[step]


@memoised
def _first_steps(task: Task) -> dict[Step, bool]:
    """Of each step that has been decided so far, whether a best plan begins with it."""
    return {}
