"""Finding horizons: rounds of an experiment, in which each cell gets the lengths that it needs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from soundplan.domains.catalogue import builtin_suite
from soundplan.domains.examples import examples_of
from soundplan.domains.ladder import Ladder
from soundplan.evaluation.driver import TrialCounts
from soundplan.evaluation.experiment import PlannedCell, by_model, design
from soundplan.evaluation.fitting import Outcome
from soundplan.evaluation.grid import option_grid
from soundplan.evaluation.horizon.allocation import FIRST_LENGTH, next_lengths
from soundplan.evaluation.report.summary import Report, read_report
from soundplan.evaluation.roster import Critics, Several
from soundplan.evaluation.store.contents import contents_of
from soundplan.evaluation.store.file import is_store, reading
from soundplan.evaluation.store.reader import Member, read_groups
from soundplan.evaluation.suites import Examples, read_suites
from soundplan.evaluation.trials import ORIGINAL, OUTAGE
from soundplan.models.prices import checked_price
from soundplan.models.protocol import Model
from soundplan.modulo import Budget
from soundplan.modulo.run import Strategy
from soundplan.pddl import InputError
from soundplan.pddl.source import PathLike
from soundplan.questions.examples import ExampleLike
from soundplan.questions.options import Options

TRIALS = 150
LONGEST = 1000
PROBLEM_SEED = 1  # 0 would give the problems of the built-in suites, which are public


class HorizonSearch:
    """It keeps no state but the store. `arguments` are those of `design`, which checks them."""

    def __init__(
        self,
        domain: str,
        models: Several[Model],
        trials: int,
        longest: int,
        problem_seed: int,
        *,
        strategies: Several[Strategy] | None,
        grid: Sequence[Options],
        examples: Examples,
        **arguments: Any,
    ) -> None:
        if trials < 1 or longest < FIRST_LENGTH:
            raise InputError(f"a horizon needs a trial, and plans of {FIRST_LENGTH} steps or more")
        if any((options.question, options.example_kind) != ("plan", "other") for options in grid):
            raise InputError("a horizon is found with the question plan and other examples only")
        self._ladder = ladder = Ladder(domain, problem_seed, f"{domain}-horizon-{problem_seed}")
        self._trials, self._longest = trials, ladder.reach(longest)
        self._examples = examples_of(builtin_suite(domain)) if examples is None else examples
        first = [ladder.suite(ladder.pick([FIRST_LENGTH], ()))]
        arguments |= {"grid": grid, "strategies": "once" if strategies is None else strategies}
        self._experiment = design(
            first, models, examples=self._examples, samples=1, lenient=False, **arguments
        )

    def run(
        self,
        workers: int | None = None,
        scheduler: str | None = None,
        on_progress: Callable[[TrialCounts], object] = lambda counts: None,
    ) -> TrialCounts:
        """As `Experiment.run`. A cell stops early if a whole round of it is left unjudged."""
        cells, asked = self._experiment.cells, self._asked()
        unfinished = [[m.name for m in members if _is_open(m)] for members in asked]
        planned = [max(self._trials, len(members)) for members in asked]
        counts = TrialCounts(sum(planned), sum(map(len, asked)) - sum(map(len, unfinished)))

        def is_run(names: dict[int, list[str]]) -> bool:
            """Whether the total budget let every trial start and end."""
            stored, waiting = contents_of(self._experiment.store), counts.waiting
            chosen = [self._cell(cells[n], some) for n, some in names.items() if some]
            if chosen:
                experiment = replace(self._experiment, stored=stored, cells=chosen)
                experiment.run(workers, scheduler, on_progress, counts)
            return waiting - counts.waiting >= sum(map(len, names.values()))

        names, is_first = dict(enumerate(unfinished)), True
        on_progress(counts)
        while names and is_run(names):
            asked, last, names = self._asked(), names, {}
            for n, some in last.items():
                is_live = is_first or any(m.judged for m in asked[n] if m.name in some)
                if is_live and (more := self._next(asked[n])):
                    names[n] = more
                else:
                    counts.planned -= planned[n] - len(asked[n])
            is_first = False
        on_progress(counts)
        return counts

    def _next(self, members: Sequence[Member]) -> list[str]:
        """A reply that was cut off counts as failed here, since longer ones would be too."""
        outcomes = [Outcome(m.length or 1, m.passes(row)) for m in members for row in m.judged]
        lengths = next_lengths(outcomes, self._longest)[: max(self._trials - len(members), 0)]
        return self._ladder.pick(lengths, {member.name for member in members})

    def _cell(self, cell: PlannedCell, names: Iterable[str]) -> PlannedCell:
        suites, shown = [self._ladder.suite(names)], self._experiment.stored.example_plans
        (suite,) = read_suites(suites, (), cell.method.options, self._examples, shown=shown)
        return replace(cell, problems=suite.problems)

    def _asked(self) -> list[list[Member]]:
        """The problems that each cell has been given."""
        found = {}
        if is_store(store := self._experiment.store):
            with reading(store) as database:
                found = {group.setup: [*group.members.values()] for group in read_groups(database)}
        return [found.get(cell.setup.key, []) for cell in self._experiment.cells]


def _is_open(member: Member) -> bool:
    return all(row.outcome == OUTAGE for row in member.rows)


def find_horizon(
    domain: str,
    models: Several[Model],
    *,
    store: PathLike,
    trials: int = TRIALS,
    longest: int = LONGEST,
    problem_seed: int = PROBLEM_SEED,
    namings: str | Iterable[str] = ORIGINAL,
    strategies: Several[Strategy] | None = None,
    critics: Critics = (),
    budget: Budget = Budget(),  # noqa: B008 - it is frozen
    total_calls: int | None = None,
    total_tokens: int | None = None,
    total_dollars: float | None = None,
    price: Sequence[float] | Mapping[str, Sequence[float]] | None = None,
    same_as: str | Mapping[str, str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    examples: Sequence[ExampleLike] | None = None,
    **options: Any,
) -> Report:
    """Find each cell's `horizon` on fresh problems of a built-in domain, and report on `store`.

    A cell gets at most `trials` problems, with plans of up to about `longest` steps. The strategy
    is once by default. The other arguments are those of `evaluate`.
    """
    search = HorizonSearch(
        *(domain, models, trials, longest, problem_seed),
        store=store,
        namings=[namings] if isinstance(namings, str) else namings,
        strategies=strategies,
        grid=option_grid(**options),
        budget=budget,
        totals=(total_calls, total_tokens, total_dollars),
        prices={name: checked_price(amounts) for name, amounts in by_model(price).items()},
        same_as=by_model(same_as),
        examples=examples,
        critics=critics,
    )
    search.run(workers, scheduler)
    return read_report(store)
