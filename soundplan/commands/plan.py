"""soundplan plan"""

import click

from soundplan.commands.inputs import lenient_option, task_of
from soundplan.commands.planners import engine_option, seconds_option
from soundplan.commands.terminal import ServiceFailure, say, say_json
from soundplan.pddl.numbers import approximate
from soundplan.planner import EngineError, find_plan
from soundplan.semantics.flaws import show_number
from soundplan.verifier import validate
from soundplan.wording import counted


@click.command("plan")
@click.argument("domain")
@click.argument("problem")
@click.option("--optimal", is_flag=True, help="Find a plan of least cost, or of fewest steps.")
@engine_option
@seconds_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object, not a plan file.")
@lenient_option
def command(
    domain: str, problem: str, optimal: bool, engine: str | None, seconds: float, as_json: bool
) -> None:
    """Print a classical planner's plan, validated.

    DOMAIN and PROBLEM are files or built-in names; '-' is standard input. Exits with 1 if the task
    is unsolvable or the planner gave up, and with 3 if the engine failed.

    \b
    Example:
      soundplan plan blocksworld sussman --optimal
      soundplan plan domain.pddl problem.pddl --engine fast-downward > plan.txt
    """
    task = task_of(domain, problem)
    try:
        result = find_plan(task, optimal=optimal, engine=engine, seconds=seconds)
    except EngineError as error:
        raise ServiceFailure(str(error)) from None
    lines = None if result.plan is None else [step.line for step in result.plan]
    value = None if result.plan is None else validate(task, result.plan).value
    if as_json:
        number = None if value is None else approximate(value)
        say_json({"status": result.status, "plan": lines, "value": number, "reason": result.reason})
    elif lines is None:
        say(f"{result.status.replace('-', ' ')}: {result.reason}", "red", err=True)
    else:
        for line in lines:
            say(line)
        metric = (
            f", value {show_number(value)}" if task.problem.metric and value is not None else ""
        )
        summary = f"solved: {counted(len(lines), 'step')}{metric}{', optimal' if optimal else ''}"
        say(summary, "green", err=True)
    click.get_current_context().exit(1 if lines is None else 0)
