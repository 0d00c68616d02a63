"""When a question is not asked."""

from soundplan.pddl import InputError, Task
from soundplan.pddl.features import has_hard_constraints


class Unaskable(InputError):
    """The question cannot be decided within the limit, or makes no sense for the problem."""


def require_states(task: Task, facts: bool) -> None:
    """With `facts`, a state must be one that atoms of the task's own predicates describe."""
    if facts and task.domain.object_functions:
        raise Unaskable("it is about facts, and the task has functions whose values are objects")
    if task.temporal or has_hard_constraints(task):
        raise Unaskable("it needs the states of a task that has neither time nor constraints")
