"""A request for problems, checked, and the supply that meets it."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random
from typing import Self

from soundplan.domains.folder import read_problems
from soundplan.domains.generation import novel
from soundplan.domains.generation.builtin import (
    GENERATORS,
    builtin_drafts,
    check_request,
    domain_of,
)
from soundplan.domains.generation.drafts import Draft, Sieve, Stream, Supply
from soundplan.domains.generation.lengths import LengthPools
from soundplan.domains.generation.walks import sizes_in, walked_drafts
from soundplan.domains.generator import MOST_SIZE
from soundplan.domains.suite import Suite
from soundplan.domains.survey import Effort
from soundplan.pddl.errors import InputError, LimitError
from soundplan.pddl.source import PathLike, Source
from soundplan.pddl.writer import write_domain
from soundplan.wording import did_you_mean, quote

NOVEL = "novel"
MOST_OBJECTS = 1_000_000  # size times count
MOST_NUMBERS = 10_000  # in a range of sizes or lengths

Numbers = int | Iterable[int] | None


@dataclass(frozen=True)
class Request:
    sizes: Sequence[int] = ()
    lengths: Sequence[int] = ()
    count: int = 10
    seed: int = 0
    unsolvable: bool = False
    distinct: bool = False
    exclude: Sequence[Suite] = ()
    effort: Effort = field(default_factory=Effort)
    unsolvable_share: float | None = None

    @property
    def parts(self) -> list[tuple[float, Self]]:
        """Requests for problems of one sort, each with its share and the most that it needs."""
        if (share := self.unsolvable_share) is None:
            return [(1, self)]
        return [
            (part, replace(self, count=most, unsolvable=sort, unsolvable_share=None))
            for sort, part in ((False, 1 - share), (True, share))
            if (most := math.ceil(round(part * self.count, 6)))
        ]


def numbers(given: Numbers, what: str) -> list[int]:
    """One number or several, in order and without repeats."""
    several = given if isinstance(given, Iterable) else [] if given is None else [given]
    found = list(islice(several, MOST_NUMBERS + 1))
    if len(found) > MOST_NUMBERS:
        raise LimitError(f"past the limit of {MOST_NUMBERS:,} different {what}s")
    if not all(hasattr(n, "__index__") for n in found) or (given is not None and not found):
        raise InputError(f"the {what} must be a whole number or several, such as range(3, 9)")
    if any(number < 1 for number in found):
        raise InputError(f"the {what} must be 1 or more")
    return sorted({int(number) for number in found})


def source_named(domain: PathLike | Suite, sized: bool, lenient: bool = False) -> str | Suite:
    """The name of a built-in domain or `NOVEL`, or else the suite to walk from.

    With a size, a built-in name wins over a folder, which may be that very command's output.
    """
    if isinstance(domain, Suite):
        return domain
    name = os.fspath(domain)
    is_suite = os.path.isfile(os.path.join(name, "domain.pddl"))
    if domain == NOVEL or (domain in GENERATORS and (sized or not is_suite)):
        return name
    if os.path.isdir(name):
        return read_problems(Path(name), lenient)
    if os.path.exists(name):
        raise InputError.at(name, "give the folder that has domain.pddl and problems, not a file")
    known = [*GENERATORS, NOVEL]
    raise InputError(
        f"no generator for {quote(name)} and no such folder; "
        f"there are {', '.join(known)}{did_you_mean(name, known)}"
    )


def completed(source: str | Suite, request: Request) -> Request:
    """The request with the defaults of its source. Refuses what that source cannot give."""
    if request.count < 1:
        raise InputError("the count must be 1 or more")
    if (share := request.unsolvable_share) is not None:
        if request.unsolvable:
            raise InputError("ask for unsolvable problems or for a share of them, not for both")
        if not 0 <= share <= 1:
            raise InputError(f"the unsolvable share must be from 0 to 1, not {share}")
        if share in (0, 1):
            request = replace(request, unsolvable=bool(share), unsolvable_share=None)
    has_unsolvable = request.unsolvable or request.unsolvable_share
    if has_unsolvable and request.lengths:
        raise InputError("an unsolvable problem has no optimal length; ask for one or the other")
    if isinstance(source, Suite) or source == NOVEL:
        if has_unsolvable:
            raise InputError("only the built-in domains have unsolvable problems")
        if request.count > (most := MOST_OBJECTS // 10):
            raise LimitError(f"the count is past the limit of {most:,}")
        return request if isinstance(source, Suite) else _for_novel(request)
    generator = GENERATORS[source]
    if not request.sizes and not request.lengths:
        raise InputError(f"give a size, which in {source} counts the {generator.unit}, or a length")
    sizes = request.sizes or sorted(generator.optimal)
    if sizes[-1] > MOST_SIZE:
        raise LimitError(f"a size of {sizes[-1]:,} is past the size limit of {MOST_SIZE}")
    for _, part in request.parts:
        check_request(source, sizes, part.count, not part.unsolvable)
    if sizes[-1] * request.count > MOST_OBJECTS:
        raise LimitError(f"size times count is past the limit of {MOST_OBJECTS:,}")
    return replace(request, sizes=sizes)


def _for_novel(request: Request) -> Request:
    sizes, lengths = request.sizes or [novel.SIZE], request.lengths or list(novel.LENGTHS)
    if any(size not in novel.SIZES for size in sizes):
        raise InputError(f"{NOVEL} has sizes {novel.SIZES[0]} to {novel.SIZES[-1]}")
    if lengths[0] < 2 or lengths[-1] > novel.LONGEST:
        raise InputError(f"{NOVEL} has lengths 2 to {novel.LONGEST}")
    return replace(request, sizes=sizes, lengths=lengths)


def supply_of(source: str | Suite, request: Request) -> Supply:
    if isinstance(source, Suite):
        return _walked(source, request)
    return _novel(request) if source == NOVEL else _builtin(source, request)


def _builtin(name: str, request: Request) -> Supply:
    domain = domain_of(name)
    sieve = Sieve(domain, request.distinct, request.exclude)
    streams: dict[int | None, Stream] = {}
    for size in request.sizes:
        solvable, alone = not request.unsolvable, not request.lengths
        drafts = builtin_drafts(name, size, request.seed, solvable, sieve, alone)
        streams[size] = _stream(drafts, request, sieve, wait=40)
    return Supply(name, domain, streams, GENERATORS[name].proof if request.unsolvable else None)


def _walked(suite: Suite, request: Request) -> Supply:
    sizes = sizes_in(suite)
    groups: dict[int | None, list[str]] = {} if request.sizes else {None: list(sizes)}
    for size in sorted({*request.sizes} & {*sizes.values()}):
        groups[size] = [name for name in sizes if sizes[name] == size]
    if not groups:
        raise InputError(
            f"a folder's size counts a problem's objects, and those of {suite.name} have "
            f"{', '.join(map(str, sorted({*sizes.values()})))}; walking adds and removes none"
        )
    sieve = Sieve(suite.domain, request.distinct, [suite, *request.exclude])
    streams = {}
    for key, names in groups.items():
        drafts = walked_drafts(suite, names, Random(f"walk {key} {request.seed}"), sieve)
        streams[key] = _stream(drafts, request, sieve, wait=8)
    return Supply(suite.name, suite.domain, streams)


def _novel(request: Request) -> Supply:
    longest = max(request.lengths[-1], novel.LENGTHS[-1])
    invention = novel.novel_domain(request.seed, max(request.sizes[-1], 3), longest)
    domain = Source(f"{NOVEL}/domain", write_domain(invention.domain))
    sieve = Sieve(domain, request.distinct, request.exclude)
    streams: dict[int | None, Stream] = {
        size: partial(novel.novel_drafts, invention, size, request.seed, sieve)
        for size in request.sizes
    }
    return Supply(f"{NOVEL}-{request.seed}", domain, streams)


def _stream(drafts: Iterator[Draft], request: Request, sieve: Sieve, wait: int) -> Stream:
    if not request.lengths:
        return lambda _: drafts
    return LengthPools(drafts, request.lengths[-1], wait, sieve, request.effort).of_length
