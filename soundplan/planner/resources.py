"""The time and memory that one call of the built-in planner may use."""

import math
from time import monotonic

from soundplan.verifier.candidates import StaticIndexes
from soundplan.verifier.world import State, World

MEMORY = 512 * 2**20


class GaveUp(Exception):
    """The planner reached a limit, which the exception's text names."""


class Resources:
    """Memory is estimated from what is kept, since the process may be shared with other threads."""

    def __init__(self, seconds: float | None) -> None:
        self._seconds = math.inf if seconds is None else seconds
        self._deadline = monotonic() + self._seconds
        self._room = MEMORY

    def check_time(self) -> None:
        if monotonic() >= self._deadline:
            raise GaveUp(out_of_time(self._seconds))

    def reserve(self, size: int) -> None:
        self._room -= size
        if self._room < 0:
            raise GaveUp(f"reached the memory limit of {MEMORY // 2**20} MiB")


class TimedWorld(World):
    """A world in which even one long quantifier keeps to the time limit."""

    __slots__ = ("_resources",)

    def __init__(self, state: State, static: StaticIndexes, resources: Resources) -> None:
        super().__init__(state, static)
        self._resources = resources

    def spend(self, work: int) -> None:
        self._resources.check_time()
        super().spend(work)


def out_of_time(seconds: float) -> str:
    return f"reached the time limit of {seconds:g} s"
