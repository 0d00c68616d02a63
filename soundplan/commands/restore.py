"""soundplan restore"""

import click

from soundplan.commands.inputs import label, text_of
from soundplan.commands.terminal import say
from soundplan.mystery import Renaming
from soundplan.pddl import read_plan, write_plan
from soundplan.pddl.plans import write_wait
from soundplan.wording import quote


@click.command("restore")
@click.argument("renaming_file", metavar="RENAMING")
@click.argument("plan")
def command(renaming_file: str, plan: str) -> None:
    """Print a renamed plan in the original names.

    RENAMING is the renaming.json that `mystery` wrote. A step with a name that is not in it stays
    faulty, and the exit code is then 1.

    \b
    Example:
      soundplan restore renamed/renaming.json plan.txt
    """
    renaming = Renaming.parse(text_of(renaming_file), label(renaming_file))
    text = text_of(plan)
    steps = read_plan(text)
    strangers = list(renaming.inverse.strangers(steps))
    for number, name in strangers:
        say(f"{label(plan)}: step {number}: {quote(name)} is not in the renaming", err=True)
    if restored := write_plan(renaming.restore(steps)) + write_wait(text):
        say(restored.rstrip())
    click.get_current_context().exit(1 if strangers else 0)
