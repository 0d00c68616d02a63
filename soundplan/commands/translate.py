"""soundplan translate"""

from pathlib import Path
from typing import Any

import click

from soundplan.authoring.comparing.inputs import REFERENCE, read_comparable
from soundplan.commands import asking
from soundplan.commands.compare import any_names_option, exit_code, show
from soundplan.commands.inputs import domain_source, english_of, lenient_option, problem_source
from soundplan.commands.outputs import force_option, is_forced
from soundplan.commands.terminal import ServiceFailure, say, say_json
from soundplan.modulo import Round, translate
from soundplan.modulo.baselines import model_named
from soundplan.modulo.drafts import WrittenProblem
from soundplan.pddl.files import PDDL, Writer
from soundplan.wording import counted


@click.command("translate")
@click.argument("domain")
@click.argument("statement")
@click.option("--model", required=True, metavar="NAME", help="A model at the endpoint.")
@click.option(
    "--example",
    "examples",
    nargs=2,
    multiple=True,
    metavar="STATEMENT PROBLEM",
    help="The files of a worked example. May be repeated.",
)
@click.option("--reference", metavar="PROBLEM", help="Compare the translation with this problem.")
@any_names_option
@click.option("--system", metavar="TEXT", help="A system message.")
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Save the model's PDDL problem here.",
)
@force_option
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@click.option("--transcript", is_flag=True, help="Print JSON, with every prompt and reply.")
@asking.budget_options
@asking.model_options
@lenient_option
def command(
    domain: str,
    statement: str,
    model: str,
    examples: tuple[tuple[str, str], ...],
    reference: str | None,
    any_names: bool,
    system: str | None,
    out: Path | None,
    as_json: bool,
    transcript: bool,
    **given: Any,
) -> None:
    """Have a model write the PDDL problem for an English statement, and plan for that.

    STATEMENT is a text file; '-' is standard input. The plan is printed in English. It is valid
    only for the model's translation, so read that before you trust the plan. With --reference, the
    exit code is that of `compare`.

    \b
    Example:
      soundplan translate domain.pddl statement.txt --model NAME --out problem.pddl
    """
    inputs = [domain, statement, *(name for pair in examples for name in pair)]
    inputs += [reference] if reference else []
    writer = Writer("translate", inputs, is_forced())
    writer.check([out] if out else [])
    source, meant = domain_source(domain), None
    if reference is not None:
        meant = read_comparable(source, problem_source(domain, reference), REFERENCE)
    result = translate(
        source,
        english_of(statement),
        model_named(model, **asking.endpoint_arguments(given)),
        budget=asking.budget_of(given),
        examples=[(english_of(english), english_of(problem)) for english, problem in examples],
        system=system,
        on_round=_show,
        reference=meant,
        any_names=any_names,
    )
    if as_json or transcript:
        extra = {"transcript": [e.to_json() for e in result.transcript]} if transcript else {}
        say_json({**result.to_json(), **extra})
    elif result.problem:
        say(f"the model's translation:\n{result.problem}", err=True)
        say(result.english or "Nothing needs to be done: the goal holds already.")
    if out and result.problem:
        writer.write({out: writer.signed(result.problem, PDDL)})
    if result.outcome == "model-error":
        raise ServiceFailure(result.reason)
    calls = counted(result.used.calls, "call")
    if result:
        say(f"translated after {calls}; {result.caveat}", "yellow", err=True)
    else:
        say(f"not translated ({result.reason}) after {calls}", err=True)
    if result.comparison is not None:
        show(result.comparison, err=True)
        click.get_current_context().exit(exit_code([result.comparison.verdict]))
    click.get_current_context().exit(0 if result else 1)


def _show(round_: Round[WrittenProblem]) -> None:
    found = f"a plan of {counted(len(round_.plan.plan), 'step')}" if round_.valid else "no plan"
    say(f"round {round_.number}: {found}", "green" if round_.valid else "red", err=True)
    for flaw in round_.flaws:
        say(f"  {flaw}", err=True)
