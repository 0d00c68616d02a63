"""Problems, namings, models, strategies and samples, multiplied out into jobs."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product

from soundplan.evaluation.entrants import Entrant, Models, entrants_of
from soundplan.evaluation.jobs import Job, run_job
from soundplan.evaluation.posing import ExamplesOf, Paper, SuiteLike, set_papers
from soundplan.evaluation.trials import Setup, Trial, number, option_settings
from soundplan.modulo import Baseline, Budget
from soundplan.modulo.models.protocol import Model
from soundplan.modulo.solving import check_use
from soundplan.pddl import InputError, Task
from soundplan.planner.coverage import reason_of, require_classical, step_costs
from soundplan.questions.options import Options


@dataclass(frozen=True)
class Experiment:
    """Each paper with the setups that it is put to, and the model of each setup."""

    grid: tuple[tuple[Paper, tuple[tuple[Setup, Model], ...]], ...]
    samples: int
    options: Options
    budget: Budget

    @property
    def size(self) -> int:
        return self.samples * sum(len(paper.problems) * len(setups) for paper, setups in self.grid)

    def jobs(self, judged: Container[str] = ()) -> Iterator[Job]:
        """Problem by problem, so that a run cut short has the same problems in every cell."""
        for paper, setups in self.grid:
            for problem, (setup, model) in product(paper.problems, setups):
                for sample in range(1, self.samples + 1):
                    if (trial := Trial(setup, problem, sample)).key not in judged:
                        yield Job(trial, model, self.options, self.budget)


def design(
    suites: Iterable[SuiteLike],
    models: Models,
    namings: Iterable[str],
    strategies: Iterable[str],
    samples: int,
    options: Options,
    budget: Budget,
    examples_of: ExamplesOf | None = None,
) -> Experiment:
    """Raises `InputError` for whatever cannot work. No model is called."""
    namings, strategies = list(dict.fromkeys(namings)), list(dict.fromkeys(strategies))
    entrants = entrants_of(models)
    if not isinstance(samples, int) or samples < 1:
        raise InputError(f"the number of samples must be 1 or more, not {samples}")
    for entrant, strategy in product(entrants, strategies):
        check_use(entrant.model, strategy, options)
    check = partial(_check_task, entrants, strategies, options)
    papers = set_papers(suites, namings, options, examples_of, check)
    if not (papers and entrants and namings and strategies):
        raise InputError("an experiment needs a suite, a model, a naming and a strategy")
    limits = {f"budget {k}": number(v) for k, v in asdict(budget).items() if v is not None}
    shared = {**option_settings(options), **limits}

    def setups(paper: Paper) -> Iterator[tuple[Setup, Model]]:
        for naming, entrant, strategy in product(namings, entrants, strategies):
            names = paper.name, naming, entrant.name, strategy
            setup = Setup(*names, {**shared, **entrant.settings}, paper.domain, paper.phrasing)
            # With no call to spend, a trial runs as far as its first question, and stops.
            trial = Trial(setup, paper.problems[0], 1)
            run_job(Job(trial, entrant.model, options, replace(budget, calls=0)))
            yield setup, entrant.model

    return Experiment(tuple((p, tuple(setups(p))) for p in papers), samples, options, budget)


def _check_task(
    entrants: Sequence[Entrant], strategies: Sequence[str], options: Options, task: Task
) -> None:
    for model in (entrant.model for entrant in entrants):
        for strategy in strategies:
            check_use(model, strategy, options, task)
        if isinstance(model, Baseline):
            try:
                if task.temporal or model.name != "baseline:random":
                    require_classical(task)
                    step_costs(task)
            except InputError as error:
                reason = reason_of(error)
                message = f"{model.name} cannot take the problem {task.problem.name}: {reason}"
                raise InputError(message) from None
