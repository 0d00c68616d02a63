"""soundplan horizon"""

from typing import Any

import click

from soundplan.commands import asking, grid
from soundplan.commands.running import design_arguments, run_and_report, run_options
from soundplan.evaluation.horizon.search import LONGEST, PROBLEM_SEED, TRIALS, HorizonSearch


@click.command("horizon", cls=grid.GridCommand)
@click.argument("domain")
@asking.naming_option
@click.option("--trials", type=click.IntRange(min=1), default=TRIALS, show_default=True,
              metavar="N", help="The most for each model under each naming.")  # fmt: skip
@click.option("--longest", type=int, default=LONGEST, show_default=True, metavar="STEPS",
              help="Ask for no plans much longer than this.")  # fmt: skip
@click.option("--problem-seed", default=PROBLEM_SEED, show_default=True, metavar="N",
              help="The same seed gives the same problems.")  # fmt: skip
@run_options
def command(domain: str, trials: int, longest: int, problem_seed: int, **given: Any) -> None:
    """Find the plan length at which a model passes half its trials.

    It generates problems of a built-in DOMAIN, doubles their length while the model passes, and
    then spends its trials near the edge. The strategy is once by default. The store, the budgets,
    resuming, the report and the exit codes are those of `soundplan eval`.

    \b
    Example:
      soundplan horizon blocksworld --model gpt-5 --naming original --naming deceptive \\
        --store horizon.db --html horizon.html
    """
    arguments = design_arguments(given)
    models = arguments.pop("models")
    run_and_report(HorizonSearch(domain, models, trials, longest, problem_seed, **arguments), given)
