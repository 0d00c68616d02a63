"""From PDDL text, a path or a built-in name to a task.

Paths start from `root`. With a root of None no user's file is looked for, as a server needs.
"""

import os
import re
from functools import lru_cache

from soundplan.pddl.cache import Cache
from soundplan.pddl.errors import Diagnostic, InputError
from soundplan.pddl.reader.texts import read_task
from soundplan.pddl.source import Source, is_bare_name, read_source
from soundplan.pddl.task import Task

_DEFINITION = re.compile(r"\(\s*+define\b|\n", re.IGNORECASE)
_LONGEST_PATH = 4096

# The size of a text or a file, and all that tells one file, or one version of it, from another.
_Stamp = tuple[int, object]
_Key = tuple[str, str, str | None, _Stamp, _Stamp, bool]


def task_named(domain: str, problem: str, root: str | None = "", *, lenient: bool = False) -> Task:
    """A task is read once, and again if a file has changed. Raises `InputError`."""
    found = _tasks[domain, problem, root, _stamp(domain, root), _stamp(problem, root), lenient]
    if isinstance(found, Task):
        return found
    raise InputError(*found)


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
def _path(given: str, root: str) -> str | None:
    return None if _is_text(given, root) else os.path.join(root, given)


def _stamp(given: str, root: str | None) -> _Stamp:
    if root is None or len(given) > _LONGEST_PATH or not (path := _path(given, root)):
        return len(given), None
    try:
        status = os.stat(path)
        # A phrasing is found beside the path, so two links to one file are two tasks.
        folder = None if os.path.isabs(path) else os.getcwd()
    except (OSError, ValueError):
        return 0, None
    return status.st_size, (folder, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)


def _load(key: _Key) -> Task | tuple[Diagnostic, ...]:
    domain, problem, root, _, _, lenient = key
    try:
        first = domain_source(domain, root)
        second = first if problem == domain else problem_source(domain, problem, root)
        return read_task(first.leniently(lenient), second)
    except InputError as error:
        return error.diagnostics


# Room for several thousand small problems, and for fewer the larger they are.
_tasks = Cache(_load, weight=lambda key: 2**10 + key[3][0] // 8 + key[4][0], capacity=2**23)
