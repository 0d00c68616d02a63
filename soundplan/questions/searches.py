"""The planner as the judge of questions.

Its limit counts work and not time, so every machine asks the same questions.
"""

import math
from collections.abc import Iterable
from dataclasses import replace

from soundplan.pddl import InputError, Step, Task
from soundplan.pddl.formulas import Fact, Formula
from soundplan.pddl.numbers import Number
from soundplan.pddl.task import memoised
from soundplan.pddl.trees import conjuncts
from soundplan.planner import PlanResult, find_plan
from soundplan.planner.coverage import reason_of, step_costs
from soundplan.planner.shortening import shortened
from soundplan.questions.askable import Unaskable
from soundplan.questions.given import Steps
from soundplan.space.choosing import small_grounding
from soundplan.space.grounding.ground import Grounding

# Expansions times ground steps, since a larger task makes each expansion dearer.
_WORK = {True: 500_000, False: 2_000_000}
_PATIENCE = 10  # times as much
_USUAL_GOALS = 6
_EFFORT = 2_000_000
_SETUP = 200  # expansions, which take about as long as grounding a task and preparing its search
_MOST_BYTES = 16 * 2**20  # of a grounding that is searched often, or for a cheapest plan
_TOO_LARGE = "the problem is too large for the search that decides it"


class Effort:
    """What the many searches that draw one question may use between them."""

    def __init__(self) -> None:
        self.left = _EFFORT

    @property
    def is_ample(self) -> bool:
        """Whether so little was used that a better question is worth looking for."""
        return self.left > _EFFORT * 7 // 8

    def spend(self, work: int) -> None:
        """Raises `Unaskable` if nothing was left."""
        if self.left <= 0:
            raise Unaskable("the searches that draw it reached their limit")
        self.left -= work


def plan_of(
    task: Task,
    *,
    optimal: bool = False,
    like: Task | None = None,
    patient: bool = False,
    effort: Effort | None = None,
) -> Steps | None:
    """None is a proof that there is no plan. A variant has the limit of the task it is `like`.

    Drawing gives up early, since a suite may have many problems that are too hard, and sooner
    still where many searches share an `effort`. Judging is `patient`, since a question that was
    drawn elsewhere cannot be passed over.
    """
    if (optimal or effort) and not patient:
        require_small(like or task)
    size = size_of(like or task)
    if optimal and not patient:  # its estimates grow dearer with the goal too
        size *= max(len(conjuncts(task.problem.goal)) // _USUAL_GOALS, 1)
    if effort:
        effort.spend(_SETUP * size)
    result = _search(task, optimal, _WORK[optimal] // (_PATIENCE if effort else 1) // size)
    if effort:
        effort.left -= (result.expansions or 0) * size
    if result.status == "gave-up" and patient:
        result = _search(task, optimal, _WORK[optimal] * _PATIENCE // size)
    if result.status == "gave-up":
        raise Unaskable(f"the search that decides it {result.reason}")
    return result.plan


def require_small(task: Task) -> Grounding:
    """Raises `Unaskable`, without grounding it all, if a task is too large for much searching."""
    return grounding_of(task, _MOST_BYTES)


def size_of(task: Task) -> int:
    return max(len(grounding_of(task, math.inf).moves), 25)


def needed_plan(task: Task, *, optimal: bool = False, patient: bool = False) -> Steps:
    """A plan of one step or more, for a question that makes no sense without one."""
    plan = plan_of(task, optimal=optimal, patient=patient)
    if not plan:
        raise Unaskable("the problem has no plan" if plan is None else "the goal holds already")
    return plan


def good_plan(task: Task) -> Steps | None:
    """A shortest plan or, where that search gives up, any plan less its needless steps."""
    try:
        return plan_of(task, optimal=True, patient=True)
    except Unaskable:
        plan = plan_of(task, patient=True)
        return plan and shortened(task, plan)


def cost_of(task: Task, steps: Iterable[Step]) -> Number:
    """Under the problem's metric, or else the number of steps."""
    return sum(map(step_costs(task), steps))


def with_goal(task: Task, goal: Formula) -> Task:
    return replace(task, problem=replace(task.problem, goal=goal, metric=None))


def may_hold(task: Task, fact: Fact) -> bool:
    """False if the basic fact is out of reach even when no step deletes anything."""
    return fact in grounding_of(task, math.inf).numbers or fact in task.problem.facts


@memoised
def _search(task: Task, optimal: bool, expansions: int) -> PlanResult:
    try:
        return find_plan(task, optimal=optimal, seconds=None, expansions=expansions)
    except InputError as error:
        raise Unaskable(reason_of(error)) from None


@memoised
def grounding_of(task: Task, room: float) -> Grounding:
    """Raises `Unaskable` if it takes more than `room` bytes, or than any grounding may."""

    def reserve(size: int) -> None:
        nonlocal room
        if (room := room - size) < 0:
            raise Unaskable(_TOO_LARGE)

    try:
        grounding = small_grounding(task, reserve)
    except Unaskable:
        raise
    except InputError as error:
        raise Unaskable(f"the search that decides it stopped: {error}") from None
    if grounding is None:
        raise Unaskable(_TOO_LARGE)
    return grounding
