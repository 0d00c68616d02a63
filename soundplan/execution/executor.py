"""The executor: each step of a graph starts when its parents are done and a worker is free."""

import logging
import math
from collections import OrderedDict
from collections.abc import Callable, Collection
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from heapq import heappop, heappush
from typing import Any, Generic

from soundplan.execution.awaiting import Cancelled, StepLimit, awaited, within
from soundplan.execution.clocks import SimulatedClock, SimulatedWorkers, ThreadWorkers, WorkerPool
from soundplan.execution.graph import Graph, T, Time
from soundplan.execution.records import Execution, Interrupted, Record
from soundplan.models import bridge
from soundplan.pddl.errors import InputError

_WINDING_UP = 1  # seconds that a cancelled step gets before the run ends without it
_log = logging.getLogger(__name__)


def execute(
    graph: Graph[T],
    act: Callable[[T], object],
    *,
    workers: int = 4,
    timeout: Time | None = None,
    permit: Callable[[T], object] | None = None,
    clock: SimulatedClock | None = None,
    resume: Execution[T] | None = None,
    retry: Collection[int] = (),
) -> Execution[T]:
    """Call `act` once on each step, on at most `workers` threads. A step fails by raising.

    An async step is cancelled at `timeout`. A plain one cannot be, and keeps its worker.
    `permit` is asked on the calling thread just before each step, and must answer True.
    With `resume`, a step that ran then is not called again unless its number is in `retry`.
    Ctrl-C raises `Interrupted`, which holds the `Execution` so far.
    """
    check_limits(workers, timeout)
    # With nothing to overlap or to time, an `act` that is tied to its thread works too.
    threaded = workers > 1 or timeout is not None
    pool = SimulatedWorkers(clock) if clock else ThreadWorkers(threaded)
    run = _Executor(graph, act, permit, pool, workers, timeout, _kept(graph, resume, retry))
    try:
        run.finish()
        return run.report("every worker is held by a step that is past its time limit")
    except KeyboardInterrupt:
        raise Interrupted(run.report("the run was interrupted")) from None
    finally:
        for future in run.awaiting.copy().values():
            future.cancel()


def check_limits(workers: int, timeout: Time | None) -> None:
    if not isinstance(workers, int) or workers < 1:
        raise InputError(f"the number of workers must be 1 or more, not {workers}")
    if timeout is not None and not timeout > 0:
        raise InputError(f"the time limit of a step must be more than 0, not {timeout}")


def _kept(
    graph: Graph[T], resume: Execution[T] | None, retry: Collection[int]
) -> dict[int, Record[T]]:
    records = resume.records if resume is not None else ()
    if resume is not None and tuple(record.step for record in records) != graph.steps:
        raise InputError("the run to resume has other steps than this graph")
    if wrong := set(retry) - {record.number for record in records if record.status != "done"}:
        raise InputError(
            f"cannot retry step {min(wrong)}: the run to resume did not leave it undone"
        )
    return {
        record.number: record for record in records if record.ran and record.number not in retry
    }


class _Executor(Generic[T]):
    """A job writes its own record, so that Ctrl-C in this loop cannot lose a result."""

    def __init__(
        self,
        graph: Graph[T],
        act: Callable[[T], object],
        permit: Callable[[T], object] | None,
        pool: WorkerPool,
        workers: int,
        timeout: Time | None,
        kept: dict[int, Record[T]],
    ) -> None:
        self.graph, self.act, self.permit, self.pool = graph, act, permit, pool
        self.limit = math.inf if timeout is None else timeout
        self.began = pool.now()
        self.kept = kept
        self.records: dict[int, Record[T]] = {}  # their times are the pool's
        self.free = list(range(1, min(workers, len(graph.steps)) + 1))
        self.deadlines: OrderedDict[int, Time] = OrderedDict()  # of the steps still in time
        self.awaiting: dict[int, Future[Any]] = {}  # the async work of the steps that run
        self.ready: list[tuple[Time, int]] = []
        done = {number for number, record in kept.items() if record.status == "done"}
        self.waits = {n: len(set(graph.parents[n]) - done) for n in graph.numbers}
        for number in graph.numbers:
            self._offer(number)

    def finish(self) -> None:
        grace_ends = last_late = self.began
        while True:
            bridge.check()
            while self.ready and self.free:
                self._start(heappop(self.ready)[1])
            if self.deadlines:
                until = next(iter(self.deadlines.values()))
            elif self.ready and self.pool.now() < grace_ends:
                until = grace_ends  # late steps hold every worker, and get as long again
            elif self.awaiting and self.pool.now() < last_late + _WINDING_UP:
                until = last_late + _WINDING_UP
            else:
                return
            ended, now = self.pool.wait(until), self.pool.now()
            for number in ended:
                self._settle(self.records[number])
            while self.deadlines and (first := next(iter(self.deadlines.values()))) <= now:
                number = self.deadlines.popitem(last=False)[0]
                last_late, grace_ends = first, first + self.limit
                if self._in_time(self.records[number]):  # it ended just after the wait did
                    self.deadlines[number] = math.inf

    def report(self, unstarted: str) -> Execution[T]:
        now = self.pool.now()
        records = self.kept | {n: self._final(r, now) for n, r in self.records.copy().items()}
        causes = {n: n for n, record in records.items() if record.status != "done"}
        for number in self.graph.order:
            if number not in records:
                reason = unstarted
                if stopped := [causes[p] for p in self.graph.parents[number] if p in causes]:
                    causes[number] = cause = min(stopped)
                    reason = f"it waits for step {cause}, which is not done"
                records[number] = Record(number, self.graph.steps[number - 1], "skipped", reason)
        return Execution(tuple(records[n] for n in self.graph.numbers), now - self.began)

    def _offer(self, number: int) -> None:
        if not self.waits[number] and number not in self.kept:
            heappush(self.ready, (-self.graph.tails[number], number))

    def _start(self, number: int) -> None:
        step = self.graph.steps[number - 1]
        try:
            if self.permit and awaited(self.permit(step)) is not True:
                self.records[number] = Record(number, step, "refused", "it was not confirmed")
                return
        except Exception as error:
            self.records[number] = Record(number, step, "refused", _why(error), error=error)
            return
        bridge.check()
        worker, now = heappop(self.free), self.pool.now()
        self.records[number] = Record(number, step, "interrupted", "", worker, now)
        try:
            self.pool.start(number, partial(self._job, number, step, worker, now))
            self.deadlines[number] = now + self.limit
        except RuntimeError as error:  # the system has no more threads to give
            self.records[number] = Record(number, step, "refused", _why(error), error=error)
            heappush(self.free, worker)
        if isinstance(self.records[number].error, KeyboardInterrupt):
            raise KeyboardInterrupt

    def _job(self, number: int, step: T, worker: int, start: Time) -> None:
        is_real = isinstance(self.pool, ThreadWorkers)
        ends = float(start + self.limit) if is_real else math.inf
        try:
            with within(StepLimit(ends, partial(self.awaiting.__setitem__, number))):
                value = awaited(self.act(step))
            record = Record(number, step, "done", "", worker, start, self.pool.now(), value)
        except BaseException as error:  # even sys.exit() in a step is only that step's failure
            end = self.pool.now()
            record = Record(number, step, "failed", _why(error), worker, start, end, None, error)
        self.records[number] = record
        _log.info("step %d: %s", number, record)

    def _settle(self, record: Record[T]) -> None:
        assert record.worker is not None, "it ran"
        heappush(self.free, record.worker)
        self.deadlines.pop(record.number, None)
        self.awaiting.pop(record.number, None)
        if isinstance(record.error, KeyboardInterrupt):
            raise KeyboardInterrupt
        if record.status == "done" and self._in_time(record):
            for child in self.graph.children[record.number]:
                self.waits[child] -= 1
                self._offer(child)

    def _in_time(self, record: Record[T]) -> bool:
        start, end = record.start, record.end
        return start is not None and end is not None and end <= start + self.limit

    def _final(self, record: Record[T], now: Time) -> Record[T]:
        if record.start is None:
            return record
        start, end = record.start, record.end
        if end is None or end > now:  # a simulated step knows its end ahead of time
            record = replace(record, status="interrupted", end=None, value=None, error=None)
        if isinstance(record.error, KeyboardInterrupt):
            record = replace(record, status="interrupted", reason="Ctrl-C cut it short")
        elif isinstance(record.error, Cancelled):
            reason = f"it passed the time limit of {float(self.limit):g} s and was cancelled"
            record = replace(record, status="timed-out", reason=reason, error=None)
        elif not self._in_time(record) and now >= start + self.limit:
            fate = "is still running" if record.end is None else "returned later"
            reason = f"it passed the time limit of {float(self.limit):g} s and {fate}"
            record = replace(record, status="timed-out", reason=reason)
        elif record.end is None:
            record = replace(record, reason="it is still running")
        if not self.began:
            return record
        end = None if record.end is None else record.end - self.began
        return replace(record, start=start - self.began, end=end)


def _why(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
