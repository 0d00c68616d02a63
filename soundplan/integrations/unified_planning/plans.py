"""A plan of unified-planning as our steps."""

from typing import Any

from unified_planning.model import DurativeAction
from unified_planning.plans import PlanKind

from soundplan.integrations.unified_planning.formulas import inexact
from soundplan.integrations.unified_planning.names import PddlNames
from soundplan.pddl.errors import InputError
from soundplan.pddl.numbers import exact
from soundplan.pddl.plans import Step

PLAN_KINDS = (PlanKind.SEQUENTIAL_PLAN, PlanKind.TIME_TRIGGERED_PLAN)


class ForeignStep(InputError):
    """A step whose action or objects belong to another problem, even if their names fit."""

    instance: Any


def to_plan(problem: Any, plan: Any) -> tuple[Step, ...]:
    """The steps, in the names of `to_task(problem)`; timed ones in order of their start.

    Raises `InputError` for a plan that has no exact counterpart.
    """
    names, steps = PddlNames(problem), []
    own = {action.name: action for action in problem.actions}
    timed = bool(problem.timed_effects or problem.processes or problem.events)
    timed |= any(isinstance(action, DurativeAction) for action in own.values())
    for number, (start, instance, duration) in enumerate(entries(plan), 1):
        action, nodes = instance.action, instance.actual_parameters
        if not all(node.is_object_exp() for node in nodes):
            raise inexact(f"{instance}, whose arguments are not all objects")
        known = action is own.get(action.name) or action == own.get(action.name)
        if not known or not all(node.object() in names for node in nodes):
            part = "one of its objects" if known else "its action"
            error = ForeignStep(f"step {number}, {instance}: {part} is not the problem's")
            error.instance = instance
            raise error
        if start is None and timed:
            raise inexact("a sequential plan for a temporal problem")
        if start is not None and start < 0:
            raise inexact(f"{instance} at a negative time")
        if not isinstance(action, DurativeAction):
            if duration:
                raise inexact(f"a duration for the instantaneous {instance}")
            duration = None
        elif duration == 0:  # there its two ends happen at once, and in PDDL one after the other
            raise inexact(f"the durative {instance} in no time")
        timing = [None if number is None else exact(number) for number in (start, duration)]
        steps.append(Step(names[action.name], tuple(names[n.object()] for n in nodes), *timing))
    return tuple(steps)


def entries(plan: Any) -> list[tuple[Any, Any, Any]]:
    """The start, action instance and duration of each step."""
    if plan.kind not in PLAN_KINDS:
        raise inexact(f"a {type(plan).__name__}; convert it to a sequential or time-triggered plan")
    if plan.kind is PlanKind.SEQUENTIAL_PLAN:
        return [(None, instance, None) for instance in plan.actions]
    return sorted(plan.timed_actions, key=lambda entry: entry[0])
