"""soundplan check"""

import click

from soundplan.authoring.linting import check_and_lint
from soundplan.commands.inputs import domain_source, lenient_option, other_than, problem_source
from soundplan.commands.terminal import say, say_json
from soundplan.pddl import Diagnostic, InputError
from soundplan.wording import counted


@click.command("check")
@click.argument("domain")
@click.argument("problems", metavar="[PROBLEM]...", nargs=-1)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each finding.")
@lenient_option
def command(domain: str, problems: tuple[str, ...], as_json: bool) -> None:
    """Report what is wrong with a domain, alone or with its problems.

    Warnings tell of what reads well and looks wrong, such as an action that upsets a balance which
    all the others keep. Exits with 2 if there is an error. Warnings alone leave the code at 0.

    \b
    Example:
      soundplan check domain.pddl problems/*.pddl
    """
    first, sources, unread = domain_source(domain), [], list[Diagnostic]()
    for problem in other_than(domain, problems):
        try:
            sources.append(problem_source(domain, problem))
        except InputError as error:
            unread += error.diagnostics
    findings = check_and_lint(first, sources) + unread
    errors = sum(finding.severity == "error" for finding in findings)
    for finding in findings:
        if as_json:
            say_json(finding.to_json())
        say(finding.with_excerpt(), err=True)
    if not as_json:
        summary = f"{counted(errors, 'error')}, {counted(len(findings) - errors, 'warning')}"
        say(summary, "red" if errors else "green")
    click.get_current_context().exit(2 if errors else 0)
