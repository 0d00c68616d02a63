"""What the rest of an experiment would take, worked out with no call."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from soundplan.evaluation.experiment import Experiment
from soundplan.evaluation.jobs import Job, Method
from soundplan.models.endpoint import most_output_tokens
from soundplan.modulo import Reply
from soundplan.modulo.meter import Exchange, tokens_of

_REPLY_TOKENS = 1000  # of a model with no limit and no stored replies
_FEEDBACK_TOKENS = 100
_NO_HISTORY = ("once", "resample")  # the strategies whose prompts do not grow


@dataclass
class Forecast:
    """`dollars` is for one call in each trial, and `most_dollars` for all that its budget allows.

    Both are estimates, and leave out the `unpriced` models. `reply_tokens` has the length that
    was assumed for each other model's replies.
    """

    trials: int
    stored: int
    unasked: int
    most_calls: int = 0
    dollars: float = 0
    most_dollars: float = 0
    reply_tokens: dict[str, int] = field(default_factory=dict)
    unpriced: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        names = ["trials", "stored", "most_calls", *["unasked"] * bool(self.unasked)]
        if self.reply_tokens:
            names += ["dollars", "most_dollars", "reply_tokens", "unpriced"]
        return {name: getattr(self, name) for name in names}


def forecast_of(experiment: Experiment) -> Forecast:
    unasked = experiment.samples * sum(len(cell.unasked) for cell in experiment.cells)
    forecast = Forecast(experiment.size, experiment.size, unasked)
    by_cell: dict[str, list[Job]] = {}
    for job in experiment.jobs():
        by_cell.setdefault(job.trial.setup.key, []).append(job)
    for jobs in by_cell.values():
        name, method = jobs[0].trial.setup.model, jobs[0].method
        forecast.stored -= len(jobs)
        forecast.most_calls += len(jobs) * method.most_calls
        if method.free or name in forecast.unpriced:
            continue
        if not method.pricing.known:
            forecast.unpriced.append(name)
            continue
        usual = experiment.stored.reply_tokens.get(name)
        reply = forecast.reply_tokens[name] = _reply_tokens(jobs[0], usual)
        costs = _costs(method, _prompt_tokens(jobs), reply)
        forecast.dollars += len(jobs) * sum(costs[:1])
        forecast.most_dollars += len(jobs) * math.fsum(costs)
    return forecast


def _reply_tokens(job: Job, usual: int | None) -> int:
    limit = most_output_tokens(job.method.model)
    lengths = [length for length in (usual, limit) if isinstance(length, int)]
    return min(lengths, default=_REPLY_TOKENS)


def _prompt_tokens(jobs: Sequence[Job]) -> int:
    """The mean length of the first prompts."""
    calls = (Exchange(tuple(job.question.messages()), Reply("")) for job in jobs)
    return round(sum(map(tokens_of, calls)) / len(jobs))


def _costs(method: Method, prompt: int, reply: int) -> list[float]:
    """The dollars of each call of a trial that never succeeds."""
    growth = 0 if method.strategy in _NO_HISTORY else reply + _FEEDBACK_TOKENS
    costs: list[float] = []
    tokens = math.inf if method.budget.tokens is None else method.budget.tokens
    while len(costs) < method.most_calls and tokens > 0:
        read = prompt + len(costs) * growth
        costs.append(method.pricing.dollars([Reply("", read, reply)]) or 0)
        tokens -= read + reply
    return costs
