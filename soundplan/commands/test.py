"""soundplan test"""

import click

from soundplan.authoring import CaseResults, parse_cases, read_cases, run_cases
from soundplan.commands.inputs import domain_source, label, lenient_option, text_of
from soundplan.commands.planners import seconds_option
from soundplan.commands.terminal import say, say_json
from soundplan.pddl.reader.texts import checked_domain
from soundplan.pddl.source import read_source

_COLOURS = {"passed": "green", "failed": "red", "undecided": "yellow"}


@click.command("test")
@click.argument("domain")
@click.argument("cases")
@seconds_option
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each case.")
@lenient_option
def command(domain: str, cases: str, seconds: float, as_json: bool) -> None:
    """Run a domain's unit tests, from a YAML list of cases.

    A case says that a plan is valid, that a step is refused, that a problem has no plan, or that
    no reachable state meets a formula. Exits with 1 if a case fails, and else with 4 if one is
    undecided.

    \b
    Example:
      soundplan test domain.pddl cases.yaml
    """
    source = domain_source(domain)
    for warning in checked_domain(source).warnings:
        say(str(warning), err=True)
    results = []
    read = parse_cases(text_of("-"), label("-"), read_source) if cases == "-" else read_cases(cases)
    for case in read:
        [result] = run_cases(source, [case], seconds=seconds).cases
        results.append(result)
        if as_json:
            say_json(result.to_json())
        else:
            first, *rest = str(result).split("\n")
            say(
                first if result else f"{first} ({label(cases)}:{case.line})",
                _COLOURS[result.status],
            )
            for line in rest:
                say(line)
    say(CaseResults(tuple(results)).summary, err=as_json)
    statuses = {result.status for result in results}
    click.get_current_context().exit(
        1 if "failed" in statuses else 4 if "undecided" in statuses else 0
    )
