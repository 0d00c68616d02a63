"""Running one trial. The same code runs in the driver, in a thread and on a Dask worker."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from soundplan.evaluation.marks import marked
from soundplan.evaluation.posing import posed
from soundplan.evaluation.trials import Account, Trial
from soundplan.modulo import Baseline, Budget, Round
from soundplan.modulo.meter import Exchange
from soundplan.modulo.models.protocol import Model, ModelError
from soundplan.modulo.solving import answer
from soundplan.pddl.plans import Plan, write_plan
from soundplan.prose import read_answer
from soundplan.questions.options import Options
from soundplan.questions.plan import Question
from soundplan.questions.replies import Message, Reply


@dataclass(frozen=True, slots=True)
class Job:
    trial: Trial
    model: Model
    options: Options
    budget: Budget

    @property
    def most_calls(self) -> int | None:
        calls = self.budget.calls
        return 1 if self.trial.setup.strategy == "once" and calls != 0 else calls


def run_job(job: Job, abandoned: Callable[[], bool] = lambda: False) -> Account:
    """Once it is `abandoned`, nobody will store the trial, so it pays for no further call."""
    setup, model = job.trial.setup, job.model
    if isinstance(model, Baseline):
        # Seeded by its trial, so that samples differ and their order does not matter.
        model = Baseline(model.name, int(job.trial.key, 16))

    def ask(messages: list[Message]) -> str | Reply:
        if abandoned():
            raise ModelError("the run was stopped")
        return model(messages)

    task, question = posed(
        setup.domain, setup.phrasing, job.trial.problem, setup.naming, job.options
    )
    result = answer(task, question, ask, job.budget, setup.strategy)
    return Account(
        result.outcome,
        re.sub(r"//\S*@", "//", result.reason),  # a library's error may quote the whole URL
        None if result.plan is None else write_plan(result.plan),
        tuple(_marked(round_, question, result.transcript) for round_ in result.rounds),
        result.used,
        result.transcript,
        question.renaming.to_json() if question.renaming else None,
        fatal=bool(result.error and result.error.fatal),
    )


def _marked(
    round_: Round[Plan], question: Question, transcript: Sequence[Exchange]
) -> dict[str, Any]:
    reply = transcript[round_.used.calls - 1].reply.text if round_.used.calls else ""
    return marked(
        round_.to_json(), round_.plan, partial(read_answer, question.task, reply, question.phrasing)
    )
