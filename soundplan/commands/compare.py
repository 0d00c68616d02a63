"""soundplan compare"""

from collections import Counter
from collections.abc import Callable, Collection
from functools import partial

import click
from tqdm import tqdm

from soundplan.authoring import Comparison, compare
from soundplan.authoring.comparing.inputs import OTHER, REFERENCE, blaming, read_comparable
from soundplan.commands.inputs import domain_source, is_lenient, lenient_option, problem_source
from soundplan.commands.terminal import say, say_json
from soundplan.domains import load_suite
from soundplan.pddl import Task
from soundplan.wording import counted

_COLOURS = {"same": "green", "differs": "red", "unknown": "yellow"}

any_names_option = click.option(
    "--any-names", is_flag=True, help="Also look for a matching of actions, parameters and objects."
)


@click.command("compare")
@click.argument("given", nargs=-1, metavar="(REF_DOMAIN REF_PROBLEM DOMAIN PROBLEM | SUITE DOMAIN)")
@any_names_option
@click.option(
    "--max-seconds",
    "seconds",
    type=click.FloatRange(min=0),
    default=60,
    show_default=True,
    metavar="X",
    help="The time for each problem; 'inf' for no limit.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each problem.")
@lenient_option
def command(given: tuple[str, ...], any_names: bool, seconds: float, as_json: bool) -> None:
    """Prove two tasks the same, or show steps on which they differ.

    The same tasks allow the same steps, and the same plans solve them at the same cost. With a
    SUITE, DOMAIN is compared with the suite's own domain on each of its problems. Exits with 0 if
    they are the same, 1 if they differ, and 4 if that is undecided.

    \b
    Example:
      soundplan compare blocksworld sussman domain.pddl problem.pddl
      soundplan compare blocksworld domain.pddl
    """
    judge = partial(compare, seconds=seconds, any_names=any_names)
    if len(given) == 2:
        verdicts = _suite(*given, judge, as_json)
    elif len(given) == 4:
        result = judge(_task(*given[:2], REFERENCE), _task(*given[2:], OTHER))
        verdicts = Counter([result.verdict])
        if as_json:
            say_json(result.to_json())
        else:
            show(result)
    else:
        raise click.UsageError("give two domains, each with its problem, or a suite and a domain")
    click.get_current_context().exit(exit_code(verdicts))


def exit_code(verdicts: Collection[str]) -> int:
    return 1 if "differs" in verdicts else 4 if "unknown" in verdicts else 0


def show(result: Comparison, label: str = "", err: bool = False) -> None:
    first, *rest = str(result).split("\n", 1)
    say(label + first, _COLOURS[result.verdict], err=err)
    for text in rest:
        say(text, err=err)


def _task(domain: str, problem: str, name: str) -> Task:
    with blaming(name):
        first = domain_source(domain)
        second = first if problem == domain else problem_source(domain, problem)
    task = read_comparable(first, second, name)
    for warning in task.warnings:
        say(str(warning), err=True)
    return task


def _suite(
    name: str, domain: str, judge: Callable[[Task, Task], Comparison], as_json: bool
) -> Counter[str]:
    with blaming(REFERENCE):
        suite = load_suite(name, lenient=is_lenient())
    with blaming(OTHER):
        other = domain_source(domain)

    def tasks(problem: str) -> tuple[Task, Task]:
        source = suite.problems[problem]
        return read_comparable(suite.domain, source, REFERENCE), read_comparable(
            other, source, OTHER
        )

    # All are read before any time is spent, and none is kept, since each grows as it is searched.
    warnings = [w for problem in suite.problems for w in tasks(problem)[1].warnings]
    for warning in dict.fromkeys(warning for warning in warnings if warning.file == other.name):
        say(str(warning), err=True)
    results = {}
    for problem in tqdm(suite.problems, unit=" problems", disable=None, leave=False, delay=1):
        results[problem] = result = judge(*tasks(problem))
        with tqdm.external_write_mode():
            if as_json:
                say_json({"problem": problem, **result.to_json()})
            elif result.steps is None:
                show(result, f"{problem}: ")
            else:
                say(f"{problem}: differs: {result.reason}", "red")
    witnesses = {problem: len(r.steps) for problem, r in results.items() if r.steps is not None}
    if witnesses and not as_json:
        shortest = min(witnesses, key=witnesses.__getitem__)
        show(results[shortest], f"\nThe shortest witness is in {shortest}, which ")
        say()
    verdicts = Counter[str](result.verdict for result in results.values())
    counts = (
        f"{verdicts['same']} same, {verdicts['differs']} different, {verdicts['unknown']} unknown"
    )
    say(f"{counted(len(results), 'problem')}: {counts}", err=as_json)
    return verdicts
