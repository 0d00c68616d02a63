"""soundplan eval"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from soundplan.commands import asking, report
from soundplan.commands.files import check_places
from soundplan.commands.terminal import ServiceFailure, say, say_json
from soundplan.evaluation.cluster import ClusterError
from soundplan.evaluation.driver import TotalBudget, TrialCounts
from soundplan.evaluation.experiment import design
from soundplan.evaluation.store.file import is_store
from soundplan.modulo import Endpoint, ModelError
from soundplan.modulo.models import model_named
from soundplan.modulo.models.protocol import Model
from soundplan.modulo.strategies import STRATEGIES
from soundplan.pddl.errors import InputError
from soundplan.wording import counted, printable, quote

_COUNT = click.IntRange(min=0)
_INPUTS = (".pddl", ".plan", ".json")  # of a suite or a folder of examples


@click.command("eval")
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
    default=["backprompt"],
    show_default=True,
    help="Repeat it for more.",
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
@click.option("--dry-run", is_flag=True, help="Count the trials and calls, and make none.")
@report.json_option
@report.html_option
@asking.budget_options
@asking.question_options
@asking.model_options
@click.option(
    "--model-url",
    "urls",
    multiple=True,
    metavar="NAME=URL",
    help="One model's own endpoint. It gets no key but that of --model-key-env.",
)
@click.option("--model-key-env", "keys", multiple=True, metavar="NAME=VARIABLE",
              help="The environment variable that holds one model's key.")  # fmt: skip
def command(store: Path, as_json: bool, html: Path | None, **given: Any) -> None:
    """Run or resume an experiment: problems x namings x models x strategies x samples.

    A SUITE is a built-in name, or a folder with domain.pddl and problems. The exit code is 1 if
    the total budget left trials to run, and 3 if an outage left any unjudged.

    \b
    Example:
      soundplan eval blocksworld --model baseline:subgoal --naming original --naming deceptive \\
        --strategy once --strategy backprompt --store runs.db --html report.html
    """
    options, budget = asking.options_of(given), asking.budget_of(given)
    total = TotalBudget(budget, given["total_calls"], given["total_tokens"])
    if html and html.resolve() == store.resolve():
        raise InputError.at(html, "this is the store; choose another place for the page")
    folders = [Path(folder) for folder in (*given["suites"], given["examples"]) if folder]
    inputs = [path for f in folders for path in f.glob("*") if path.suffix.lower() in _INPUTS]
    check_places([html] if html else [], inputs)
    is_store(store)
    experiment = design(
        *(given["suites"], _models(given), given["namings"], given["strategies"]),
        *(given["samples"], options, budget, given["examples"]),
    )
    if given["dry_run"]:
        return (say_json if as_json else _show_forecast)(experiment.forecast(store))
    try:
        with _bar() as update:
            progress = experiment.run(store, total, given["workers"], given["scheduler"], update)
    except (ModelError, ClusterError) as error:
        raise ServiceFailure(printable(str(error))) from None
    except KeyboardInterrupt:
        say("the finished trials are stored, and the same command resumes", err=True)
        raise
    report.show(store, as_json, html)
    _conclude(progress)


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
        name = max((n for n in names if setting.startswith(f"{n}=")), key=len, default=None)
        if name is None or name in found:
            message = "expected NAME=..., once at most for each NAME given with --model"
            raise click.BadParameter(message, param_hint=option)
        found[name] = setting.removeprefix(f"{name}=")
    return found


def _show_forecast(forecast: dict[str, int]) -> None:
    trials, stored = forecast["trials"], forecast["stored"]
    say(f"{counted(trials, 'trial')}: {stored:,} stored, {trials - stored:,} to run")
    say(f"at most {counted(forecast['most_calls'], 'call')}")


@contextmanager
def _bar() -> Iterator[Callable[[TrialCounts], None]]:
    from tqdm import tqdm

    bar: Any = None
    warned = False

    def update(progress: TrialCounts) -> None:
        nonlocal bar, warned
        if bar is None:  # drawn only on a terminal
            bar = tqdm(total=progress.planned, initial=progress.reused, unit="trial", disable=None)
        if progress.outage and not warned:
            warned = True
            with tqdm.external_write_mode():
                say(f"warning: a trial is left unjudged: {progress.outage}", err=True)
        bar.set_postfix_str(
            f"{progress.calls:,} calls, {progress.unjudged:,} unjudged", refresh=False
        )
        bar.update(progress.planned - progress.waiting - bar.n)

    try:
        yield update
    finally:
        if bar is not None:
            bar.close()


def _conclude(progress: TrialCounts) -> None:
    judged, calls = counted(progress.judged, "trial"), counted(progress.calls, "call")
    say(f"{judged} judged with {calls}; {progress.reused:,} already in the store", err=True)
    again = "run the same command again"
    if progress.waiting:
        left = counted(progress.waiting, "trial")
        advice = f"{again}, with a total that covers at least one trial's own budget"
        say(f"the total budget leaves {left} to run; to go on, {advice}", err=True)
    if progress.unjudged:
        left = counted(progress.unjudged, "trial")
        message = f"an outage left {left} unjudged; to make up for it, {again}: {progress.outage}"
        raise ServiceFailure(printable(message))
    click.get_current_context().exit(1 if progress.waiting else 0)
