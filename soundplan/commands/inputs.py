"""The commands' inputs: as `domains.tasks` finds them, or from standard input."""

import os
import runpy
import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

from soundplan.domains import tasks
from soundplan.pddl import limits
from soundplan.pddl.errors import InputError
from soundplan.pddl.reader.layout import defines
from soundplan.pddl.reader.texts import is_swapped, read_task
from soundplan.pddl.source import Source, read_source, read_stream, read_text
from soundplan.pddl.task import Task
from soundplan.wording import quote

strict_option = click.option(
    "--strict", is_flag=True, help="Accept only a reply that ends with its one declared plan."
)

lenient_option = click.option(
    "--lenient",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, value: context.meta.update(lenient=value),
    help="Only warn of doubtful PDDL, such as ill-typed atoms, and take a comparison with an "
    "undefined number as not satisfied, as ENHSP does.",
)
"""All that a command needs, if it gets its PDDL from this module. Others ask `is_lenient`."""


def is_lenient() -> bool:
    return bool(click.get_current_context().meta.get("lenient"))


def text_of(argument: str, limit: int = limits.PLAN_BYTES) -> str:
    if argument != "-":
        return read_text(argument, limit)
    if click.get_current_context().meta.get("stdin read"):
        raise InputError.at("<stdin>", "'-' can stand for only one of the arguments")
    click.get_current_context().meta["stdin read"] = True
    return read_stream(sys.stdin.buffer, "<stdin>", limit)


def label(argument: str) -> str:
    return "<stdin>" if argument == "-" else argument


def domain_source(domain: str) -> Source:
    return (_piped() if domain == "-" else tasks.domain_source(domain)).leniently(is_lenient())


def problem_source(domain: str, problem: str) -> Source:
    return _piped() if problem == "-" else tasks.problem_source(domain, problem)


def task_of(domain: str, problem: str) -> Task:
    """The task that DOMAIN and PROBLEM name. Its warnings go to standard error."""
    return tasks_of(domain, [problem])[0]


def tasks_of(domain: str, problems: Iterable[str]) -> list[Task]:
    first = domain_source(domain)
    found = [
        read_task(first, first if p == domain else problem_source(domain, p)) for p in problems
    ]
    for warning in dict.fromkeys(warning for task in found for warning in task.warnings):
        click.echo(warning, err=True)
    return found


def other_than(domain: str, problems: Iterable[str]) -> list[str]:
    """A pattern such as *.pddl takes in the domain, too."""
    if not os.path.isfile(domain) or defines(read_source(domain), "problem"):
        return list(problems)
    return [p for p in problems if os.path.realpath(p) != os.path.realpath(domain)]


def in_order(domain: str, problem: str) -> tuple[str, str]:
    """Two files may be given either way round."""
    files = [read_source(given) for given in (domain, problem) if os.path.isfile(given)]
    return (problem, domain) if len(files) == 2 and is_swapped(*files) else (domain, problem)


def own_function(argument: str, option: str) -> Callable[..., Any]:
    """The function that FILE:NAME names."""
    file, _, name = argument.rpartition(":")
    if not file or not name.isidentifier():
        raise click.BadParameter(f"expected FILE:NAME, not {argument!r}", param_hint=option)
    try:
        function: Callable[..., Any] | None = runpy.run_path(file).get(name)
    except OSError as error:
        raise InputError.at(
            error.filename or file, f"cannot read the file: {error.strerror}"
        ) from None
    except (Exception, SystemExit) as error:
        line = getattr(error, "lineno", None) or 1
        raise InputError.at(file, f"cannot run the file: {error!r}", line) from None
    if not callable(function):
        raise InputError.at(file, f"no function is named {quote(name)}")
    return function


def _piped() -> Source:
    return Source(label("-"), text_of("-", limits.PDDL_BYTES))


def english_of(argument: str) -> str:
    """A text that goes into a prompt."""
    if not (text := text_of(argument, 2**20)).strip():
        raise InputError.at(label(argument), "the file is empty")
    return text
