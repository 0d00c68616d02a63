"""Taking the needless steps out of a plan, by Nakhost and Müller's action elimination."""

from collections.abc import Sequence
from contextlib import suppress

from soundplan.pddl.errors import LimitError
from soundplan.pddl.features import has_hard_constraints
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.planner.builtin import quick_plan
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.operators import Operator
from soundplan.semantics.world import EffectError, World
from soundplan.verifier import validate

_WORK = 150_000  # steps that are tried in one pass, so that every machine gives the same plan
_PLANNER_WORK = 400_000
_LEAST_REACH = 8  # steps


def shortened(task: Task, plan: Sequence[Step]) -> tuple[Step, ...]:
    """A valid plan, less each step that can go along with the later ones that depend on it.

    A plan with times or under constraints is left as it is.
    """
    steps = tuple(plan)
    if task.temporal or has_hard_constraints(task) or any(s.time is not None for s in steps):
        return steps
    with suppress(LimitError):
        while len(fewer := _one_pass(task, steps)) < len(steps) and validate(task, fewer):
            steps = fewer
    return steps


def bettered(task: Task, plan: Sequence[Step]) -> tuple[Step, ...]:
    """A valid plan, or the greedy planner's if that is soon found and is shorter."""
    found = quick_plan(task, _PLANNER_WORK)
    if found is None or not validate(task, found):
        return tuple(plan)
    return min(tuple(plan), shortened(task, found), key=len)


def _one_pass(task: Task, plan: tuple[Step, ...]) -> tuple[Step, ...]:
    """In a very long plan, it looks only a little way on, for a state that the plan has too."""
    compiled = compile_task(task)
    steps = [(step, compiled.operators[step]) for step in plan]
    world, place = compiled.start(), 0
    reach = max(2 * _WORK // (len(plan) or 1), _LEAST_REACH)
    while place < len(steps):
        ahead, without = steps[place + 1 : place + reach], _copy(world)
        kept = [pair for pair in ahead if _take(pair[1], without)]
        if place + reach >= len(steps):
            is_needless = compiled.goal.allowed(without)
        else:
            with_all = _copy(world)
            for _, operator in steps[place : place + reach]:
                _take(operator, with_all)
            is_needless = (without.facts, without.values) == (with_all.facts, with_all.values)
        if is_needless:
            steps[place : place + reach] = kept
        else:
            _take(steps[place][1], world)
            place += 1
    return tuple(step for step, _ in steps)


def _copy(world: World) -> World:
    return World(world.freeze(), world.static)


def _take(operator: Operator, world: World) -> bool:
    if not operator.allowed(world):
        return False
    try:
        world.apply(operator.change(world))
    except EffectError:
        return False
    return True
