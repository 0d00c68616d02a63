"""soundplan eval"""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from soundplan.commands import asking, grid, pricing, report
from soundplan.commands.inputs import is_lenient, lenient_option
from soundplan.commands.outputs import force_option, is_forced
from soundplan.commands.terminal import ServiceFailure, say, say_json
from soundplan.evaluation.cluster import ClusterError
from soundplan.evaluation.driver import TrialCounts
from soundplan.evaluation.experiment import Experiment, design
from soundplan.evaluation.forecast import Forecast, forecast_of
from soundplan.models.protocol import EVERY_MODEL, Model
from soundplan.modulo import Endpoint, ModelError
from soundplan.modulo.baselines import model_named
from soundplan.modulo.strategies import STRATEGIES
from soundplan.pddl.errors import InputError
from soundplan.pddl.files import Writer
from soundplan.wording import counted, printable, quote

_COUNT = click.IntRange(min=0)
_INPUTS = (".pddl", ".plan", ".json")  # of a suite or a folder of examples


@click.command("eval", cls=grid.GridCommand)
@asking.suite_options
@click.option(
    "--model",
    "names",
    multiple=True,
    required=True,
    metavar="NAME",
    help="A model at the endpoint, or an offline algorithm: baseline:subgoal, "
    "baseline:random or baseline:optimal. Repeat it for more.",
)
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    type=click.Choice(list(STRATEGIES)),
    help="By default backprompt, or once for a question that cannot be repaired. "
    "Repeat it for more.",
)
@click.option(
    "--store",
    required=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Keeps every trial. Those that it holds are not run again.",
)
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Trials in flight at once. By default one, or one for each thread of a cluster.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster.")
@click.option("--total-calls", type=_COUNT, metavar="N", help="Model calls for this whole run.")
@click.option(
    "--total-tokens",
    type=_COUNT,
    metavar="N",
    help="Start no trial once this run has used so many tokens.",
)
@click.option(
    "--total-dollars",
    type=click.FloatRange(min=0),
    metavar="X",
    help="The most that this run may spend. Give --max-tokens with it.",
)
@pricing.price_option
@click.option(
    "--dry-run", is_flag=True, help="Count the trials, estimate their cost, and run none."
)
@report.json_option
@report.html_option
@force_option
@asking.budget_options
@grid.grid_options
@lenient_option
@asking.model_options
@click.option(
    "--model-url",
    "urls",
    multiple=True,
    metavar="NAME=URL",
    help="One model's own endpoint. It gets no key but that of --model-key-env.",
)
@click.option(
    "--same-as",
    multiple=True,
    metavar="[NAME=]URL",
    help="The model has moved: go on with the trials that the store has of it at this URL.",
)
@click.option("--model-key-env", "keys", multiple=True, metavar="NAME=VARIABLE",
              help="The environment variable that holds one model's key.")  # fmt: skip
def command(store: Path, as_json: bool, html: Path | None, **given: Any) -> None:
    """Run or resume an experiment: problems x namings x models x strategies x samples.

    A SUITE is a built-in name, or a folder with domain.pddl and problems. Each option that repeats
    multiplies the cells. The exit code is 1 if the total budget left trials to run, and 3 if an
    outage or a limit left any unjudged.

    \b
    Example:
      soundplan eval blocksworld --model baseline:subgoal --naming original --naming deceptive \\
        --strategy once --strategy backprompt --store runs.db --html report.html
    """
    budget = asking.budget_of(given)
    if html and html.resolve() == store.resolve():
        raise InputError.at(html, "this is the store; choose another place for the page")
    folders = [Path(folder) for folder in (*given["suites"], given["examples"]) if folder]
    inputs = [path for f in folders for path in f.glob("*") if path.suffix.lower() in _INPUTS]
    Writer("report", inputs, is_forced()).check([html] if html else [])
    experiment = design(
        given["suites"],
        _models(given),
        store=store,
        strategies=given["strategies"] or None,
        grid=grid.grid_of(given),
        budget=budget,
        totals=(given["total_calls"], given["total_tokens"], given["total_dollars"]),
        prices=pricing.prices_by_name(given["prices"]),
        same_as=_by_model(given["same_as"], [*given["names"], EVERY_MODEL], "--same-as"),
        lenient=is_lenient(),
        **{name: given[name] for name in ("namings", "samples", "examples")},
    )
    if given["dry_run"]:
        forecast = forecast_of(experiment)
        return say_json(forecast.to_json()) if as_json else _show_forecast(forecast)
    counts, stop = _run(experiment, given["workers"], given["scheduler"])
    if not stop or counts.judged + counts.reused:
        report.show(store, as_json, html)
    _conclude(counts, stop)


def _run(
    experiment: Experiment, workers: int | None, scheduler: str | None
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
    models = []
    for name in names:
        settings = asking.endpoint_arguments(given)
        if name in urls:
            settings |= {"base_url": urls[name], "key_env": None}
        if name in keys:
            settings["key_env"] = keys[name]
            if not (os.environ.get(keys[name]) or given["scheduler"] or given["dry_run"]):
                # Not quoted: people put the key itself here by mistake.
                raise InputError(f"the key variable of {quote(name)} is not set")
        models.append(model := model_named(name, **settings))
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


def _show_forecast(forecast: Forecast) -> None:
    trials, stored = forecast.trials, forecast.stored
    say(f"{counted(trials, 'trial')}: {stored:,} stored, {trials - stored:,} to run")
    if forecast.unasked:
        say(f"{forecast.unasked:,} more are not asked")
    say(f"at most {counted(forecast.most_calls, 'call')}")
    if forecast.reply_tokens:
        cost = f"about {_money(forecast.dollars)}"
        if forecast.most_dollars > forecast.dollars:
            most = _money(forecast.most_dollars)
            cost += f" if each trial takes one call, and {most} if it takes all"
        say(cost)
    for name, tokens in forecast.reply_tokens.items():
        say(f"this assumes {counted(tokens, 'token')} for each reply of {name}")
    for name in forecast.unpriced:
        say(f"{name} has no list price; to estimate its cost, give --price IN,OUT", err=True)


def _money(dollars: float) -> str:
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
        self.counts = counts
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
        f" for {_money(counts.dollars)}" if counts.dollars else ""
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
            advice = f"{again}, where the next call can cost up to {_money(counts.next_call)}"
        say(f"the total budget leaves {left} to run; to go on, {advice}", err=True)
    if counts.unjudged:
        cause = f"an outage or a limit of ours left {unjudged} unjudged"
        message = f"{cause}; to make up for an outage, {again}: {counts.outage}"
        raise ServiceFailure(printable(message))
    click.get_current_context().exit(1 if counts.waiting else 0)
