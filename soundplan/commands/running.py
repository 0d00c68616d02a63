"""What `eval` and `horizon` share: their options, and running trials with a progress bar."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Protocol

import click

from soundplan.commands import asking, grid, pricing, report
from soundplan.commands.outputs import force_option, is_forced
from soundplan.commands.planners import engine_option
from soundplan.commands.terminal import ServiceFailure, say
from soundplan.evaluation.cluster import ClusterError
from soundplan.evaluation.driver import TrialCounts
from soundplan.models.protocol import EVERY_MODEL, Model
from soundplan.modulo import Endpoint, ModelError
from soundplan.modulo.baselines import PLANNER, Baseline, model_named
from soundplan.modulo.strategies import STRATEGIES
from soundplan.pddl.errors import InputError
from soundplan.pddl.files import Writer
from soundplan.wording import counted, printable, quote

_COUNT = click.IntRange(min=0)
_INPUTS = (".pddl", ".plan", ".json")  # of a suite or a folder of examples


run_options = asking.all_of(
    click.option(
        "--model",
        "names",
        multiple=True,
        required=True,
        metavar="NAME",
        help="A model at the endpoint, or an offline algorithm: baseline:subgoal, "
        "baseline:random, baseline:shortcut, baseline:optimal or baseline:planner. Repeat it for "
        "more.",
    ),
    engine_option,
    click.option(
        "--planner-seconds",
        type=click.FloatRange(min=0),
        metavar="X",
        help="The time that baseline:planner has for each problem. By default 60.",
    ),
    click.option(
        "--strategy",
        "strategies",
        multiple=True,
        type=click.Choice(list(STRATEGIES)),
        help="How the model is asked. Repeat it for more.",
    ),
    click.option(
        "--store",
        required=True,
        type=click.Path(path_type=Path),
        metavar="FILE",
        help="Keeps every trial. Those that it holds are not run again.",
    ),
    click.option(
        "--workers",
        type=click.IntRange(min=1),
        metavar="N",
        help="Trials in flight at once. By default one, or one for each thread of a cluster.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster."),
    click.option("--total-calls", type=_COUNT, metavar="N", help="Model calls for this whole run."),
    click.option(
        "--total-tokens",
        type=_COUNT,
        metavar="N",
        help="Start no trial once this run has used so many tokens.",
    ),
    click.option(
        "--total-dollars",
        type=click.FloatRange(min=0),
        metavar="X",
        help="The most that this run may spend. Give --max-tokens with it.",
    ),
    pricing.price_option,
    report.json_option,
    report.html_option,
    force_option,
    asking.budget_options,
    grid.grid_options,
    asking.model_options,
    click.option(
        "--model-url",
        "urls",
        multiple=True,
        metavar="NAME=URL",
        help="One model's own endpoint. It gets no key but that of --model-key-env.",
    ),
    click.option(
        "--same-as",
        multiple=True,
        metavar="[NAME=]URL",
        help="The model has moved: go on with the trials that the store has of it at this URL.",
    ),
    click.option(
        "--model-key-env",
        "keys",
        multiple=True,
        metavar="NAME=VARIABLE",
        help="The environment variable that holds one model's key.",
    ),
)


class Runnable(Protocol):
    def run(
        self,
        workers: int | None,
        scheduler: str | None,
        on_progress: Callable[[TrialCounts], object],
    ) -> TrialCounts: ...


def design_arguments(given: asking.Given, suites: Sequence[str] = ()) -> dict[str, Any]:
    """Refuses a place for the page that cannot be written, before anything is paid for."""
    budget, store, html = asking.budget_of(given), given["store"], given["html"]
    if html and html.resolve() == store.resolve():
        raise InputError.at(html, "this is the store; choose another place for the page")
    folders = [Path(folder) for folder in (*suites, given["examples"]) if folder]
    inputs = [path for f in folders for path in f.glob("*") if path.suffix.lower() in _INPUTS]
    Writer("report", inputs, is_forced()).check([html] if html else [])
    return {
        "models": _models(given),
        "strategies": given["strategies"] or None,
        "grid": grid.grid_of(given),
        "budget": budget,
        "totals": (given["total_calls"], given["total_tokens"], given["total_dollars"]),
        "prices": pricing.prices_by_name(given["prices"]),
        "same_as": _by_model(given["same_as"], [*given["names"], EVERY_MODEL], "--same-as"),
        **{name: given[name] for name in ("store", "namings", "examples")},
    }


def run_and_report(experiment: Runnable, given: asking.Given) -> None:
    counts, stop = _run(experiment, given["workers"], given["scheduler"])
    if not stop or counts.judged + counts.reused:
        report.show(given["store"], given["as_json"], given["html"])
    _conclude(counts, stop)


def _run(
    experiment: Runnable, workers: int | None, scheduler: str | None
) -> tuple[TrialCounts, str]:
    """The counts, and why the run had to stop, if it did."""
    with closing(_ProgressBar()) as bar:
        try:
            return experiment.run(workers, scheduler, bar.update), ""
        except (ModelError, ClusterError) as error:
            if bar.counts is None:
                raise ServiceFailure(printable(str(error))) from None
            return bar.counts, str(error)
        except KeyboardInterrupt:
            say("every reply so far is stored, and the same command resumes", err=True)
            raise


def _models(given: asking.Given) -> list[Model]:
    names = list(dict.fromkeys(given["names"]))
    urls = _by_model(given["urls"], names, "--model-url")
    keys = _by_model(given["keys"], names, "--model-key-env")
    planning = {"engine": given["engine"], "seconds": given["planner_seconds"]}
    if PLANNER not in names and {*planning.values()} != {None}:
        raise click.UsageError(f"--engine and --planner-seconds are for --model {PLANNER}")
    models = []
    for name in names:
        settings = asking.endpoint_arguments(given)
        if name in urls:
            settings |= {"base_url": urls[name], "key_env": None}
        if name in keys:
            settings["key_env"] = keys[name]
            if not (os.environ.get(keys[name]) or given["scheduler"] or given.get("dry_run")):
                # Not quoted: people put the key itself here by mistake.
                raise InputError(f"the key variable of {quote(name)} is not set")
        model = Baseline(name, **planning) if name == PLANNER else model_named(name, **settings)
        models.append(model)
        if not isinstance(model, Endpoint) and name in urls | keys:
            raise InputError(f"{name} is an offline algorithm, and takes no endpoint or key")
    return models


def _by_model(settings: Sequence[str], names: Sequence[str], option: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for setting in settings:
        fitting = (name for name in names if name == EVERY_MODEL or setting.startswith(f"{name}="))
        name = max(fitting, key=len, default=None)
        if name is None or name in found:
            message = "expected NAME=..., once at most for each NAME given with --model"
            raise click.BadParameter(message, param_hint=option)
        found[name] = setting.removeprefix(f"{name}=")
    return found


def money(dollars: float) -> str:
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.6f}".rstrip("0")


class _ProgressBar:
    """Drawn only on a terminal. It also tells of the first outage."""

    def __init__(self) -> None:
        self.counts: TrialCounts | None = None
        self._bar: Any = None
        self._warned = False

    def update(self, counts: TrialCounts) -> None:
        from tqdm import tqdm

        if self.counts is None:
            self._bar = tqdm(
                total=counts.planned, initial=counts.reused, unit="trial", disable=None
            )
        self.counts, self._bar.total = counts, counts.planned
        if counts.outage and not self._warned:
            self._warned = True
            with tqdm.external_write_mode():
                say(f"warning: a trial is left unjudged: {counts.outage}", err=True)
        self._bar.set_postfix_str(f"{_spent(counts)}, {counts.unjudged:,} unjudged", refresh=False)
        self._bar.update(counts.planned - counts.waiting - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _spent(counts: TrialCounts) -> str:
    return counted(counts.calls, "call") + (
        f" for {money(counts.dollars)}" if counts.dollars else ""
    )


def _conclude(counts: TrialCounts, stop: str) -> None:
    judged, unjudged = counted(counts.judged, "trial"), counted(counts.unjudged, "trial")
    say(f"{judged} judged with {_spent(counts)}; {counts.reused:,} already in the store", err=True)
    again = "run the same command again"
    if stop:
        left = f"{unjudged} unjudged and {counts.waiting:,} to run"
        raise ServiceFailure(printable(f"the run stopped with {left}; to go on, {again}: {stop}"))
    if counts.waiting:
        left = counted(counts.waiting, "trial")
        advice = f"{again}, with a total that covers at least one trial's own budget"
        if counts.next_call:
            advice = f"{again}, where the next call can cost up to {money(counts.next_call)}"
        say(f"the total budget leaves {left} to run; to go on, {advice}", err=True)
    if counts.unjudged:
        cause = f"an outage or a limit of ours left {unjudged} unjudged"
        message = f"{cause}; to make up for an outage, {again}: {counts.outage}"
        raise ServiceFailure(printable(message))
    click.get_current_context().exit(1 if counts.waiting else 0)
