"""The built-in planner: ground, prune, search."""

from collections.abc import Iterator
from dataclasses import replace
from math import lcm

from soundplan.pddl.errors import LimitError
from soundplan.pddl.formulas import And, Forall, Formula, Imply, Not
from soundplan.pddl.task import Task
from soundplan.pddl.trees import conjuncts, substitute
from soundplan.planner.coverage import require_classical, step_costs
from soundplan.planner.greedy import greedy_search
from soundplan.planner.grounding import ground
from soundplan.planner.landmark_cut import landmark_cut
from soundplan.planner.pruning import consistent, relevant
from soundplan.planner.relaxation import Relaxation
from soundplan.planner.resources import GaveUp, Resources
from soundplan.planner.result import PlanResult
from soundplan.planner.schemas import is_constant
from soundplan.planner.space import PackedSpace, variables
from soundplan.search import Limits, Status, a_star
from soundplan.verifier.compiler.joins import required
from soundplan.verifier.machine import machine_of
from soundplan.wording import counted


def search(task: Task, optimal: bool, seconds: float | None, expansions: int | None) -> PlanResult:
    require_classical(task)
    try:
        return _search(
            _with_spelt_out_goal(task), optimal, Resources(seconds), Limits(expansions=expansions)
        )
    except (GaveUp, LimitError) as error:
        return PlanResult("gave-up", reason=str(error))
    except RecursionError:
        return PlanResult("gave-up", reason="rules and quantifiers build on each other too deeply")


def _with_spelt_out_goal(task: Task) -> Task:
    """The heuristics see only a goal's literals, so each `forall` in it becomes a conjunction."""
    if not any(isinstance(part, Forall) for part in conjuncts(task.problem.goal)):
        return task
    machine = machine_of(task)
    world = machine.start()

    def spelt_out(formula: Formula) -> Iterator[Formula]:
        for part in conjuncts(formula):
            match part:
                case Forall(variables, body) if required(part):
                    for binding in machine.bindings(variables, {}, world):
                        yield from spelt_out(substitute(body, binding))
                case Imply(premise, body) if is_constant(task.domain, premise):
                    yield from () if machine.holds(Not(premise), world) else spelt_out(body)
                case _:
                    yield part

    try:
        goal = And(tuple(spelt_out(task.problem.goal)))
    except LimitError:
        return task
    return replace(task, problem=replace(task.problem, goal=goal))


def _search(task: Task, optimal: bool, resources: Resources, limits: Limits) -> PlanResult:
    cost = step_costs(task) if optimal else None
    grounding = ground(task, resources)
    if grounding is None:
        return _unsolvable("the goal is out of reach even if no step deletes anything")
    grounding = consistent(grounding, resources)
    if grounding is None:
        return _unsolvable("the parts of the goal can never all hold at once")
    # Even a move that is of no use to the goal must not have a negative cost.
    prices = {move.step: cost(move.step) for move in grounding.moves} if cost else {}
    if grounding.exact and not variables(task):
        grounding = relevant(grounding)
    space, relaxation = PackedSpace(task, grounding, resources), Relaxation(grounding)
    if optimal:
        # Whole numbers are as exact as fractions, and far faster.
        scale = lcm(*{price.denominator for price in prices.values()})
        costs = [int(prices[move.step] * scale) for move in grounding.moves]
        found = a_star(
            space,
            lambda state: landmark_cut(relaxation, costs, state.facts, resources),
            cost=lambda state, move: costs[move],
            limits=limits,
        )
    else:
        found = greedy_search(space, relaxation, resources, limits)
    used = found.used.expansions
    if found.solved:
        plan = tuple(grounding.moves[move].step for move in found.path)
        return PlanResult("solved", plan, expansions=used)
    if found.status is Status.EXHAUSTED:
        return _unsolvable("no reachable state meets the goal", used)
    return PlanResult("gave-up", None, f"reached the limit of {counted(used, 'expansion')}", used)


def _unsolvable(reason: str, expansions: int = 0) -> PlanResult:
    return PlanResult("unsolvable", None, reason, expansions)
