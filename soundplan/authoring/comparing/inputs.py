"""The tasks that can be compared, and errors that say which of the two is at fault."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from soundplan.pddl.errors import InputError
from soundplan.pddl.features import timed_parts
from soundplan.pddl.formulas import And, Modal
from soundplan.pddl.reader.texts import read_task
from soundplan.pddl.source import Source
from soundplan.pddl.task import Task
from soundplan.pddl.trees import walk

REFERENCE, OTHER = NAMES = "the reference", "the other task"
_REFUSED = re.compile(
    r";.*|(\(\s*+(?::(?:durative-action|process|event|constraints)\b|at\s++[.\d]++\s*+\())", re.I
)


def require_comparable(task: Task, name: str) -> None:
    constraints = walk(And((task.domain.constraints, task.problem.constraints)))
    constrained = any(isinstance(part, Modal) for part in constraints)
    if parts := timed_parts(task) or ("trajectory constraints" if constrained else ""):
        raise InputError(f"{name} has {parts}, which cannot be compared")


def read_comparable(domain: Source, problem: Source, name: str) -> Task:
    with blaming(name):
        task = read_task(domain, problem)
    try:
        require_comparable(task, name)
    except InputError as error:
        found = (
            (s, m.start()) for s in (domain, problem) for m in _REFUSED.finditer(s.text) if m[1]
        )
        source, offset = next(found, (domain, 0))
        raise InputError(source.diagnostic(offset, str(error))) from None
    return task


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """The two tasks may share a file, or come from none."""
    try:
        yield
    except InputError as error:
        faults = [replace(f, message=f"in {name}: {f.message}") for f in error.diagnostics]
        raise type(error)(*faults) from None
