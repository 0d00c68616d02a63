"""Actions, processes and events of unified-planning as our schemas."""

from collections.abc import Iterator
from typing import Any

from unified_planning.model import (
    DurativeAction,
    EndTiming,
    Event,
    InstantaneousAction,
    Process,
    StartTiming,
)

from soundplan.integrations.unified_planning.formulas import Translator, inexact
from soundplan.pddl.formulas import DURATION, TOTAL_COST, And, Compare, Formula, Timed, Update
from soundplan.pddl.task import Action
from soundplan.verifier.time.timeline import DURING, END, START


def schema(action: Any, outer: Translator, cost: Any = None) -> Action:
    """`cost` is what a step adds to total-cost, read in the state before the step."""
    name = outer.names[action.name]
    scope, parameters = outer.bind(action.parameters)
    charge = [] if cost is None else [Update("increase", TOTAL_COST, scope.expression(cost))]
    # A subclass may add conditions that we would not see, as motion constraints are.
    if type(action) in (InstantaneousAction, Process, Event):
        effect = And((*map(scope.effect, action.effects), *charge))
        return Action(name, parameters, scope.conjunction(action.preconditions), effect)
    if type(action) is not DurativeAction:
        raise inexact(f"{action.name}, which is a {type(action).__name__}")
    conditions = [
        Timed(moment, scope.conjunction(nodes))
        for interval, nodes in action.conditions.items()
        for moment in _moments(interval)
    ]
    effects: list[Formula] = [
        Timed(_moment(timing), And(tuple(map(scope.effect, effects))))
        for timing, effects in action.effects.items()
    ]
    effects += [Timed(START, update) for update in charge]
    for interval, changes in action.continuous_effects.items():
        if DURING not in _moments(interval) or any(one.is_conditional() for one in changes):
            raise inexact(f"a continuous effect of {action.name} that is not for the whole of it")
        effects += map(scope.effect, changes)
    duration = _duration(action.duration, scope)
    return Action(name, parameters, And(tuple(conditions)), And(tuple(effects)), duration)


def _moment(timing: Any) -> str:
    if timing not in (StartTiming(), EndTiming()):
        raise inexact(f"the time point {timing}, which is neither end of its action")
    return START if timing == StartTiming() else END


def _moments(interval: Any) -> Iterator[str]:
    """PDDL's "over all" is open at both ends, so a closed end is a condition of its own."""
    lower, upper = _moment(interval.lower), _moment(interval.upper)
    if (lower, upper) == (START, END):
        yield from () if interval.is_left_open() else (START,)
        yield DURING
        yield from () if interval.is_right_open() else (END,)
    elif lower == upper and not (interval.is_left_open() or interval.is_right_open()):
        yield lower
    else:
        raise inexact(f"the interval {interval}")


def _duration(interval: Any, scope: Translator) -> Formula:
    lower = Compare(
        ">" if interval.is_left_open() else ">=", DURATION, scope.expression(interval.lower)
    )
    upper = Compare(
        "<" if interval.is_right_open() else "<=", DURATION, scope.expression(interval.upper)
    )
    if (lower.operator, upper.operator, lower.right) == (">=", "<=", upper.right):
        return Compare("=", DURATION, lower.right)
    return And((lower, upper))
