"""The budget of a whole run: calls, tokens and dollars."""

import math
from collections import defaultdict

from soundplan.evaluation.jobs import Job, Method
from soundplan.modulo import Budget, Reply
from soundplan.modulo.meter import Exchange, tokens_of
from soundplan.pddl.errors import InputError
from soundplan.wording import quote


class TotalBudget:
    """Calls are a hard ceiling. Tokens and dollars are checked before each trial.

    A trial gets its whole budget or does not start: with less, it would be another trial.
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
        # By model and strategy: what each trial in flight has cost, and the dearest that ended.
        self._in_flight: defaultdict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        self._dearest: dict[tuple[str, str], float] = {}

    def check(self, name: str, method: Method) -> None:
        """Refuse a model whose dollars could not be counted."""
        if self._counts_dollars(method) and not method.pricing.known:
            raise InputError(
                f"a total of dollars needs the price of {quote(name)}, which is not listed; "
                "give it with --price IN,OUT"
            )

    def reserve(self, job: Job) -> bool:
        method = job.method
        tokens = method.budget.tokens or 0
        if method.most_calls > self._calls or max(tokens, 1) > self._tokens:
            return False
        if self._counts_dollars(method):
            if self._dollars <= self._expected():
                return False
            self._in_flight[_kind(job)][job.trial.key] = 0
        self._calls -= method.most_calls
        self._tokens -= tokens
        return True

    def spend(self, job: Job, call: Exchange) -> None:
        """Count a call that has returned. Raises `InputError` if its dollars cannot be counted."""
        self._tokens -= tokens_of(call)
        if not self._counts_dollars(job.method):
            return
        pricing = job.method.pricing
        if (dollars := pricing.dollars([call.reply])) is None:
            if not call.reply.flaws:  # a refusal often comes with no counts
                raise InputError(
                    f"{quote(job.trial.setup.model)} does not report its tokens, so a total of "
                    "dollars cannot be kept; use a total of calls or of tokens"
                )
            dollars = pricing.dollars([Reply("", tokens_of(call), 0)]) or 0
        self._dollars -= dollars
        self._in_flight[_kind(job)][job.trial.key] += dollars

    def settle(self, job: Job, calls: int | None, judged: bool) -> None:
        """Take back what a trial left, having made so many `calls`, or an unknown number."""
        method, kind = job.method, _kind(job)
        self._tokens += method.budget.tokens or 0
        self._calls += 0 if calls is None else max(0, method.most_calls - calls)
        dollars = self._in_flight[kind].pop(job.trial.key, 0)
        if judged and not job.paid:
            self._dearest[kind] = max(dollars, self._dearest.get(kind, 0))

    def _counts_dollars(self, method: Method) -> bool:
        return self._dollars < math.inf and not method.free

    def _expected(self) -> float:
        """The dollars that trials in flight will yet take, if each is as dear as any of its kind.

        While that is unknown no other starts, or many workers could spend many times the total.
        """
        return sum(
            max(self._dearest.get(kind, math.inf) - spent, 0)
            for kind, trials in self._in_flight.items()
            for spent in trials.values()
        )


def _kind(job: Job) -> tuple[str, str]:
    return job.trial.setup.model, job.trial.setup.strategy
