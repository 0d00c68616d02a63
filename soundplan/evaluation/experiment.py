"""Suites, namings, models, strategies and samples, multiplied out into trials."""

import os
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from soundplan.domains.catalogue import load_suite
from soundplan.domains.examples import examples_in, examples_of
from soundplan.domains.suite import Suite
from soundplan.evaluation.driver import Dispatcher, TotalBudget, TrialCounts
from soundplan.evaluation.pools import open_pool
from soundplan.evaluation.report.summary import Report, read_report
from soundplan.evaluation.store.file import is_store, reading, writing
from soundplan.evaluation.store.reader import judged_keys
from soundplan.evaluation.store.writer import Writer
from soundplan.evaluation.trials import (
    ORIGINAL,
    Job,
    Setup,
    SuiteProblem,
    Trial,
    endpoint_settings,
    number,
    option_settings,
    phrasing_text,
    posed,
    run_job,
)
from soundplan.modulo import Baseline, Budget
from soundplan.modulo.models import model_named
from soundplan.modulo.models.endpoint import Endpoint, api_key, url_of
from soundplan.modulo.models.protocol import Model
from soundplan.modulo.solving import check_use
from soundplan.mystery.schemes import SCHEMES
from soundplan.pddl import InputError, Task, write_plan, write_problem
from soundplan.pddl.source import PathLike
from soundplan.planner.coverage import reason_of, require_classical, step_costs
from soundplan.prose import phrasing_of
from soundplan.questions.examples import ExampleLike, choose_examples
from soundplan.questions.options import Options, one_of
from soundplan.wording import quote

NAMINGS = (ORIGINAL, *SCHEMES)

SuiteLike = Suite | PathLike
Models = str | Model | Iterable[str | Model] | Mapping[str, str | Model]
Examples = Sequence[ExampleLike] | Path | None
"""The pool of worked examples, or its folder. None is each suite's own problems."""


class SuiteText(NamedTuple):
    """A suite as text alone, so that it can be stored or sent to a worker."""

    name: str
    domain: str
    phrasing: str
    problems: tuple[SuiteProblem, ...]


@dataclass(frozen=True)
class Experiment:
    """The cells to run: each suite's problems with their setups, and the models by name."""

    grid: Sequence[tuple[Sequence[SuiteProblem], Sequence[Setup]]]
    models: Mapping[str, Model]
    samples: int
    options: Options
    budget: Budget

    @property
    def size(self) -> int:
        return self.samples * sum(len(problems) * len(setups) for problems, setups in self.grid)

    def jobs(self, judged: Container[str] = ()) -> Iterator[Job]:
        """Problem by problem, so that a run cut short has the same problems in every cell."""
        for problems, setups in self.grid:
            for problem, setup, sample in product(problems, setups, range(1, self.samples + 1)):
                if (trial := Trial(setup, problem, sample)).key not in judged:
                    yield Job(trial, self.models[setup.model], self.options, self.budget)

    def forecast(self, store: PathLike) -> dict[str, int]:
        """The trials, how many of them `store` has, and the most calls that the rest can make."""
        judged: set[str] = set()
        if is_store(store):
            with reading(store) as database:
                judged = judged_keys(database)
        limits = [job.most_calls for job in self.jobs(judged)]
        return {"trials": self.size, "stored": self.size - len(limits), "most_calls": sum(limits)}

    def run(
        self,
        store: PathLike,
        total: TotalBudget,
        workers: int | None = None,
        scheduler: str | None = None,
        on_progress: Callable[[TrialCounts], object] = lambda counts: None,
    ) -> TrialCounts:
        """Run the trials that `store` lacks. Raises `ModelError` for an outage that is fatal."""
        endpoints = {name: m for name, m in self.models.items() if isinstance(m, Endpoint)}
        if scheduler is None:  # a cluster's workers have their own keys
            for endpoint in endpoints.values():
                api_key(endpoint)
        timeouts = {name: endpoint.timeout for name, endpoint in endpoints.items()}
        with open_pool(workers, scheduler) as pool, writing(store) as database:
            writer = Writer(database, {**asdict(self.options), "timeouts": timeouts})
            with writer.transaction():
                for problems, setups in self.grid:
                    writer.enrol(setups, problems, self.samples)
            jobs = list(self.jobs(judged_keys(database)))
            counts = TrialCounts(self.size, reused=self.size - len(jobs))
            Dispatcher(jobs, pool, writer, total, counts).run(on_progress)
            return counts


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
    `budget` is for one trial, and `options`, such as `strict`, are those of `solve`. A fatal outage
    raises `ModelError`; any other is counted in the `errors` of its cell.
    """
    experiment = design(
        [suites] if isinstance(suites, Suite | str | os.PathLike) else suites,
        models,
        [namings] if isinstance(namings, str) else namings,
        [strategies] if isinstance(strategies, str) else strategies,
        samples,
        Options(**options),
        budget,
        examples,
    )
    experiment.run(store, TotalBudget(budget, total_calls, total_tokens), workers, scheduler)
    return read_report(store)


def design(
    suites: Iterable[SuiteLike],
    models: Models,
    namings: Iterable[str],
    strategies: Iterable[str],
    samples: int,
    options: Options,
    budget: Budget,
    examples: Examples = None,
) -> Experiment:
    """Raises `InputError` for whatever cannot work. No model is called."""
    namings, strategies = list(dict.fromkeys(namings)), list(dict.fromkeys(strategies))
    named = _by_name(models)
    if not isinstance(samples, int) or samples < 1:
        raise InputError(f"the number of samples must be 1 or more, not {samples}")
    check = partial(_check, named.values(), strategies, options)
    check(None)
    texts = read_suites(suites, namings, options, examples, check)
    if not (texts and named and namings and strategies):
        raise InputError("an experiment needs a suite, a model, a naming and a strategy")
    limits = {f"budget {k}": number(v) for k, v in asdict(budget).items() if v is not None}

    def setups(suite: SuiteText) -> Iterator[Setup]:
        for naming, (name, model), strategy in product(namings, named.items(), strategies):
            settings = {**option_settings(options), **limits, **_model_settings(name, model)}
            names = suite.name, naming, name, strategy
            setup = Setup(*names, settings, suite.domain, suite.phrasing)
            # With no call to spend, a trial runs as far as its first question, and stops.
            trial = Trial(setup, suite.problems[0], 1)
            run_job(Job(trial, model, options, replace(budget, calls=0)))
            yield setup

    grid = [(suite.problems, list(setups(suite))) for suite in texts]
    return Experiment(grid, named, samples, options, budget)


def read_suites(
    suites: Iterable[SuiteLike],
    namings: Sequence[str],
    options: Options,
    examples: Examples = None,
    check: Callable[[Task], object] = lambda task: None,
) -> list[SuiteText]:
    """Reads every problem, so that a faulty one is refused before anything is paid for."""
    for naming in namings:
        one_of("naming", naming, NAMINGS)
    found: dict[str, SuiteText] = {}
    for given in suites:
        suite = given if isinstance(given, Suite) else load_suite(given)
        text = _suite_text(suite, options, examples, check)
        if found.setdefault(text.name, text) != text:
            raise InputError(f"two different suites are named {quote(text.name)}; rename a folder")
        for naming in namings:
            posed(text.domain, text.phrasing, text.problems[0], naming, options)
    return list(found.values())


def _suite_text(
    suite: Suite, options: Options, examples: Examples, check: Callable[[Task], object]
) -> SuiteText:
    if not suite.problems:
        raise InputError(f"the suite {quote(suite.name)} has no problems")
    first = suite.task(next(iter(suite.problems)))
    if not options.shots:
        examples = ()
    elif examples is None:
        examples = examples_of(suite)
    elif isinstance(examples, Path):
        examples = examples_in(examples, first)
    problems = []
    for name, source in suite.problems.items():
        check(task := suite.task(name))
        chosen = choose_examples(task, examples, options.shots, options.seed)
        shown = tuple((write_problem(e.task.problem), write_plan(e.plan)) for e in chosen)
        known = suite.optimal.get(name), name in suite.unsolvable
        problems.append(SuiteProblem(name, source.text, shown, *known))
    phrasing = phrasing_text(phrasing_of(first))
    return SuiteText(suite.name, suite.domain.text, phrasing, tuple(problems))


def _by_name(models: Models) -> dict[str, Model]:
    given: list[tuple[str | None, str | Model]]
    if isinstance(models, Mapping):
        given = list(models.items())
    else:
        given = [
            (None, m) for m in ([models] if isinstance(models, str) or callable(models) else models)
        ]
    found: dict[str, Model] = {}
    for name, entry in given:
        model = model_named(entry) if isinstance(entry, str) else entry
        name = name or getattr(model, "name", None) or getattr(model, "__name__", None)
        if not isinstance(name, str) or name == "<lambda>":
            # The store knows a callable by its name alone, and would take two lambdas for one.
            raise InputError('this model has no name to record; pass models={"a name": model}')
        if name in found:
            raise InputError(f"the model {quote(name)} is given twice")
        if isinstance(model, Endpoint):
            # Settled here, so that a worker's environment cannot send a trial to another endpoint.
            model = replace(model, base_url=url_of(model))
        found[name] = model
    return found


def _model_settings(name: str, model: Model) -> dict[str, Any]:
    if not isinstance(model, Endpoint):
        return {}
    return endpoint_settings(model) | ({} if model.name == name else {"served_as": model.name})


def _check(
    models: Collection[Model], strategies: Sequence[str], options: Options, task: Task | None
) -> None:
    for model, strategy in product(models, strategies):
        check_use(model, strategy, options, task)
    for model in models:
        if task and isinstance(model, Baseline):
            try:
                if task.temporal or model.name != "baseline:random":
                    require_classical(task)
                    step_costs(task)
            except InputError as error:
                reason = reason_of(error)
                message = f"{model.name} cannot take the problem {task.problem.name}: {reason}"
                raise InputError(message) from None
