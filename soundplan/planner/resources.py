"""What one call of the built-in planner may use, and how its searches share that."""

import math
from collections.abc import Generator
from dataclasses import dataclass
from time import monotonic
from typing import Generic, TypeVar

from soundplan.wording import counted

MEMORY = 512 * 2**20
_TURN = 2000  # work
_HEAD_START = 20_000  # work, in which most small tasks are solved

L = TypeVar("L")
Search = Generator[tuple[int, int], None, list[L] | None]
"""Before each expansion it yields the work done and the bytes kept since the last one.

It returns a path to the goal, or None if it has proved that there is none. Work is a count, so it
is the same on every machine. Its unit is about what it takes to make one successor.

The planner has loops of its own because those of `soundplan.search` cannot pause, and their
bookkeeping makes a blind search about a third slower. Each loop keeps its own data with a node.
"""


class GaveUp(Exception):
    """The planner reached a limit, which the exception's text names."""


@dataclass
class _Runner(Generic[L]):
    search: Search[L]
    work: int = 0
    size: int = 0


class Resources:
    """Memory is estimated from what is kept, since the process may be shared with other threads."""

    def __init__(
        self, seconds: float | None = None, expansions: int | None = None, work: float = math.inf
    ) -> None:
        self._seconds = math.inf if seconds is None else seconds
        self._deadline = monotonic() + self._seconds
        self._most_expansions, self._most_work, self._room = expansions, work, MEMORY
        self.expansions = self.work = 0

    @property
    def seconds_left(self) -> float:
        return max(0, self._deadline - monotonic())

    def check_time(self) -> None:
        if monotonic() >= self._deadline:
            raise GaveUp(out_of_time(self._seconds))

    def check_work(self, work: int) -> None:
        if work > self._most_work:
            raise GaveUp("reached the limit on work")

    def reserve(self, size: int) -> None:
        self.check_time()
        self._room -= size
        if self._room < 0:
            raise GaveUp(f"reached the memory limit of {MEMORY // 2**20} MiB")

    def race(self, main: Search[L], *quick: Search[L]) -> list[L] | None:
        """The answer of the first search to have one, when each is given the same work.

        A `quick` search spends many cheap expansions. It is dropped if memory runs short, and
        stays out under a limit on expansions, which it would use up.
        """
        limit = math.inf if self._most_expansions is None else self._most_expansions
        runners = [_Runner(main)]
        runners += [_Runner(search, _HEAD_START) for search in quick if limit == math.inf]
        while True:
            runner = min(runners, key=lambda runner: runner.work)
            self.check_work(runner.work)
            done = kept = 0
            while done < _TURN:
                try:
                    work, size = next(runner.search)
                except StopIteration as end:
                    path: list[L] | None = end.value
                    return path
                if self.expansions + 1 > limit:
                    raise GaveUp(f"reached the limit of {counted(self.expansions, 'expansion')}")
                self.expansions += 1
                self.work += work
                done += work + 1
                kept += size
            runner.work += done
            runner.size += kept
            while kept > self._room and len(runners) > 1:
                self._room += runners.pop().size
            self.reserve(kept)


def out_of_time(seconds: float) -> str:
    return f"reached the time limit of {seconds:g} s"
