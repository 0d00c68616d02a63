"""A task's states and steps, for loops that visit very many."""

from soundplan.pddl.task import Task
from soundplan.verifier.space.lifted import LiftedSpace
from soundplan.verifier.space.protocol import StateSpace


def state_space(task: Task, *, tallies: bool = True) -> StateSpace:
    """The space of `task`, which agrees with `applicable_steps`, `successor` and `is_goal`.

    A tally is a fluent such as total-cost, which is only added to and never read. Without
    `tallies` each stays at its first value, so that a state recurs whatever it cost to get there.
    """
    return LiftedSpace(task, tallies)
