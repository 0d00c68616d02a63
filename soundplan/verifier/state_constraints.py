"""The trajectory constraints that one state can be held to: `always` and `at end`."""

from typing import NamedTuple

from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import And, Forall, Formula, Modal
from soundplan.pddl.task import Task, memoised
from soundplan.pddl.trees import quantified
from soundplan.pddl.writer import write_formula
from soundplan.semantics.operators import Operator, Schema
from soundplan.wording import shorten


class StateConstraints(NamedTuple):
    """Each is None if the task has no such constraint."""

    always: Operator | None
    at_end: Operator | None  # with what must always hold


@memoised
def state_constraints(task: Task) -> StateConstraints:
    """Raises `InputError` if a hard constraint is about earlier states, or about time."""
    found: dict[str, list[Formula]] = {"always": [], "at end": []}
    for variables, part in quantified(And((task.domain.constraints, task.problem.constraints))):
        if not isinstance(part, Modal):  # a preference
            continue
        if part.operator not in found:
            raise InputError(
                f"the constraint {shorten(write_formula(part), 200)} needs the history of a run, "
                "which one state does not have; validate the whole plan instead"
            )
        body = part.parts[0]
        found[part.operator].append(Forall(variables, body) if variables else body)
    conditions = found["always"], found["always"] + found["at end"]
    tests = [Operator(Schema(task.domain, (), And((*c,)))) if c else None for c in conditions]
    return StateConstraints(*tests)
