"""soundplan phrasing"""

import json
from dataclasses import replace
from pathlib import Path

import click

from soundplan.commands.inputs import domain_source, lenient_option, other_than, tasks_of
from soundplan.commands.outputs import force_option, is_forced
from soundplan.commands.terminal import say
from soundplan.pddl import InputError
from soundplan.pddl.files import Writer
from soundplan.pddl.reader.texts import checked_domain
from soundplan.prose.writing.phrasing import FILE_NAME, phrasing_of
from soundplan.prose.writing.statement import require_english
from soundplan.prose.writing.templates import improved


@click.command("phrasing")
@click.argument("domain")
@click.argument("problems", metavar="[PROBLEM]...", nargs=-1)
@click.option(
    "--out",
    type=Path,
    metavar="FILE",
    help=f"Where to write, or - to print.  [default: {FILE_NAME} beside the domain]",
)
@force_option
@lenient_option
def command(domain: str, problems: tuple[str, ...], out: Path | None) -> None:
    """Write a first phrasing.json, the English of a domain, for you to edit.

    With problems, it lists their objects too.

    \b
    Example:
      soundplan phrasing domain.pddl
    """
    tasks = tasks_of(domain, others) if (others := other_than(domain, problems)) else []
    task = tasks[0] if tasks else checked_domain(domain_source(domain))
    require_english(task.domain)
    phrasing = improved(task.domain, phrasing_of(task))
    objects = {name: phrasing.term(name) for one in (task, *tasks) for name in one.objects}
    data = replace(phrasing, objects={**phrasing.objects, **objects}).to_json()
    text = json.dumps(data, indent=2, ensure_ascii=False)
    if out is None and Path(domain).is_file():
        out = Path(domain).with_name(FILE_NAME)
    if out is None or out == Path("-"):
        return say(text)
    if out.is_file() and not is_forced():
        raise InputError.at(out, "this file exists; name another with --out, or give --force")
    Writer("phrasing", (domain, *problems), is_forced()).write({out: text + "\n"})
    say(str(out))
