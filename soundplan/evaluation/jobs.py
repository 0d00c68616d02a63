"""Running one trial, on from its stored calls. The same code runs in a thread or on a worker."""

import json
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from soundplan.evaluation.claims import CLAIMED, PROVED, has_no_plan
from soundplan.evaluation.trials import PaidCall, Trial, TrialResult, posed
from soundplan.models.prices import Pricing
from soundplan.models.protocol import Model, fields_for, paying_once
from soundplan.models.replies import Message
from soundplan.modulo import Baseline, Budget, Endpoint, Meter, ModelError, Reply
from soundplan.modulo.critics import PlanCritic
from soundplan.modulo.loop import CRITIC_ERROR
from soundplan.modulo.run import Strategy
from soundplan.modulo.solving import solve_question
from soundplan.questions import Question
from soundplan.questions.options import WORDING, Options
from soundplan.semantics.flaws import Flaw

STOPPED = "the run was stopped"
_TEMPLATE_TOKENS = 256  # for what a server's chat template adds to a prompt


class NextCall(NamedTuple):
    """A call that a trial asks leave to make."""

    most_input_tokens: int


Keep = Callable[[PaidCall | NextCall], bool]


@dataclass(frozen=True, slots=True)
class Method:
    """How the trials of a cell are run, and how their calls are charged."""

    model: Model
    strategy: str | Strategy
    options: Options
    budget: Budget
    pricing: Pricing
    critics: tuple[PlanCritic, ...] = ()

    @property
    def most_calls(self) -> int:
        """Of one trial. 0 where there is no limit, so that nothing is reserved."""
        calls = self.budget.calls
        return 1 if self.strategy == "once" and calls != 0 else calls or 0

    @property
    def free(self) -> bool:
        return isinstance(self.model, Baseline)


@dataclass(frozen=True, slots=True)
class Job:
    """A trial with all that a worker needs to run it. `paid` are the calls of earlier runs.

    With `asks_first`, each call needs leave, as it does under a total of dollars.
    """

    trial: Trial
    method: Method
    paid: tuple[PaidCall, ...] = ()
    asks_first: bool = False

    @property
    def question(self) -> Question:
        setup, options = self.trial.setup, self.method.options
        return posed(setup.domain, setup.phrasing, self.trial.problem, setup.naming, options)

    def claim_verdict(self) -> bool | Flaw:
        """Whether the planner proves a claim of no plan. False where the suite knows already."""
        problem = self.trial.problem
        is_known = problem.unsolvable or problem.best is not None
        is_open = self.method.options.question == "plan" and not is_known
        return is_open and has_no_plan(self.question.task)


def run_job(job: Job, keep: Keep = lambda call: True) -> TrialResult:
    """`keep` is given each new call as it returns, and says whether another may be made."""
    question, method, model = job.question, job.method, job.method.model
    if isinstance(model, Baseline):
        # Seeded by its trial, so that samples differ and their order does not matter.
        model = Baseline(
            model.name, int(job.trial.key, 16), engine=model.engine, seconds=model.seconds
        )
    meter = _ResumingMeter(model, job, keep)
    result = solve_question(
        question, model, method.budget, method.strategy, method.critics, meter=meter
    )
    claim = result.outcome == CLAIMED and job.claim_verdict()
    is_right = claim is True or (result.outcome == CLAIMED and job.trial.problem.unsolvable)
    limit = None if is_right else claim or result.undecided
    # Neither a critic that raised nor a limit of ours is the model's fault, so the trial waits.
    errors = (flaw for each in result.rounds for flaw in each.flaws if flaw.kind == CRITIC_ERROR)
    if not result.error and (error := next(errors, limit)):
        unjudged = replace(result, outcome="model-error", plan=None, reason=str(error))
        return TrialResult.of(unjudged, question, WORDING)
    judged = TrialResult.of(result, question, WORDING)
    return replace(judged, outcome=PROVED) if claim else judged


class _ResumingMeter(Meter):
    """Takes stored replies in turn, for as long as the strategy sends the very same messages.

    A stored call counts against the trial's budget as it did when it was made.
    """

    def __init__(self, model: Model, job: Job, keep: Keep) -> None:
        super().__init__(self._answer, job.method.budget)
        self._source, self._paid, self._keep = model, deque(job.paid), keep
        self._may_call, self._asks_first = True, job.asks_first

    def ask(self, messages: Iterable[Message], **fields: Any) -> Reply:
        sent, started = tuple(messages), time.monotonic()
        if self._paid and self._paid[0].exchange.messages != sent:
            self._paid.clear()
        reply = super().ask(sent, **fields)
        if self._paid:
            self.count_seconds(self._paid.popleft().seconds)
        else:
            seconds = time.monotonic() - started
            self._may_call = self._keep(
                PaidCall(len(self.transcript), self.transcript[-1], seconds)
            )
        return reply

    def _answer(self, messages: list[Message], **fields: Any) -> str | Reply:
        if self._paid:
            return self._paid[0].exchange.reply
        if self._may_call and self._asks_first:
            params = dict(self._source.params) if isinstance(self._source, Endpoint) else {}
            # No tokenizer makes more than one token of a byte.
            request = json.dumps([messages, fields, params], default=str)
            self._may_call = self._keep(NextCall(len(request) + _TEMPLATE_TOKENS))
        if not self._may_call:
            raise ModelError(STOPPED)
        with paying_once() if self._asks_first else nullcontext():
            return self._source(messages, **fields_for(self._source, fields))
