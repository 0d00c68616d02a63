"""A task's states and steps, for loops that visit very many."""

from soundplan.pddl.task import Task, memoised
from soundplan.semantics.transitions import compile_untimed
from soundplan.space.protocol import StateSpace


def state_space(task: Task, *, tallies: bool = True) -> StateSpace:
    """The space of `task`, which agrees with `applicable_steps`, `successor` and `is_goal`.

    A tally is a fluent such as total-cost, which is only added to and never read. Without
    `tallies` each stays at its first value, so that a state recurs whatever it cost to get there.
    """
    return _space(task, bool(tallies))


@memoised
def _space(task: Task, tallies: bool) -> StateSpace:
    # Imported here, so that validating a plan does not wait for it.
    from soundplan.space.choosing import space_for

    compile_untimed(task)
    return space_for(task, tallies)
