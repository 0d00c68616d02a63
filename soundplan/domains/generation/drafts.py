"""Problems that have been drawn and have no name yet, and the sieve that keeps repeats out."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from soundplan.domains.suite import Suite
from soundplan.mystery.isomorphism import fingerprint, problem_fingerprint
from soundplan.pddl.plans import Step
from soundplan.pddl.reader.texts import checked_domain
from soundplan.pddl.source import Source
from soundplan.pddl.task import Problem, Task

_nameless = partial(fingerprint, names=False)


class Draft(NamedTuple):
    task: Task
    plan: tuple[Step, ...] | None  # None if the problem was built to have none
    is_shortest: bool = False
    is_rough: bool = False  # the plan was drawn at random, so a planner may well do better


def problem_name(size: int | None, number: int) -> str:
    """Models see it, so it must not say whether there is a plan, or how long that is."""
    return f"p{number}" if size is None else f"p{size}-{number}"


class Sieve:
    """Admits a problem once. A twin is the same problem but for the names of its objects."""

    def __init__(self, domain: Source, distinct: bool, excluded: Iterable[Suite]) -> None:
        self._own, self._distinct = checked_domain(domain), distinct
        self._seen: set[Problem] = set()
        self._barred: dict[Callable[[Task], str], set[str]] = {}
        if distinct:
            self._barred[problem_fingerprint] = set()
        self.known = 0  # the problems admitted or excluded
        for suite in excluded:
            self.exclude(suite)

    @property
    def minds_twins(self) -> bool:
        return bool(self._barred)

    def exclude(self, suite: Suite) -> None:
        """Keep out the twins of the suite's problems, even if its domain is a renamed one."""
        other = checked_domain(suite.domain)
        keys: list[Callable[[Task], str]] = []
        if dict(other.predicates).keys() == dict(self._own.predicates).keys():
            keys.append(problem_fingerprint)
        if other.domain != self._own.domain and _nameless(other) == _nameless(self._own):
            keys.append(_nameless)
        for key in keys:
            found = {key(suite.task(name)) for name in suite.problems}
            self._barred.setdefault(key, set()).update(found)
            self.known += len(found)

    def admits(self, task: Task) -> bool:
        problem = replace(task.problem, name="")
        if problem in self._seen:
            return False
        self._seen.add(problem)
        prints = {key: key(task) for key in self._barred}
        if any(found in self._barred[key] for key, found in prints.items()):
            return False
        if self._distinct:
            self._barred[problem_fingerprint].add(prints[problem_fingerprint])
        self.known += 1
        return True

    def until_dry(self, tries: Iterable[Draft | None], patience: int) -> Iterator[Draft]:
        """The tries that succeed, until so many in a row fail that few new problems can be left.

        The more problems are known, the longer it takes to hit one of the last few.
        """
        misses = 0
        for draft in tries:
            misses = 0 if draft else misses + 1
            if draft:
                yield draft
            elif misses > patience + 10 * self.known:
                return


Stream = Callable[[int | None], Iterator[Draft]]
"""Admitted drafts of the given optimal length, or of any."""


class Supply(NamedTuple):
    name: str
    domain: Source
    streams: Mapping[int | None, Stream]  # by size, where the problems have one
    proof: str | None = None  # that its problems have no plan
