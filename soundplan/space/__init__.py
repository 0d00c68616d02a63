"""A task's states and steps, for loops that visit very many."""

from typing import Any, Protocol

from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task, memoised
from soundplan.semantics.compiled import compile_untimed
from soundplan.semantics.world import State


class StateSpace(Protocol):
    """Nodes are opaque and hashable, and equal nodes are one state. It is also a `search.Space`."""

    initial: Any
    start: Any  # the same node, by the name that `soundplan.search` asks for

    def successors(self, node: Any, /) -> list[tuple[Step, Any]]:
        """Each step that can be taken, with the node that it leads to, in a fixed order."""

    def is_goal(self, node: Any, /) -> bool: ...

    def state(self, node: Any, /) -> State: ...


def state_space(task: Task, *, tallies: bool = True) -> StateSpace:
    """The space of `task`, which agrees with `applicable_steps`, `successor` and `is_goal`.

    Unlike them, it leaves out trajectory constraints.
    A tally is a fluent such as total-cost, which is only added to and never read. Without
    `tallies` each stays at its first value, so that a state recurs whatever it cost to get there.
    """
    return _space(task, bool(tallies))


@memoised
def _space(task: Task, tallies: bool) -> StateSpace:
    # Imported here, so that validating a plan does not wait for them.
    from soundplan.space.choosing import small_grounding
    from soundplan.space.lifted import LiftedSpace
    from soundplan.space.packed import PackedSpace

    compile_untimed(task)
    if grounding := small_grounding(task):
        return PackedSpace(grounding, [move.step for move in grounding.moves], tallies)
    return LiftedSpace(task, tallies)
