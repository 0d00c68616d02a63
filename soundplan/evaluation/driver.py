"""Sending trials out within a total budget, and storing each as it ends."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from soundplan.evaluation.pools import Pool
from soundplan.evaluation.store.writer import Writer
from soundplan.evaluation.trials import OUTAGE, Job, TrialResult
from soundplan.modulo import Budget, ModelError
from soundplan.modulo.meter import tokens_of
from soundplan.pddl.errors import InputError

_MOST_LOSSES = 3  # of one trial, which may be what kills its workers


@dataclass
class TrialCounts:
    """The trials of an experiment, as a run has found and left them."""

    planned: int
    reused: int = 0
    judged: int = 0
    unjudged: int = 0
    calls: int = 0
    outage: str = ""  # the latest

    @property
    def waiting(self) -> int:
        return self.planned - self.reused - self.judged - self.unjudged

    def add(self, result: TrialResult) -> None:
        self.calls += result.used.calls
        if result.outcome == OUTAGE:
            self.unjudged += 1
            self.outage = result.reason
        else:
            self.judged += 1


class TotalBudget:
    """The budget of a run. Calls are a hard ceiling; tokens are checked before each trial."""

    def __init__(self, budget: Budget, calls: int | None = None, tokens: int | None = None) -> None:
        Budget(calls=calls, tokens=tokens)
        if calls is not None and budget.calls is None:
            raise InputError("a total budget of calls needs a budget of calls for each trial")
        self._calls = math.inf if calls is None else calls
        self._tokens = math.inf if tokens is None else tokens

    def reserve(self, job: Job) -> bool:
        """A trial gets its whole budget or does not start: with less, it would be another trial."""
        tokens = job.budget.tokens or 0
        if job.most_calls > self._calls or max(tokens, 1) > self._tokens:
            return False
        self._calls -= job.most_calls
        self._tokens -= tokens
        return True

    def settle(self, job: Job, result: TrialResult) -> None:
        """Take back what the trial left. A call that failed may have been charged, so it counts."""
        self._calls += max(0, job.most_calls - result.used.calls - (result.outcome == OUTAGE))
        self._tokens += (job.budget.tokens or 0) - sum(map(tokens_of, result.transcript))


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
        self._in_flight = 0
        self._losses: Counter[str] = Counter()
        self._shuffled = False
        self._failure: BaseException | None = None

    def run(self, on_progress: Callable[[TrialCounts], object]) -> None:
        """After a failure nothing more goes out, but what is in flight is paid for, and is kept."""
        on_progress(self._counts)
        self._send()
        while self._in_flight:
            job, ending = self._pool.receive()
            self._in_flight -= 1
            match ending:
                case TrialResult():
                    self._total.settle(job, ending)
                    self._keep(job, ending)
                case None:
                    self._send_again(job)
                case _:
                    self._failure = self._failure or ending
            on_progress(self._counts)
            self._send()
        if self._failure:
            raise self._failure

    def _send(self) -> None:
        while self._stack and self._in_flight < self._pool.size and not self._failure:
            if self._writer.has_judged(self._stack[-1].trial):  # another run got there first
                self._stack.pop()
                self._counts.reused += 1
            elif self._total.reserve(self._stack[-1]):
                self._pool.send(self._stack.pop())
                self._in_flight += 1
            else:
                return

    def _keep(self, job: Job, result: TrialResult) -> None:
        with self._writer.transaction():
            stored = self._writer.add(job.trial, result)
        self._counts.add(result)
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
            self._keep(job, TrialResult(OUTAGE, f"its worker died {_MOST_LOSSES} times"))
