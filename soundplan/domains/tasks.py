"""From PDDL text, a path or a built-in name to a task, and the one cache of tasks.

Paths start from `root`. With a root of None no user's file is looked for, as a server needs.
"""

import os
import re
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from soundplan.pddl.cache import Cache
from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.pddl.reader.texts import read_task
from soundplan.pddl.source import Source, is_bare_name, read_source
from soundplan.pddl.task import Task

_DEFINITION = re.compile(r"\(\s*+define\b|\n", re.IGNORECASE)
_LONGEST_PATH = 4096

# The size of a text or a file, and all that tells one file, or one version of it, from another.
_Stamp = tuple[int, object]
# How a task is read and from what, the versions of its files, and its weight in the cache.
_Key = tuple[Callable[..., Task], tuple[Any, ...], object, int]
_CAPACITY = 2**23  # room for several thousand small problems, and for fewer the larger they are


def task_named(domain: str, problem: str, root: str | None = "", *, lenient: bool = False) -> Task:
    """A task is read once, and again if a file has changed. Raises `InputError`."""
    stamps = _stamp(domain, root), _stamp(problem, root)
    weight = _weight(stamps[0][0], stamps[1][0])
    return _cached((_read_named, (domain, problem, root, lenient, stamps[0]), stamps, weight))


def task_from(domain: Source, problem: Source, *, most: int) -> Task:
    """`read_task`, but once. A task grows with each search of it, so about `most` such are kept."""
    weight = max(_weight(len(domain.text), len(problem.text)), _CAPACITY // most)
    return _cached((read_task, (domain, problem), None, weight))


def stored_task(domain: str, problem: str, *, most: int = 0, lenient: bool = False) -> Task:
    """The task of two texts that were accepted once; with `most`, kept as by `task_from`.

    A lenient task gives an undefined value another meaning, so unasked that is the last resort.
    """
    first, second = Source("<domain>", domain, lenient=lenient), Source("<problem>", problem)
    read = partial(task_from, most=most) if most else read_task
    try:
        return read(first, second)
    except InputError:
        return read(first.leniently(), second)


def domain_source(domain: str, root: str | None = "") -> Source:
    if _is_text(domain, root):
        return Source("<domain>", domain)
    if root is not None and not is_builtin(domain, root):
        return read_source(os.path.join(root, domain))
    from soundplan.domains.catalogue import builtin_domain, builtin_name

    if root is None:  # nor is a path of this machine given away
        return Source("<domain>", builtin_domain(builtin_name(domain)).text)
    return builtin_domain(domain)


def problem_source(domain: str, problem: str, root: str | None = "") -> Source:
    if _is_text(problem, root):
        return Source("<problem>", problem)
    if root is not None and not (is_builtin(problem, root) and is_builtin(domain, root)):
        return read_source(os.path.join(root, problem))
    from soundplan.domains.catalogue import builtin_name, builtin_problem, builtin_problems

    if root is None:
        problems = {} if _is_text(domain, root) else builtin_problems(builtin_name(domain))
        return Source("<problem>", problems[builtin_name(problem, "problem", problems)].text)
    return builtin_problem(domain, problem)


def is_builtin(name: str, root: str = "") -> bool:
    """Whether `name` can only mean something built in. A file of that name comes first."""
    if name == "-" or not is_bare_name(name):
        return False
    path = os.path.join(root, name)
    return os.path.isdir(path) or not os.path.exists(path)


def _is_text(given: str, root: str | None) -> bool:
    if root is None:
        return "(" in given
    return len(given) > _LONGEST_PATH or bool(_DEFINITION.search(given))


@lru_cache(maxsize=2**12)
def _path(given: str, root: str) -> tuple[str, bool] | None:
    """With whether it is absolute."""
    path = os.path.join(root, given)
    return None if _is_text(given, root) else (path, os.path.isabs(path))


def _stamp(given: str, root: str | None) -> _Stamp:
    if root is None or len(given) > _LONGEST_PATH or not (found := _path(given, root)):
        return len(given), None
    path, is_absolute = found
    try:
        status = os.stat(path)
        # A phrasing is found beside the path, so two links to one file are two tasks.
        folder = None if is_absolute else os.getcwd()
    except (OSError, ValueError):
        return 0, None
    return status.st_size, (folder, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)


def _weight(domain_size: int, problem_size: int) -> int:
    return 2**10 + domain_size // 8 + problem_size


def _read_named(domain: str, problem: str, root: str | None, lenient: bool, stamp: _Stamp) -> Task:
    first = _stamped_domain(domain, root, stamp)
    second = first if problem == domain else problem_source(domain, problem, root)
    return read_task(first.leniently(lenient), second)


@lru_cache(maxsize=4)
def _stamped_domain(domain: str, root: str | None, stamp: _Stamp) -> Source:
    """So that a domain's file is not read again for each of its problems."""
    return domain_source(domain, root)


def _cached(key: _Key) -> Task:
    found = _tasks[key]
    if isinstance(found, Task):
        return found
    raise InputError(*found)


def _load(key: _Key) -> Task | tuple[Diagnostic, ...]:
    read, arguments, _, _ = key
    try:
        return read(*arguments)
    except InputError as error:
        return error.diagnostics


_tasks = Cache(_load, weight=lambda key: key[3], capacity=_CAPACITY)
