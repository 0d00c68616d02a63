"""soundplan schedule"""

from pathlib import Path

import click

from soundplan.commands.inputs import label, lenient_option, task_of, text_of
from soundplan.commands.outputs import plot_option, write_plot
from soundplan.commands.terminal import say, say_json
from soundplan.execution import graphviz, timeline
from soundplan.execution.plots import schedule_figure
from soundplan.execution.scheduling import schedule_of, sequential, unnumbered
from soundplan.pddl import InputError
from soundplan.pddl.numbers import Number, read_number
from soundplan.semantics.compiled import compile_task
from soundplan.verifier import validate
from soundplan.wording import quote


def _durations(
    context: click.Context, option: click.Parameter, settings: tuple[str, ...]
) -> dict[str | int, Number]:
    durations: dict[str | int, Number] = {}
    for setting in settings:
        name, _, text = (part.strip() for part in setting.lower().partition("="))
        time = read_number(text)
        if time is None or time < 0:
            raise click.BadParameter(
                f"{quote(setting)} must be an action or a step's number, then '=' and a time of 0 "
                "or more, as in drive-truck=2.5"
            )
        key = int(name) if name.isdecimal() and len(name) < 20 else name
        if durations.setdefault(key, time) != time:
            raise click.BadParameter(f"{quote(name)} is given two different durations")
    return durations


@click.command("schedule")
@click.argument("domain")
@click.argument("problem")
@click.argument("plan")
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="K",
    help="How many steps may run at once.  [default: no limit]",
)
@click.option(
    "--duration",
    "durations",
    multiple=True,
    callback=_durations,
    metavar="ACTION=TIME",
    help="How long an action, or the step of that number, takes. May be repeated.  [default: 1]",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--dot", "as_dot", is_flag=True, help="Print the graph as Graphviz text.")
@plot_option("Draw the schedule, with its critical path.")
@lenient_option
def command(
    domain: str,
    problem: str,
    plan: str,
    workers: int | None,
    durations: dict[str | int, Number],
    as_json: bool,
    as_dot: bool,
    plot: Path | None,
) -> None:
    """Show which steps of a plan can overlap, and how fast it can run.

    Every order of the steps that keeps to the graph is a valid plan. DOMAIN and PROBLEM are files
    or built-in names; '-' is standard input. Exits with 1 if the plan is not valid.

    \b
    Example:
      soundplan schedule domain.pddl problem.pddl plan.txt --workers 2
      soundplan schedule domain.pddl problem.pddl plan.txt --duration drive-truck=3 --dot
    """
    if as_json and as_dot:
        raise click.UsageError("Give either --json or --dot.")
    task = task_of(domain, problem)
    try:
        steps = sequential(task, text_of(plan))
        verdict = validate(task, steps)
    except InputError as error:
        fault = error.diagnostics[0]
        raise error if fault.file else InputError.at(label(plan), fault.message) from None
    if not verdict:
        if as_json:
            say_json(verdict.to_json())
        else:  # with --dot, standard output goes to Graphviz
            say("invalid", "red", err=as_dot)
            for flaw in verdict.flaws:
                say(f"  {flaw}", err=as_dot)
        click.get_current_context().exit(1)
    if not compile_task(task).plain:
        say("warning: the task has constraints or preferences, so the order is kept", err=True)
    found = schedule_of(task, unnumbered(task, steps), workers, durations)
    if as_json:
        say_json(found.to_json())
    else:
        say(graphviz(found.graph) if as_dot else timeline(found))
    if plot:
        write_plot(plot, lambda: schedule_figure(found), [domain, problem, plan])
