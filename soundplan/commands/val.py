"""soundplan-val"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import click

from soundplan.commands.process import exit_codes, prepare
from soundplan.commands.terminal import say
from soundplan.integrations.val.transcript import Flags, ValOutput
from soundplan.pddl import InputError, Task, limits
from soundplan.pddl.numbers import Number, read_number
from soundplan.pddl.reader.texts import checked_domain, read_task
from soundplan.pddl.source import Source, read_source, read_text

_ERROR = 255


class _Validate(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A usage error has the code of any other, since 2 would mean two failed plans."""
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if isinstance(error, click.NoSuchOption):
                given = next((word for word in args if word.startswith(error.option_name)), None)
                say(f"Unrecognised command line switch: {given or error.option_name}")
            error.show()
            ctx.exit(_ERROR)


def _tolerance(context: click.Context, option: click.Parameter, text: str) -> Number:
    tolerance = read_number(text.lower()) if len(text) < 50 else None
    if tolerance is None or tolerance < 0:
        raise click.BadParameter("must be a number, 0 or more")
    return tolerance


@click.command(cls=_Validate, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("domain")
@click.argument("problem", required=False)
@click.argument("plans", metavar="[PLAN]...", nargs=-1)
@click.option("-v", "verbose", is_flag=True, help="Show each happening, and repair advice.")
@click.option(
    "-t",
    "tolerance",
    default="0.01",
    show_default=True,
    callback=_tolerance,
    metavar="X",
    help="The slack of a duration. Events that clash must be more than a tenth of it apart.",
)
@click.option("-s", "silent", is_flag=True, help="Say nothing of valid plans.")
@click.option("-S", "values_only", is_flag=True, help="Print only each plan's value, or 'failed'.")
@click.option("-c", "go_on", is_flag=True, help="Go on after a faulty step.")
@click.option("-e", "error_report", is_flag=True, help="Go on, and give advice for every flaw.")
@click.option("-m", "makespan", is_flag=True, help="Take the makespan for the metric.")
@click.option("-L", "length", is_flag=True, help="Give the number of steps before the metric.")
def command(domain: str, problem: str | None, plans: tuple[str, ...], **flags: Any) -> None:
    """Judge plans with soundplan, for scripts that were written for VAL's Validate.

    The exit code is the number of plans that fail, or 255 if the task cannot be read or a plan
    names no action of it.

    \b
    Example:
      soundplan-val -v domain.pddl problem.pddl plan.txt
    """
    prepare()
    context = click.get_current_context()
    with exit_codes(context, _ERROR):
        if not (task := _task(domain, problem)):
            return
        transcript = ValOutput(task, Flags(**flags))
        for plan in plans:
            try:
                lines = transcript.of_plan(plan, read_text(plan, limits.PLAN_BYTES))
            except InputError as error:
                _complain(error.diagnostics)
                lines = transcript.of_failure(plan, ["Bad plan file!"])
            if lines:
                say("\n".join(lines))
        for line in transcript.summary():
            say(line)
        if transcript.has_unknown_action:
            say("Error: Bad operator in plan!", err=True)
        context.exit(_ERROR if transcript.has_unknown_action else min(len(transcript.failed), 254))


def _task(domain: str, problem: str | None) -> Task | None:
    first = _source(domain, "domain").leniently()
    try:
        if problem is not None:
            # Only the reading is lenient: a plan that rests on an undefined value still fails.
            return replace(read_task(first, _source(problem, "problem")), lenient=False)
        checked_domain(first)
    except InputError as error:
        in_domain = error.diagnostics[0].file == domain
        say(f"Problem in {'domain' if in_domain else 'problem'} definition!", err=True)
        _complain(error.diagnostics)
        click.get_current_context().exit(_ERROR)
    return None


def _source(path: str, kind: str) -> Source:
    try:
        return read_source(path)
    except InputError as error:
        _complain([f"Bad {kind} file!", *error.diagnostics])
        click.get_current_context().exit(_ERROR)


def _complain(faults: Iterable[object]) -> None:
    """With no excerpt, since a model's PDDL could say what a script looks for."""
    for fault in faults:
        say(str(fault), err=True)
