"""Where steps run and how time passes: on threads, or in a simulation."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from heapq import heappop, heappush
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Protocol

from soundplan.execution.graph import Time

_LONGEST_WAIT = 0.5  # seconds; on Windows, Ctrl-C gets through only between waits


class SimulatedClock:
    """Time that passes only in `sleep`. Steps that would overlap are called one after another."""

    def __init__(self) -> None:
        self.now: Time = 0

    def sleep(self, seconds: Time) -> None:
        if not seconds >= 0:
            raise ValueError(f"cannot sleep for {seconds} seconds")
        self.now += seconds


class WorkerPool(Protocol):
    """The workers of one run."""

    def now(self) -> Time: ...

    def start(self, number: int, job: Callable[[], None]) -> None: ...

    def wait(self, until: Time) -> list[int]:
        """The jobs that have ended. If none has, it may wait for one, but not past `until`."""


class ThreadWorkers:
    """A daemon thread for each job: Python joins the threads of a pool at exit, even hung ones."""

    def __init__(self, threaded: bool) -> None:
        self._threaded = threaded
        self._ended: SimpleQueue[int] = SimpleQueue()

    def now(self) -> Time:
        return time.monotonic()

    def start(self, number: int, job: Callable[[], None]) -> None:
        def work() -> None:
            job()
            self._ended.put(number)

        if self._threaded:
            Thread(target=copy_context().run, args=[work], daemon=True).start()
        else:
            work()

    def wait(self, until: Time) -> list[int]:
        ended = []
        with suppress(Empty):
            patience = min(max(until - self.now(), 0), _LONGEST_WAIT)
            ended.append(self._ended.get(timeout=float(patience)))
            while True:
                ended.append(self._ended.get_nowait())
        return ended


class SimulatedWorkers:
    """Calls a job at once to learn when it ends, then turns the clock back."""

    def __init__(self, clock: SimulatedClock) -> None:
        self._clock = clock
        self._ends: list[tuple[Time, int]] = []

    def now(self) -> Time:
        return self._clock.now

    def start(self, number: int, job: Callable[[], None]) -> None:
        began = self._clock.now
        job()
        heappush(self._ends, (self._clock.now, number))
        self._clock.now = began

    def wait(self, until: Time) -> list[int]:
        moment = min(self._ends[0][0], until)
        if moment == math.inf:
            raise ValueError("a step sleeps for ever, and has no time limit")
        self._clock.now = max(self._clock.now, moment)
        ended = []
        while self._ends and self._ends[0][0] <= self._clock.now:
            ended.append(heappop(self._ends)[1])
        return ended
