"""The next step of a run, where a constraint needs the steps that came before it."""

from dataclasses import replace

from soundplan.pddl import Step, Task
from soundplan.pddl.features import unconstrained
from soundplan.pddl.formulas import And, Forall, Modal
from soundplan.pddl.plans import Plan, untimed
from soundplan.pddl.trees import quantified
from soundplan.verifier import State, applicable_steps, validate

# No later step can mend these, and they do not depend on when a step is taken.
_BROKEN_BY_A_STEP = ("always", "at-most-once", "sometime-before")


def steps_after(task: Task, before: Plan, now: State) -> list[Step]:
    """Those that can be taken in the state `now`, to which the steps `before` have led."""
    held, before = _with_step_constraints(task), untimed(before)
    possible = applicable_steps(unconstrained(task), now)
    return [step for step in possible if validate(held, (*before, step))]


def _with_step_constraints(task: Task) -> Task:
    """`task` with no goal, and only the hard constraints that one step can break for good."""
    parts = [
        Forall(variables, part) if variables else part
        for variables, part in quantified(And((task.domain.constraints, task.problem.constraints)))
        if isinstance(part, Modal) and part.operator in _BROKEN_BY_A_STEP
    ]
    free = unconstrained(task)
    problem = replace(free.problem, goal=And(()), metric=None, constraints=And((*parts,)))
    return replace(free, problem=problem)
