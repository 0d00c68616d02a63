"""soundplan explain"""

import click

from soundplan.authoring import explain
from soundplan.commands.inputs import domain_source, lenient_option, task_of
from soundplan.commands.planners import seconds_option
from soundplan.commands.terminal import say
from soundplan.pddl.reader.layout import defines
from soundplan.pddl.reader.texts import checked_domain, read_task
from soundplan.prose import phrasing_of


@click.command("explain")
@click.argument("domain")
@click.argument("problem", required=False)
@click.option(
    "--phrasing",
    metavar="FILE",
    help="The English for the domain's names.  [default: phrasing.json beside the domain]",
)
@seconds_option
@lenient_option
def command(domain: str, problem: str | None, phrasing: str | None, seconds: float) -> None:
    """Say a domain's rules in plain English, with no model.

    With a problem, it adds what is proved to hold always, and what can never happen.

    \b
    Example:
      soundplan explain blocksworld sussman
    """
    if problem is None:
        source = domain_source(domain)
        task = read_task(source, source) if defines(source, "problem") else checked_domain(source)
        for warning in task.warnings:
            say(str(warning), err=True)
    else:
        task = task_of(domain, problem)
    say(explain(task, phrasing=phrasing_of(task, phrasing), seconds=seconds))
