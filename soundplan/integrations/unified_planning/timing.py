"""Rules that unified-planning has for timed plans, and that PDDL lacks."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from unified_planning.model import DurativeAction

from soundplan.integrations.unified_planning.plans import entries


class Collision(NamedTuple):
    """Two events that write one fluent at one time, which is `certain` unless under a condition."""

    reason: str
    certain: bool


def collisions(problem: Any, plan: Any) -> Iterator[Collision]:
    """Only increases and decreases may coincide there; in PDDL two adds or two deletes may too."""
    for time, events in _happenings(problem, plan).items():
        if len(events) < 2:
            continue
        writers = defaultdict[Any, list[tuple[int, Any]]](list)
        for number, (effects, binding) in enumerate(events):
            for effect in (one for e in effects for one in e.expand_effect(problem)):
                fluent = effect.fluent.substitute(binding)
                for other_number, other in writers[fluent]:
                    if other_number != number and (effect.is_assignment() or other.is_assignment()):
                        certain = not (effect.is_conditional() or other.is_conditional())
                        yield Collision(f"two events set {fluent} at time {time}", certain)
                writers[fluent].append((number, effect))


def broken_settings(problem: Any, plan: Any) -> Iterator[str]:
    """Breaches of epsilon and self_overlapping, which only some engines apply to a plan."""
    if problem.epsilon and (gap := plan.extract_epsilon(problem)) and gap < problem.epsilon:
        yield f"two events are {gap} apart, which is less than the problem's epsilon"
    ends: dict[Any, Any] = {}
    for start, instance, duration in () if problem.self_overlapping else entries(plan):
        key = instance.action.name, instance.actual_parameters
        if start < ends.get(key, start):
            yield f"{instance} overlaps itself at time {start}, and self_overlapping is not set"
        ends[key] = start + (duration or 0)


def _happenings(problem: Any, plan: Any) -> dict[Any, list[tuple[list[Any], dict[Any, Any]]]]:
    """By time, the effects of each event with the objects for their parameters."""
    found = defaultdict[Any, list[tuple[list[Any], dict[Any, Any]]]](list)
    for timing, effects in problem.timed_effects.items():
        found[timing.delay].append((effects, {}))
    for start, instance, duration in entries(plan):
        action = instance.action
        binding = dict(zip(action.parameters, instance.actual_parameters, strict=True))
        if not isinstance(action, DurativeAction):
            found[start].append((action.effects, binding))
        elif duration is not None:
            for timing, effects in action.effects.items():
                time = start if timing.is_from_start() else start + duration
                found[time].append((effects, binding))
    return found
