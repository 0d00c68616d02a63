"""Grounding a task if it is small enough. The limits are counts, the same on every machine."""

from collections.abc import Callable

from soundplan.pddl.task import Task, memoised
from soundplan.space.grounding.ground import Grounding
from soundplan.space.grounding.instances import ground

MOST_BINDINGS = 5_000_000
MOST_BYTES = 128 * 2**20


class _TooLarge(Exception):
    pass


def small_grounding(task: Task, reserve: Callable[[int], None] | None = None) -> Grounding | None:
    """The grounding of `task`, or None if it is past the limits.

    `reserve` is told of the bytes as they are taken, and may raise to stop it sooner.
    """
    if outcome := _outcome(task):
        grounding, size = outcome[0]
        if grounding and reserve:
            reserve(size)  # so that a limit is met whether or not the task was grounded before
        return grounding
    bindings = kept = 0

    def charge(tried: int, size: int) -> None:
        nonlocal bindings, kept
        bindings += tried
        kept += size
        if bindings > MOST_BINDINGS or kept > MOST_BYTES:
            raise _TooLarge
        if reserve:
            reserve(size)

    try:
        grounding = ground(task, charge)
        charge(0, len(grounding.moves) * grounding.atoms // 8)  # for the masks
    except (_TooLarge, RecursionError):
        grounding = None
    outcome.append((grounding, kept))
    return outcome[0][0]


@memoised
def _outcome(task: Task) -> list[tuple[Grounding | None, int]]:
    """The grounding and its bytes, once an attempt has ended that `reserve` did not stop."""
    return []
