"""Sending trials out within a total budget, and storing each call and trial as it ends."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

from soundplan.evaluation.jobs import STOPPED, Job, NextCall
from soundplan.evaluation.pools import Pool
from soundplan.evaluation.store.writer import Writer
from soundplan.evaluation.totals import TotalBudget
from soundplan.evaluation.trials import OUTAGE, PaidCall, TrialResult
from soundplan.modulo import ModelError

_MOST_LOSSES = 3  # of one trial, which may be what kills its workers


@dataclass
class TrialCounts:
    """The trials of an experiment, as a run has found and left them, and what the run has spent."""

    planned: int
    reused: int = 0
    judged: int = 0
    unjudged: int = 0
    calls: int = 0
    dollars: float | None = 0  # None once the cost of any call is unknown
    outage: str = ""  # the latest
    next_call: float | None = None  # the most that one can cost for which the dollars are lacking

    @property
    def waiting(self) -> int:
        return self.planned - self.reused - self.judged - self.unjudged

    def add_call(self, dollars: float | None) -> None:
        self.calls += 1
        self.dollars = None if dollars is None or self.dollars is None else self.dollars + dollars

    def add_trial(self, result: TrialResult) -> None:
        if result.outcome != OUTAGE:
            self.judged += 1
            return
        self.unjudged += 1
        if result.reason != STOPPED:
            self.outage = result.reason


class Dispatcher:
    """Keeps a pool busy with jobs. Only the dispatcher writes their results to the store."""

    def __init__(
        self,
        jobs: Sequence[Job],
        pool: Pool,
        writer: Writer,
        total: TotalBudget,
        counts: TrialCounts,
    ) -> None:
        self._stack, self._pool, self._writer = list(reversed(jobs)), pool, writer
        self._total, self._counts = total, counts
        self._in_flight: dict[str, int] = {}  # the calls that each trial has made in this run
        self._losses: Counter[str] = Counter()
        self._shuffled = False
        self._failure: BaseException | None = None

    def run(self, on_progress: Callable[[TrialCounts], object]) -> None:
        """After a failure no call goes out, but those in flight are paid for, and are kept."""
        on_progress(self._counts)
        self._send()
        while self._in_flight:
            job, ending = self._pool.receive(self._keep_call)
            calls = self._in_flight.pop(job.trial.key)
            match ending:
                case TrialResult() if self._total.was_refused(job):
                    self._total.settle(job, calls)
                    self._stack.append(job)  # to go on from its stored calls
                case TrialResult(outcome=outcome):
                    # A call that failed may have been charged, so it counts.
                    self._total.settle(job, calls + (outcome == OUTAGE))
                    self._keep_trial(job, ending)
                case None:
                    self._total.settle(job, None)
                    self._send_again(job)
                case _:
                    self._failure = self._failure or ending
            on_progress(self._counts)
            self._send()
        self._counts.next_call = self._total.lacks
        if self._failure:
            raise self._failure

    def _send(self) -> None:
        while self._stack and len(self._in_flight) < self._pool.size and not self._failure:
            if self._writer.has_judged(self._stack[-1].trial):  # another run got there first
                self._stack.pop()
                self._counts.reused += 1
            elif self._total.reserve(self._stack[-1]):
                job = self._stack.pop()
                self._in_flight[job.trial.key] = 0
                paid, asks = self._writer.pending(job.trial), self._total.counts_dollars(job.method)
                self._pool.send(replace(job, paid=paid, asks_first=asks))
            else:
                return

    def _keep_call(self, job: Job, call: PaidCall | NextCall) -> bool:
        if isinstance(call, NextCall):
            return not self._failure and self._total.allow(job, call)
        self._in_flight[job.trial.key] += 1
        try:
            if not job.method.free:
                with self._writer.transaction():
                    self._writer.add_pending(job.trial, call)
            reply = call.exchange.reply
            self._counts.add_call(0 if job.method.free else job.method.pricing.dollars([reply]))
            self._total.spend(job, call.exchange)
        except Exception as error:  # it is the run's, and must not pass through a strategy
            self._failure = self._failure or error
        return not self._failure

    def _keep_trial(self, job: Job, result: TrialResult) -> None:
        with self._writer.transaction():
            stored = self._writer.add(job.trial, result)
        self._counts.add_trial(result)
        if result.fatal:
            self._failure = self._failure or ModelError(result.reason, fatal=True)
        if not stored and not self._shuffled:
            # Another run is taking the same trials in the same order, and each would pay for all.
            Random().shuffle(self._stack)
            self._shuffled = True

    def _send_again(self, job: Job) -> None:
        """A lost job's reservation stays spent, as nobody knows how much of it was used."""
        self._losses[job.trial.key] += 1
        if self._losses[job.trial.key] < _MOST_LOSSES:
            self._stack.append(job)
        else:
            self._keep_trial(job, TrialResult(OUTAGE, f"its worker died {_MOST_LOSSES} times"))
