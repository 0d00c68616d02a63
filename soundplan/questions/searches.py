"""The planner as the judge of questions.

Its limit counts work and not time, so every machine asks the same questions.
"""

from collections.abc import Iterable
from dataclasses import replace

from soundplan.pddl import InputError, Step, Task
from soundplan.pddl.formulas import Fact, Formula
from soundplan.pddl.numbers import Number
from soundplan.pddl.task import memoised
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


def plan_of(
    task: Task, *, optimal: bool = False, like: Task | None = None, patient: bool = False
) -> Steps | None:
    """None is a proof that there is no plan. A variant has the limit of the task it is `like`.

    Drawing gives up early, since a suite may have many problems that are too hard. Judging is
    `patient`, since a question that was drawn elsewhere cannot be passed over.
    """
    size = max(len(_grounding(like or task).moves), 25)
    result = _search(task, optimal, _WORK[optimal] // size)
    if result.status == "gave-up" and patient:
        result = _search(task, optimal, _WORK[optimal] * _PATIENCE // size)
    if result.status == "gave-up":
        raise Unaskable(f"the search that decides it {result.reason}")
    return result.plan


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
    return fact in _grounding(task).numbers or fact in task.problem.facts


@memoised
def _search(task: Task, optimal: bool, expansions: int) -> PlanResult:
    try:
        return find_plan(task, optimal=optimal, seconds=None, expansions=expansions)
    except InputError as error:
        raise Unaskable(reason_of(error)) from None


@memoised
def _grounding(task: Task) -> Grounding:
    try:
        grounding = small_grounding(task)
    except InputError as error:
        raise Unaskable(f"the search that decides it stopped: {error}") from None
    if grounding is None:
        raise Unaskable("the problem is too large for the search that decides it")
    return grounding
