"""The budget of a whole run: calls, tokens and dollars."""

import math

from soundplan.evaluation.jobs import Job, Method, NextCall
from soundplan.models.endpoint import most_output_tokens
from soundplan.modulo import Budget
from soundplan.modulo.meter import Exchange, tokens_of
from soundplan.pddl.errors import InputError
from soundplan.wording import quote


class TotalBudget:
    """Calls and dollars are hard ceilings. Tokens are checked before each trial.

    A trial gets its whole budget of calls and tokens or does not start: with less, it would be
    another trial. Dollars are set aside call by call, and a trial that lacks them waits.
    """

    def __init__(
        self,
        budget: Budget,
        calls: int | None = None,
        tokens: int | None = None,
        dollars: float | None = None,
    ) -> None:
        Budget(calls=calls, tokens=tokens)
        if calls is not None and budget.calls is None:
            raise InputError("a total budget of calls needs a budget of calls for each trial")
        if dollars is not None and not dollars >= 0:
            raise InputError(f"the budget of dollars must be 0 or more, not {dollars}")
        self._calls, self._tokens, self._dollars = (
            math.inf if limit is None else limit for limit in (calls, tokens, dollars)
        )
        # By a trial's key, the most that can be charged for its call that is out or was refused.
        self._out: dict[str, float] = {}
        self._refused: dict[str, float] = {}
        self._in_flight: dict[str, Job] = {}
        # By a setup's key, the latest such bound, and the most that a call has really cost.
        self._bounds: dict[str, float] = {}
        self._dearest: dict[str, float] = {}

    @property
    def lacks(self) -> float | None:
        """The most that a call can cost which is waiting for dollars, if one is."""
        return max(self._refused.values(), default=None)

    def counts_dollars(self, method: Method) -> bool:
        return self._dollars < math.inf and not method.free

    def check(self, name: str, method: Method) -> None:
        """Refuse a model whose calls have no bound on their price."""
        if not self.counts_dollars(method):
            return
        if not method.pricing.known:
            raise InputError(
                f"a total of dollars needs the price of {quote(name)}, which is not listed; "
                "give it with --price IN,OUT, or --price 0,0 if it is free"
            )
        if most_output_tokens(method.model) is not None or not method.pricing.most_dollars(0, 1):
            return
        if not 0 < _most_dollars(method, 0) <= self._dollars:
            raise InputError(
                f"one reply of {quote(name)} could cost more than the total of dollars; limit it "
                "with --max-tokens N, or in Python with the model's attribute max_tokens"
            )

    def reserve(self, job: Job) -> bool:
        method = job.method
        tokens = method.budget.tokens or 0
        if method.most_calls > self._calls or max(tokens, 1) > self._tokens:
            return False
        if self.counts_dollars(method):
            if not self._has_room(job):
                return False
            self._refused.pop(job.trial.key, None)
            self._in_flight[job.trial.key] = job
        self._calls -= method.most_calls
        self._tokens -= tokens
        return True

    def allow(self, job: Job, call: NextCall) -> bool:
        """Set aside the most that the call can cost, if that much is left."""
        key, setup = job.trial.key, job.trial.setup.key
        self._dollars -= self._out.pop(key, 0)  # a call that failed, from which a strategy went on
        most = self._bounds[setup] = _most_dollars(job.method, call.most_input_tokens)
        allowed = most <= self._dollars - math.fsum(self._out.values())
        (self._out if allowed else self._refused)[key] = most
        return allowed

    def was_refused(self, job: Job) -> bool:
        return job.trial.key in self._refused

    def spend(self, job: Job, call: Exchange) -> None:
        """Count a call that has returned. Raises `InputError` if it cost more than it could."""
        self._tokens -= tokens_of(call)
        if not self.counts_dollars(job.method):
            return
        most, reply = self._out.pop(job.trial.key), call.reply
        dollars = job.method.pricing.dollars([reply])
        spent, setup = most if dollars is None else dollars, job.trial.setup.key
        self._dollars -= spent
        self._dearest[setup] = max(spent, self._dearest.get(setup, 0))
        if dollars and dollars > most and not math.isclose(dollars, most):
            raise InputError(
                f"a call of {quote(job.trial.setup.model)} cost ${dollars:.4g}, for "
                f"{reply.input_tokens:,} tokens in and {reply.output_tokens:,} out, where its "
                f"prompt and --max-tokens allow ${most:.4g}, so a total of dollars cannot be kept; "
                "use --total-calls or --total-tokens"
            )

    def settle(self, job: Job, calls: int | None) -> None:
        """Take back what a trial left, having made so many `calls`, or an unknown number."""
        method = job.method
        self._tokens += method.budget.tokens or 0
        self._calls += 0 if calls is None else max(0, method.most_calls - calls)
        self._dollars -= self._out.pop(job.trial.key, 0)  # a call that failed may have been charged
        self._in_flight.pop(job.trial.key, None)

    def _has_room(self, job: Job) -> bool:
        """Trials run together only while all can be expected to end.

        Otherwise a run would finish the trials that pass at once, and leave many others half done.
        """
        if not self._in_flight:
            return self._refused.get(job.trial.key, 0) <= self._dollars
        return math.fsum(map(self._expected, (job, *self._in_flight.values()))) <= self._dollars

    def _expected(self, job: Job) -> float:
        """Room for one call at its bound, and for each other to be as dear as any so far."""
        method, setup = job.method, job.trial.setup.key
        most = self._bounds.get(setup) or _most_dollars(method, 0)
        return most + max(method.most_calls - 1, 0) * self._dearest.get(setup, most)


def _most_dollars(method: Method, input_tokens: int) -> float:
    output_tokens = most_output_tokens(method.model) or method.pricing.context_window or 0
    return method.pricing.most_dollars(input_tokens, output_tokens)
