"""The built-in planner: ground, prune, search."""

from collections.abc import Callable

from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.planner.coverage import require_classical, step_costs
from soundplan.planner.greedy import any_path, relaxed_plan
from soundplan.planner.ground_task import GroundTask
from soundplan.planner.lifted import lifted_path
from soundplan.planner.optimal import CheapestPath
from soundplan.planner.pruning import Pairs, relevant
from soundplan.planner.resources import GaveUp, Resources
from soundplan.planner.result import PlanResult
from soundplan.verifier.space.choosing import small_grounding

_OUT_OF_REACH = "the goal is out of reach even if no step deletes anything"


class _Unsolvable(Exception):
    """It was proved without a search, for the reason that the exception's text gives."""


def search(task: Task, optimal: bool, seconds: float | None, expansions: int | None) -> PlanResult:
    require_classical(task)
    resources = Resources(seconds, expansions)
    try:
        plan = _plan(task, step_costs(task) if optimal else None, resources)
    except _Unsolvable as proof:
        return PlanResult("unsolvable", None, str(proof), 0)
    except (GaveUp, LimitError) as error:
        used = resources.expansions if resources.expansions == expansions else None
        return PlanResult("gave-up", None, str(error), used)
    except RecursionError:
        return PlanResult("gave-up", reason="rules and quantifiers build on each other too deeply")
    if plan is None:
        reason = "no reachable state meets the goal"
        return PlanResult("unsolvable", None, reason, resources.expansions)
    return PlanResult("solved", tuple(plan), expansions=resources.expansions)


def _plan(
    task: Task, cost: Callable[[Step], Number] | None, resources: Resources
) -> list[Step] | None:
    """A cheapest plan by `cost`, or without it any plan."""
    grounding = small_grounding(task, resources.reserve)
    if grounding is None:
        return lifted_path(task, cost, resources)
    if grounding.goal is None:
        raise _Unsolvable(_OUT_OF_REACH)
    pairs = Pairs(grounding, resources)
    if pairs.clash(grounding.goal):
        raise _Unsolvable("the parts of the goal can never all hold at once")
    grounding = pairs.possible()
    if cost:  # even a move that is of no use to the goal must not have a negative cost
        cost = {move.step: cost(move.step) for move in grounding.moves}.__getitem__
    ground = GroundTask(relevant(grounding), cost)
    if relaxed_plan(ground.relaxation, ground.costs, grounding.start) is None:
        raise _Unsolvable(_OUT_OF_REACH)
    if cost:
        path = CheapestPath(ground, ground.space.start, resources).find()
    else:
        path = any_path(ground, resources)
    return None if path is None else [ground.steps[move] for move in path]
