"""soundplan mystery"""

import json
from pathlib import Path

import click

from soundplan.commands.inputs import in_order, lenient_option, other_than, tasks_of, text_of
from soundplan.commands.terminal import say
from soundplan.mystery.schemes import SCHEMES, make_renaming
from soundplan.mystery.sentences import renamed_phrasing
from soundplan.pddl import InputError, read_plan, write_domain, write_plan, write_problem
from soundplan.pddl.files import write_files
from soundplan.pddl.plans import write_wait
from soundplan.prose.writing.phrasing import FILE_NAME


@click.command("mystery")
@click.argument("domain")
@click.argument("problems", metavar="PROBLEM...", nargs=-1, required=True)
@click.option("--out", required=True, type=Path, metavar="DIR", help="The folder to write to.")
@click.option("--scheme", type=click.Choice(SCHEMES), default="deceptive", show_default=True)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option("--plan", "plans", multiple=True, metavar="FILE", help="A plan to rename as well.")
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
    renamed = [renaming.task(task) for task in tasks]
    texts = {
        out / "domain.pddl": write_domain(renamed[0].domain),
        out / "renaming.json": json.dumps(renaming.to_json(), indent=2) + "\n",
    }
    if not _keeps_phrasing(out, texts[out / "domain.pddl"]):
        sentences = renamed_phrasing(renamed[0].domain, renaming)
        texts[out / FILE_NAME] = json.dumps(sentences, indent=2) + "\n"

    def add(argument: str, default: str, text: str) -> None:
        path = out / (Path(argument).name if Path(argument).is_file() else default)
        if path in texts:
            raise InputError.at(argument, f"two files would be written as {path}; rename one")
        texts[path] = text

    for problem, task in zip(problems, renamed, strict=True):
        stem = problem if problem != "-" and "/" not in problem else "problem"
        add(problem, f"{stem}.pddl", write_problem(task.problem))
    for plan in plans:
        text = text_of(plan)
        steps = read_plan(text, tasks[0])
        for number, name in renaming.strangers(steps):
            say(f"{plan}: warning: step {number}: {name!r} is no name of the task", err=True)
        add(plan, "plan.txt", write_plan(renaming.plan(steps)) + write_wait(text))
    write_files(texts, inputs=(domain, *problems, *plans))
    for path in texts:
        say(str(path))


def _keeps_phrasing(out: Path, domain: str) -> bool:
    """One that is there may be the user's work, so it goes only with the domain that it is for."""
    old = out / "domain.pddl"
    return (out / FILE_NAME).exists() and (not old.is_file() or old.read_bytes() == domain.encode())
