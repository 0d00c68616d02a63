"""soundplan formalize"""

from pathlib import Path
from typing import Any

import click

from soundplan.authoring import read_cases
from soundplan.commands import asking
from soundplan.commands.inputs import english_of
from soundplan.commands.outputs import force_option, is_forced
from soundplan.commands.terminal import ServiceFailure, say, say_json
from soundplan.modulo import Round, formalize
from soundplan.modulo.baselines import model_named
from soundplan.modulo.formalizing import WrittenDomain
from soundplan.pddl.files import PDDL, Writer
from soundplan.wording import counted


@click.command("formalize")
@click.argument("description")
@click.option("--cases", metavar="FILE", help="The YAML cases that the domain must pass.")
@click.option(
    "--out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Save the domain here, if it passes.",
)
@click.option("--model", required=True, metavar="NAME", help="A model at the endpoint.")
@click.option("--system", metavar="TEXT", help="A system message.")
@force_option
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@click.option("--transcript", is_flag=True, help="Print JSON, with every prompt and reply.")
@asking.budget_options
@asking.model_options
def command(
    description: str,
    cases: str | None,
    out: Path,
    model: str,
    system: str | None,
    as_json: bool,
    transcript: bool,
    **given: Any,
) -> None:
    """Have a model write the PDDL domain for an English description, until it passes your cases.

    DESCRIPTION is a text file; '-' is standard input. The cases are those of `soundplan test`. The
    domain's rules are printed in English, for you to check against what you meant. Unless every
    case passes, nothing is written and the exit code is 1.

    \b
    Example:
      soundplan formalize rules.md --cases cases.yaml --out domain.pddl --model NAME
    """
    english, tests = english_of(description), () if cases is None else read_cases(cases)
    inputs = [description, cases, *(case.problem.path for case in tests)]
    writer = Writer("formalize", [*filter(None, inputs)], is_forced())
    writer.check([out])
    result = formalize(
        english,
        model_named(model, **asking.endpoint_arguments(given)),
        cases=tests,
        budget=asking.budget_of(given),
        system=system,
        on_round=_show,
    )
    if as_json or transcript:
        extra = {"transcript": [e.to_json() for e in result.transcript]} if transcript else {}
        say_json({**result.to_json(), **extra})
    if result.outcome == "model-error":
        raise ServiceFailure(result.reason)
    calls = counted(result.used.calls, "call")
    if result.domain is None:
        say(f"not formalized ({result.reason}) after {calls}; nothing was written", err=True)
        click.get_current_context().exit(1)
    writer.write({out: writer.signed(result.domain, PDDL)})
    for warning in result.warnings:
        say(warning, err=True)
    say(f"wrote {out} after {calls}; {result.caveat}", "yellow", err=True)
    if not (as_json or transcript):
        say(str(result.explanation))


def _show(round_: Round[WrittenDomain]) -> None:
    results = round_.plan.cases
    found = "no domain" if results is None else results.summary if results.cases else "well formed"
    say(f"round {round_.number}: {found}", "green" if round_.valid else "red", err=True)
    for flaw in round_.flaws:
        say(f"  {flaw}", err=True)
