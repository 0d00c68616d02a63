"""Problems of a built-in domain by the rough length of their plans, drawn as they are wanted."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterable, Iterator
from functools import cache
from itertools import islice, tee
from random import Random
from statistics import fmean

from soundplan.domains.generating import written
from soundplan.domains.generation.builtin import GENERATORS, builtin_drafts, domain_of
from soundplan.domains.generation.drafts import Draft, Sieve, problem_name
from soundplan.domains.suite import Suite
from soundplan.pddl.errors import InputError
from soundplan.pddl.plans import Step
from soundplan.pddl.source import Source
from soundplan.wording import quote

_SAMPLE = 5  # plans from which a size's usual length is taken


class Ladder:
    """A problem is the one that `generate` gives that name, from the same seed."""

    def __init__(self, domain: str, seed: int, name: str) -> None:
        if domain not in GENERATORS:
            known = ", ".join(GENERATORS)
            raise InputError(f"{quote(domain)} is no built-in domain, which this needs: {known}")
        self._domain, self._seed, self._name = domain, seed, name
        self._source, existing = domain_of(domain), GENERATORS[domain].existing
        self._sizes = GENERATORS[domain].sizes
        while existing and not existing(self._sizes[0], True):
            self._sizes = self._sizes[1:]
        self._streams: dict[int, Iterator[Draft]] = {}
        self._written: dict[str, tuple[Source, tuple[Step, ...] | None]] = {}

    def reach(self, length: float) -> float:
        """`length`, or that of the largest problems if they are shorter."""
        size = self._size_for(length)
        return min(length, self._usual_length(size)) if size == self._sizes[-1] else length

    def pick(self, lengths: Iterable[float], taken: Container[str]) -> list[str]:
        """The names of problems of about these lengths. A size that is used up gives way."""
        picked: list[str] = []
        for length in lengths:
            sizes = range(self._size_for(length), self._sizes[-1] + 1)
            names = (name for size in sizes for name in self._names(size))
            picked += [next(name for name in names if name not in taken and name not in picked)]
        return picked

    def suite(self, names: Iterable[str]) -> Suite:
        problems, plans = {}, {}
        for name in names:
            if name not in self._written:
                self._written[name] = written(self._name, self._source, name, self._draft(name))
            problems[name], plan = self._written[name]
            plans[name] = plan or ()
        return Suite(self._name, self._source, problems, plans=plans)

    def _draft(self, name: str) -> Draft:
        found = re.fullmatch("p([0-9]{1,3})-([1-9][0-9]{0,4})", name)
        if found and (size := int(found[1])) in self._sizes:
            for draft in islice(self._drafts(size), int(found[2]) - 1, None):
                return draft
        raise InputError(f"{quote(name)} is no problem of {self._name}; choose another store")

    def _names(self, size: int) -> Iterator[str]:
        return (problem_name(size, n) for n, _ in enumerate(self._drafts(size), 1))

    def _drafts(self, size: int) -> Iterator[Draft]:
        """From the first on. Each is drawn once."""
        if size not in self._streams:
            sieve = Sieve(self._source, False, ())
            self._streams[size] = builtin_drafts(self._domain, size, self._seed, True, sieve, True)
        self._streams[size], drafts = tee(self._streams[size])
        return drafts

    def _size_for(self, length: float) -> int:
        """Large problems are slow to draw, so the search comes from below."""
        sizes, end = self._sizes, 1
        while end < len(sizes) and self._usual_length(sizes[end]) < length:
            end *= 2
        place = bisect_left(sizes, length, hi=min(end, len(sizes) - 1), key=self._usual_length)
        near = sizes[max(place - 1, 0) : place + 1]
        return min(near, key=lambda size: abs(self._usual_length(size) - length))

    def _usual_length(self, size: int) -> float:
        return _usual_length(self._domain, size)


@cache
def _usual_length(domain: str, size: int) -> float:
    random, draw = Random(size), GENERATORS[domain].draw
    return fmean(len(draw(random, size, True).best_plan()) for _ in range(_SAMPLE))
