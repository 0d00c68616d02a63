"""The tools' arguments as tasks and plans. No file outside the root is ever opened."""

import os
from dataclasses import replace
from pathlib import Path

from soundplan.authoring.comparing.inputs import blaming, read_comparable
from soundplan.domains.tasks import domain_source, problem_source, task_from
from soundplan.pddl import InputError, Task, limits
from soundplan.pddl.source import PathLike, Source, is_bare_name, read_text
from soundplan.wording import quote


class Inputs:
    def __init__(self, root: PathLike | None, lenient: bool) -> None:
        if root is not None and not os.path.isdir(root):
            raise InputError.at(root, "the root must be a folder")
        self._root = None if root is None else Path(os.path.realpath(root))
        self._lenient = lenient

    def task(self, domain: str, problem: str) -> Task:
        return task_from(self.domain(domain), self.problem(domain, problem), most=8)

    def comparable(self, domain: str, problem: str, name: str) -> Task:
        with blaming(name):
            sources = self.domain(domain), self.problem(domain, problem)
        return read_comparable(*sources, name)

    def domain(self, domain: str) -> Source:
        return (self._source(domain) or domain_source(domain, None)).leniently(self._lenient)

    def problem(self, domain: str, problem: str) -> Source:
        return self._source(problem) or problem_source(domain, problem, None)

    def plan(self, steps: str | list[str]) -> str:
        """As one text, to which the limits of a plan file apply."""
        if not isinstance(steps, str):
            return "\n".join(steps)
        return steps if (text := self._file(steps, limits.PLAN_BYTES)) is None else text

    def _source(self, given: str) -> Source | None:
        """It has no path, so that no phrasing is looked for beside it."""
        if (text := self._file(given, limits.PDDL_BYTES)) is not None:
            return Source(given, text)
        if self._root and "(" not in given and not is_bare_name(given.strip()):
            raise InputError(f"the project's folder has no file {quote(given)}")
        return None

    def _file(self, given: str, limit: int) -> str | None:
        """A file outside the root is as good as absent, so that nothing is learnt of it."""
        if self._root is None or not given.isprintable() or len(given) > 4096:
            return None
        path = Path(os.path.realpath(self._root / given))
        if not path.is_relative_to(self._root) or not os.path.isfile(path):
            return None
        try:
            return read_text(path, limit)
        except InputError as error:
            raise InputError(*(replace(fault, file=given) for fault in error.diagnostics)) from None
