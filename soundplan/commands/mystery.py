"""soundplan mystery"""

from pathlib import Path

import click

from soundplan.commands.inputs import in_order, lenient_option, other_than, tasks_of, text_of
from soundplan.commands.outputs import force_option, is_forced
from soundplan.commands.terminal import say
from soundplan.domains.renamed import KEY, Originals, write_renamed
from soundplan.mystery.schemes import SCHEMES, make_renaming
from soundplan.pddl import InputError, read_plan
from soundplan.pddl.files import Writer
from soundplan.prose.writing.phrasing import FILE_NAME


@click.command("mystery")
@click.argument("domain")
@click.argument("problems", metavar="PROBLEM...", nargs=-1, required=True)
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder to write to.")
@click.option("--scheme", type=click.Choice(SCHEMES), default="deceptive", show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--plan", "plans", multiple=True, metavar="FILE", help="A plan to rename as well.")
@force_option
@lenient_option
def command(
    domain: str,
    problems: tuple[str, ...],
    out: Path,
    scheme: str,
    seed: int,
    plans: tuple[str, ...],
) -> None:
    """Strip a domain, its problems and their plans of familiar words.

    Writes domain.pddl, each problem and plan under its own file name, renaming.json, and
    sentences in the new names as phrasing.json.

    \b
    Example:
      soundplan mystery blocksworld sussman --scheme classic --out renamed
    """
    domain, first = in_order(domain, problems[0])
    problems = tuple(other_than(domain, [first, *problems[1:]])) or (domain,)
    tasks = tasks_of(domain, problems)
    try:
        renaming = make_renaming(tasks, scheme, seed)
    except InputError as error:
        raise InputError.at(domain, str(error)) from None
    taken = {"domain.pddl", KEY, FILE_NAME}

    def file_name(argument: str, default: str) -> str:
        name = Path(argument).name if Path(argument).is_file() else default
        if name in taken:
            raise InputError.at(argument, f"two files would be written as {out / name}; rename one")
        taken.add(name)
        return name

    stems = [
        problem if problem != "-" and "/" not in problem else "problem" for problem in problems
    ]
    originals = Originals(
        {file_name(p, f"{s}.pddl"): t for p, s, t in zip(problems, stems, tasks, strict=True)},
        {file_name(plan, "plan.txt"): text_of(plan) for plan in plans},
    )
    for plan, text in zip(plans, originals.plans.values(), strict=True):
        for number, name in renaming.strangers(read_plan(text, tasks[0])):
            say(f"{plan}: warning: step {number}: {name!r} is no name of the task", err=True)
    writer = Writer("mystery", (domain, *problems, *plans), is_forced())
    for path in write_renamed(originals, renaming, out, writer):
        say(str(path))
