"""An experiment from Python, in one call."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from soundplan.domains import Suite
from soundplan.evaluation.allowance import Allowance
from soundplan.evaluation.driver import drive
from soundplan.evaluation.entrants import Models
from soundplan.evaluation.experiment import design
from soundplan.evaluation.posing import ORIGINAL, SuiteLike
from soundplan.evaluation.report.summary import Report, read_report
from soundplan.modulo import Budget
from soundplan.pddl.source import PathLike
from soundplan.questions.examples import ExampleLike
from soundplan.questions.options import Options


def evaluate(
    suites: SuiteLike | Iterable[SuiteLike],
    models: Models,
    *,
    store: PathLike,
    namings: str | Iterable[str] = ORIGINAL,
    strategies: str | Iterable[str] = "backprompt",
    samples: int = 1,
    budget: Budget = Budget(),  # noqa: B008 - it is frozen
    total_calls: int | None = None,
    total_tokens: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    examples: Sequence[ExampleLike] | None = None,
    **options: Any,
) -> Report:
    """Run the trials that `store` lacks, and report on all that it then holds.

    A model is a name, an `Endpoint` or any callable; a mapping gives each the name to record.
    `budget` is for one trial, and `options` are those of `solve`. A fatal outage raises
    `ModelError`; any other is counted in the `errors` of its cell.
    """
    experiment = design(
        [suites] if isinstance(suites, Suite | str | os.PathLike) else suites,
        models,
        [namings] if isinstance(namings, str) else namings,
        [strategies] if isinstance(strategies, str) else strategies,
        samples,
        Options(**options),
        budget,
        None if examples is None else lambda suite: examples,
    )
    drive(experiment, store, Allowance(budget, total_calls, total_tokens), workers, scheduler)
    return read_report(store)
