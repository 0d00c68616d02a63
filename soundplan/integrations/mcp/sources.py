"""What a tool's arguments stand for: PDDL text or a built-in name, and never a user's file."""

from collections.abc import Iterable
from functools import cache

from soundplan.domains.catalogue import builtin_suite
from soundplan.domains.generation import GENERATORS
from soundplan.pddl.errors import InputError
from soundplan.pddl.reader import read_task
from soundplan.pddl.source import Source
from soundplan.pddl.task import Task
from soundplan.wording import quote

suite_named = cache(builtin_suite)  # unlike load_suite, it never looks for a folder of that name


def task_of(domain: str, problem: str) -> Task:
    return read_task(domain_source(domain), problem_source(domain, problem))


def domain_source(domain: str) -> Source:
    if _is_text(domain):
        return Source("<domain>", domain)
    return Source("<domain>", suite_named(builtin_name(domain)).domain.text)


def problem_source(domain: str, problem: str) -> Source:
    if _is_text(problem):
        return Source("<problem>", problem)
    problems = {} if _is_text(domain) else suite_named(builtin_name(domain)).problems
    return Source("<problem>", problems[_one_of(problems, "problem", problem)].text)


def builtin_name(domain: str) -> str:
    return _one_of(GENERATORS, "domain", domain)


def _is_text(argument: str) -> bool:
    return "(" in argument


def _one_of(names: Iterable[str], what: str, given: str) -> str:
    if (name := given.strip().lower()) in names:
        return name
    known = f", or one of {', '.join(names)}" if names else ""
    raise InputError(
        f"{quote(given)} is not a {what}, and this server reads no files: "
        f"give the PDDL text itself, as (define ({what} ...) ...){known}"
    )
