"""soundplan eval"""

from typing import Any

import click

from soundplan.commands import asking, grid
from soundplan.commands.inputs import is_lenient, lenient_option
from soundplan.commands.running import design_arguments, money, run_and_report, run_options
from soundplan.commands.terminal import say, say_json
from soundplan.evaluation.experiment import design
from soundplan.evaluation.forecast import Forecast, forecast_of
from soundplan.wording import counted


@click.command("eval", cls=grid.GridCommand)
@asking.suite_options
@run_options
@lenient_option
@click.option(
    "--dry-run", is_flag=True, help="Count the trials, estimate their cost, and run none."
)
def command(suites: tuple[str, ...], samples: int, **given: Any) -> None:
    """Run or resume an experiment: problems x namings x models x strategies x samples.

    A SUITE is a built-in name, or a folder with domain.pddl and problems. Each option that repeats
    multiplies the cells. The exit code is 1 if the total budget left trials to run, and 3 if an
    outage or a limit left any unjudged. The strategy is backprompt by default, or once for a
    question that cannot be repaired.

    \b
    Example:
      soundplan eval blocksworld --model baseline:subgoal --naming original --naming deceptive \\
        --strategy once --strategy backprompt --store runs.db --html report.html
    """
    arguments = design_arguments(given, suites)
    experiment = design(suites, samples=samples, lenient=is_lenient(), **arguments)
    if not given["dry_run"]:
        run_and_report(experiment, given)
    elif given["as_json"]:
        say_json(forecast_of(experiment).to_json())
    else:
        _show_forecast(forecast_of(experiment))


def _show_forecast(forecast: Forecast) -> None:
    trials, stored = forecast.trials, forecast.stored
    say(f"{counted(trials, 'trial')}: {stored:,} stored, {trials - stored:,} to run")
    if forecast.unasked:
        say(f"{forecast.unasked:,} more are not asked")
    say(f"at most {counted(forecast.most_calls, 'call')}")
    if forecast.reply_tokens:
        cost = f"about {money(forecast.dollars)}"
        if forecast.most_dollars > forecast.dollars:
            most = money(forecast.most_dollars)
            cost += f" if each trial takes one call, and {most} if it takes all"
        say(cost)
    for name, tokens in forecast.reply_tokens.items():
        say(f"this assumes {counted(tokens, 'token')} for each reply of {name}")
    for name in forecast.unpriced:
        say(f"{name} has no list price; to estimate its cost, give --price IN,OUT", err=True)
