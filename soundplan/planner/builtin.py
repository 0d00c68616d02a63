"""The built-in planner: ground, prune, search."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from soundplan.pddl.errors import InputError, LimitError
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.planner.coverage import require_classical, step_costs
from soundplan.planner.explain.reasons import goal_obstacles, goals_never_met
from soundplan.planner.greedy import any_path
from soundplan.planner.ground_task import GroundTask
from soundplan.planner.lifted import lifted_path
from soundplan.planner.optimal import CheapestPath
from soundplan.planner.pruning import relevant
from soundplan.planner.resources import GaveUp, Resources
from soundplan.planner.result import PlanResult
from soundplan.space.choosing import small_grounding
from soundplan.space.grounding.ground import Grounding
from soundplan.space.pairs import Pairs


def search(
    task: Task, optimal: bool, seconds: float | None, expansions: int | None, explain: bool
) -> PlanResult:
    require_classical(task)
    resources = Resources(seconds, expansions)
    try:
        return _search(task, step_costs(task) if optimal else None, resources, explain)
    except (GaveUp, LimitError) as error:
        used = resources.expansions if resources.expansions == expansions else None
        return PlanResult("gave-up", None, str(error), used)
    except RecursionError:
        return PlanResult("gave-up", reason="rules and quantifiers build on each other too deeply")


def quick_plan(task: Task, work: int) -> tuple[Step, ...] | None:
    """Any plan that so much work finds, which is the same on every machine."""
    with suppress(InputError, GaveUp, LimitError, RecursionError):
        require_classical(task)
        return _search(task, None, Resources(work=work), explain=False).plan
    return None


def ground_plan(grounding: Grounding, resources: Resources) -> list[Step] | None:
    """Any plan for a task that is ground already, or None if it has none. May raise `GaveUp`."""
    ground = GroundTask(grounding, None)
    if ground.relaxation.plan(ground.costs, grounding.start) is None:
        return None
    path = any_path(ground, resources)
    return None if path is None else [ground.steps[move] for move in path]


def _search(
    task: Task, cost: Callable[[Step], Number] | None, resources: Resources, explain: bool
) -> PlanResult:
    """A cheapest plan by `cost`, or without it any plan."""
    grounding = small_grounding(task, resources.reserve)
    if grounding is None:
        return _result(lifted_path(task, cost, resources), resources)
    pairs = Pairs(grounding, resources.check_time)
    possible = pairs.possible()
    if cost:  # even a move that is of no use to the goal must not have a negative cost
        cost = {move.step: cost(move.step) for move in possible.moves}.__getitem__
    clash = pairs.clash(grounding.goal) if grounding.goal else []
    ground = GroundTask(relevant(possible), cost) if grounding.goal and not clash else None
    if not ground or ground.relaxation.plan(ground.costs, grounding.start) is None:
        proof = "the goal is out of reach"
        if len(clash) > 1:
            proof = "the parts of the goal can never all hold at once"
        lines = goal_obstacles(grounding, pairs, resources) if explain else []
        return PlanResult("unsolvable", None, "\n  ".join([proof, *lines]), 0)
    if cost:
        path = CheapestPath(ground, ground.space.start, resources).find()
    else:
        path = any_path(ground, resources)
    if path is None:
        return _result(None, resources, goals_never_met(task) if explain else [])
    return _result([ground.steps[move] for move in path], resources)


def _result(plan: list[Step] | None, resources: Resources, lines: Sequence[str] = ()) -> PlanResult:
    if plan is not None:
        return PlanResult("solved", tuple(plan), expansions=resources.expansions)
    reason = "\n  ".join(["no reachable state meets the goal", *lines])
    return PlanResult("unsolvable", None, reason, resources.expansions)
