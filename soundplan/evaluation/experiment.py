"""Suites, options, namings, models, strategies and samples, multiplied out into trials."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import groupby, product
from typing import Any

from soundplan.domains import Suite
from soundplan.evaluation.callables import Versions
from soundplan.evaluation.driver import Dispatcher, TrialCounts
from soundplan.evaluation.grid import grid_settings, option_grid
from soundplan.evaluation.jobs import Job, Method, run_job
from soundplan.evaluation.pools import open_pool
from soundplan.evaluation.report.summary import Report, read_report
from soundplan.evaluation.roster import (
    Critics,
    ModelEntry,
    Several,
    code_settings,
    code_versions,
    model_entries,
    named_critics,
    named_strategies,
)
from soundplan.evaluation.store.contents import StoreContents, contents_of
from soundplan.evaluation.store.file import writing
from soundplan.evaluation.store.writer import Writer
from soundplan.evaluation.suites import (
    Examples,
    SuiteLike,
    SuiteText,
    drawing,
    load_suites,
    read_suites,
)
from soundplan.evaluation.totals import TotalBudget
from soundplan.evaluation.trials import (
    ORIGINAL,
    Setup,
    SuiteProblem,
    Trial,
    endpoint_settings,
    number,
    posed,
)
from soundplan.models.endpoint import Endpoint, api_key
from soundplan.models.prices import Price, Pricing, checked_price
from soundplan.models.protocol import EVERY_MODEL, Model
from soundplan.modulo import Baseline, Budget
from soundplan.modulo.critics import PlanCritic
from soundplan.modulo.run import Strategy
from soundplan.modulo.solving import check_use
from soundplan.pddl import InputError, Task
from soundplan.pddl.source import PathLike
from soundplan.planner.coverage import reason_of, require_classical, step_costs
from soundplan.questions import Unaskable
from soundplan.questions.examples import ExampleLike
from soundplan.questions.options import Options
from soundplan.questions.posing import usual_strategy
from soundplan.wording import counted

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlannedCell:
    """`unasked` has the reason for each of the `problems`, by name, that gets no trial."""

    setup: Setup
    method: Method
    problems: Sequence[SuiteProblem]
    unasked: Mapping[str, str]


@dataclass(frozen=True)
class Experiment:
    """The cells to run, those of a suite together, and what their store held beforehand."""

    store: PathLike
    stored: StoreContents
    cells: Sequence[PlannedCell]
    samples: int
    total: TotalBudget
    code: Mapping[str, Versions]

    @property
    def size(self) -> int:
        return self.samples * sum(len(cell.problems) - len(cell.unasked) for cell in self.cells)

    def jobs(self) -> list[Job]:
        """Those that the store lacks. Any that met an outage go last, so as to block no other."""
        keyed = [(job.trial.key, job) for job in self._every_job()]
        keyed.sort(key=lambda pair: pair[0] in self.stored.unjudged)
        return [job for key, job in keyed if key not in self.stored.judged]

    def run(
        self,
        workers: int | None = None,
        scheduler: str | None = None,
        on_progress: Callable[[TrialCounts], object] = lambda counts: None,
        counts: TrialCounts | None = None,
    ) -> TrialCounts:
        """Run the trials that the store lacks. Raises `ModelError` for an outage that is fatal.

        `counts` are those of a longer run, of which this is a round.
        """
        jobs, counts = self.jobs(), counts or TrialCounts(self.size)
        unfinished = {job.trial.setup.key for job in jobs}
        for cell in self.cells:
            if cell.setup.key in unfinished and not counts.calls:
                self.total.check(cell.setup.model, cell.method)
            # A cluster's workers have their own keys.
            if isinstance(cell.method.model, Endpoint) and scheduler is None:
                api_key(cell.method.model)
        with open_pool(workers, scheduler, len(jobs)) as pool, writing(self.store) as database:
            writer = Writer(database, self._record())
            with writer.transaction():
                known = self.stored.code
                if any(not new.items() <= known.get(n, {}).items() for n, new in self.code.items()):
                    writer.record_run()  # even if it runs no trial, so that the next edit shows
                for cell in self.cells:
                    writer.enrol([cell.setup], cell.problems, self.samples, cell.unasked)
                    if price := cell.method.pricing.given:
                        writer.set_price(cell.setup, price)
            self._check_stored_claims(writer)
            counts.reused += self.size - len(jobs)
            Dispatcher(jobs, pool, writer, self.total, counts).run(on_progress)
            return counts

    def _check_stored_claims(self, writer: Writer) -> None:
        """Earlier releases failed a claim of no plan unless a manifest proved it."""
        for cell in self.cells:
            problems = {problem.key: problem for problem in cell.problems}
            for key, asked in writer.open_claims(cell.setup):
                job = asked in problems and Job(Trial(cell.setup, problems[asked], 1), cell.method)
                if job and (verdict := job.claim_verdict()):
                    with writer.transaction():
                        writer.settle_claim(key, proved=verdict is True)

    def _every_job(self) -> Iterator[Job]:
        """Problem by problem, so that a run cut short has the same problems in every cell."""
        for _, group in groupby(self.cells, key=lambda cell: cell.setup.suite):
            cells = list(group)
            places, samples = range(max(len(c.problems) for c in cells)), range(1, self.samples + 1)
            for place, cell, sample in product(places, cells, samples):
                for problem in cell.problems[place : place + 1]:
                    if problem.name not in cell.unasked:
                        yield Job(Trial(cell.setup, problem, sample), cell.method)

    def _record(self) -> dict[str, Any]:
        """The options of the run, with what no trial's identity tells."""
        models = {cell.setup.model: cell.method.model for cell in self.cells}
        endpoints = {name: m for name, m in models.items() if isinstance(m, Endpoint)}
        return {
            **grid_settings(cell.method.options for cell in self.cells),
            **({"code": self.code} if self.code else {}),
            "timeouts": {name: endpoint.timeout for name, endpoint in endpoints.items()},
            "endpoints": {n: endpoint_settings(e).get("endpoint") for n, e in endpoints.items()},
        }


def evaluate(
    suites: SuiteLike | Iterable[SuiteLike],
    models: Several[Model],
    *,
    store: PathLike,
    namings: str | Iterable[str] = ORIGINAL,
    strategies: Several[Strategy] | None = None,
    critics: Critics = (),
    samples: int = 1,
    budget: Budget = Budget(),  # noqa: B008 - it is frozen
    total_calls: int | None = None,
    total_tokens: int | None = None,
    total_dollars: float | None = None,
    price: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
    same_as: str | Mapping[str, str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    examples: Sequence[ExampleLike] | None = None,
    lenient: bool = False,
    **options: Any,
) -> Report:
    """Run the trials that `store` lacks, and report on all that it then holds.

    A model is a name, an `Endpoint` or any callable, and a strategy a name or a function; a mapping
    gives each the name to record. By default the strategy is backprompt, or once for a question
    that cannot be repaired. `critics` judge every trial, and their names and rules are part of its
    identity. `budget` is for one trial. `options` are those of `solve`, of which `question`,
    `form`, `shots`, `example_kind`, `feedback` and `seed` may be lists. `price` and `same_as` are
    one value, or a mapping from models' names. A fatal outage raises `ModelError`; any other, and a
    critic that raises, is counted in the `errors` of its cell.
    """
    experiment = design(
        [suites] if isinstance(suites, Suite | str | os.PathLike) else suites,
        models,
        store=store,
        namings=[namings] if isinstance(namings, str) else namings,
        strategies=strategies,
        samples=samples,
        grid=option_grid(**options),
        budget=budget,
        totals=(total_calls, total_tokens, total_dollars),
        prices={name: checked_price(amounts) for name, amounts in by_model(price).items()},
        same_as=by_model(same_as),
        examples=examples,
        lenient=lenient,
        critics=critics,
    )
    experiment.run(workers, scheduler)
    return read_report(store)


def design(
    suites: Iterable[SuiteLike],
    models: Several[Model],
    *,
    store: PathLike,
    namings: Iterable[str],
    strategies: Several[Strategy] | None,
    samples: int,
    grid: Sequence[Options],
    budget: Budget,
    totals: tuple[int | None, int | None, float | None],  # calls, tokens and dollars
    prices: Mapping[str, Price],
    same_as: Mapping[str, str],
    examples: Examples,
    lenient: bool,
    critics: Critics = (),
) -> Experiment:
    """Raises `InputError` for whatever cannot work. No model is called, and nothing is written."""
    total = TotalBudget(budget, *totals)
    if not isinstance(samples, int) or samples < 1:
        raise InputError(f"the number of samples must be 1 or more, not {samples}")
    stored, namings = contents_of(store), list(dict.fromkeys(namings))
    entries = model_entries(models, prices, same_as, stored)
    named = None if strategies is None else named_strategies(strategies)
    chosen = {
        options: named_strategies(usual_strategy(options)) if named is None else named
        for options in grid
    }
    critics = critics if isinstance(critics, Mapping) or callable(critics) else [*critics]
    rules = named_critics(critics)
    code = code_versions(entries, named or {}, critics, same_as, stored)
    panel = tuple(critic for _, critic in rules)
    checks = {
        options: partial(_check, entries, chosen[options], panel, options) for options in grid
    }
    for check in checks.values():
        check(None)
    suites = load_suites(suites, lenient)
    if not (suites and entries and namings and named != {}):
        raise InputError("an experiment needs a suite, a model, a naming and a strategy")
    limits: dict[str, Any] = {
        f"budget {k}": number(v) for k, v in asdict(budget).items() if v is not None
    }
    if rules:
        limits["critics"] = [rule for rule, _ in rules]

    def methods(suite: SuiteText, options: Options) -> Iterator[tuple[Setup, Method]]:
        for naming, entry, (name, strategy) in product(namings, entries, chosen[options].items()):
            settings = {**suite.settings(naming, options), **limits, **entry.settings}
            settings |= code_settings(code, entry.name, name)
            names = suite.name, naming, entry.name, name
            setup = Setup(*names, settings, suite.domain, suite.phrasing)
            pricing = Pricing.of(entry.name, settings, entry.price or stored.prices.get(setup.key))
            yield setup, Method(entry.model, strategy, options, budget, pricing, panel)

    texts = [
        read_suites(suites, namings, options, examples, checks[options], shown=stored.example_plans)
        for options in grid
    ]
    cells = [
        cell
        for versions in zip(*texts, strict=True)
        for suite, options in zip(versions, grid, strict=True)
        for cell in _planned(suite, list(methods(suite, options)), stored)
    ]
    _warn_of_unasked(cells)
    return Experiment(store, stored, cells, samples, total, code)


def by_model(given: Any) -> Mapping[str, Any]:
    return given if isinstance(given, Mapping) else {} if given is None else {EVERY_MODEL: given}


def _planned(
    suite: SuiteText, methods: Sequence[tuple[Setup, Method]], stored: StoreContents
) -> Iterator[PlannedCell]:
    """The cells of one suite under one set of options, each tried as far as its first call."""
    options, unasked = methods[0][1].options, {}
    always_asked = options.question == "plan" and options.example_kind == "other"
    for problem in () if always_asked else drawing(suite.problems, suite.name, options):
        # Deciding a question takes a search, which a problem that has been asked can do without.
        if not any(Trial(setup, problem, 1).key in stored.judged for setup, _ in methods):
            try:
                posed(suite.domain, suite.phrasing, problem, ORIGINAL, options)
            except Unaskable as reason:
                unasked[problem.name] = str(reason)
    first = next((problem for problem in suite.problems if problem.name not in unasked), None)
    for setup, method in methods:
        if first and isinstance(method.strategy, str):  # a user's function may do anything
            no_calls = replace(method, budget=replace(method.budget, calls=0))
            run_job(Job(Trial(setup, first, 1), no_calls))
        yield PlannedCell(setup, method, suite.problems, unasked)


def _warn_of_unasked(cells: Iterable[PlannedCell]) -> None:
    names: dict[tuple[str, str, str], dict[str, None]] = {}
    for cell in cells:
        for name, reason in cell.unasked.items():
            group = cell.method.options.question, cell.setup.suite, reason
            names.setdefault(group, {})[name] = None
    for (kind, suite, reason), problems in names.items():
        some = ", ".join([*problems][:3] + ["..."] * (len(problems) > 3))
        place = f"{counted(len(problems), 'problem')} of {suite} ({some})"
        _log.warning("the question %s is not asked about %s: %s", kind, place, reason)


def _check(
    entries: Sequence[ModelEntry],
    strategies: Mapping[str, str | Strategy],
    critics: Sequence[PlanCritic],
    options: Options,
    task: Task | None,
) -> None:
    for entry, strategy in product(entries, strategies.values()):
        check_use(entry.model, strategy, options, task, critics)
    for model in (entry.model for entry in entries):
        if task and isinstance(model, Baseline) and not model.engine:
            try:
                if task.temporal or model.name not in ("baseline:random", "baseline:shortcut"):
                    require_classical(task)
                    step_costs(task)
            except InputError as error:
                reason = reason_of(error)
                message = f"{model.name} cannot take the problem {task.problem.name}: {reason}"
                raise InputError(message) from None
