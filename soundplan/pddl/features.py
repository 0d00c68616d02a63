"""Which parts of the language a task uses, for those that handle only some."""

from dataclasses import replace

from soundplan.pddl.formulas import TRUE, And, Continuous, Preference, Update
from soundplan.pddl.task import Task, memoised
from soundplan.pddl.trees import effect_leaves, quantified


def timed_parts(task: Task) -> str:
    """What makes a task temporal, in words for a refusal: "processes and events", say."""
    domain, literals = task.domain, [literal for _, literal in task.problem.timed_literals]
    effects = [leaf for action in domain.actions for leaf in effect_leaves(action.effect)]
    parts = {
        "durative actions": any(action.duration is not None for action in domain.actions),
        "continuous effects": Continuous in map(type, effects),
        "processes": domain.processes,
        "events": domain.events,
        "timed literals": any(not isinstance(literal, Update) for literal in literals),
        "timed initial fluents": Update in map(type, literals),
    }
    return " and ".join(name for name, present in parts.items() if present)


def has_hard_constraints(task: Task) -> bool:
    """Whether a plan can be invalid for breaking a trajectory constraint."""
    parts = quantified(And((task.domain.constraints, task.problem.constraints)))
    return not all(isinstance(part, Preference) for _, part in parts)


@memoised
def unconstrained(task: Task) -> Task:
    """For a search that steps from state to state, and leaves constraints to `validate`."""
    if not has_hard_constraints(task):
        return task
    domain = replace(task.domain, constraints=TRUE)
    return replace(task, domain=domain, problem=replace(task.problem, constraints=TRUE))
