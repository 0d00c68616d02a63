"""Cells that differ in one thing, compared problem by problem."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import fmean

from soundplan.evaluation.report.facets import (
    NAMES,
    OF_MODEL,
    OF_NAMING,
    OF_QUESTION,
    OF_SUITE,
    differing,
    shown,
)
from soundplan.evaluation.report.pooling import CellPool, ProblemResult, by_seed
from soundplan.evaluation.statistics import Interval, contrast, holm
from soundplan.evaluation.trials import ORIGINAL

_FIRST_KINDS = ("naming", "strategy", "model")
_COMES_WITH = {
    "naming": OF_NAMING | {"file"},
    "model": OF_MODEL | {"file"},
    "form": OF_NAMING,
    "question": OF_QUESTION,
}


@dataclass(frozen=True, slots=True)
class Comparison:
    """`kind` is the name or setting that differs, and `cells` are places in the report.

    `difference` is the rate of `second` less that of `first`, on the problems that both have
    judged. `difference_range` is as far as it could move on those that both have, were the
    `unjudged` trials judged.
    """

    kind: str
    first: str
    second: str
    cells: tuple[int, int]
    problems: int
    first_better: int
    second_better: int
    difference: float
    interval: Interval
    p_value: float
    test: str
    p_holm: float
    unjudged: int
    difference_range: Interval

    @property
    def is_gap(self) -> bool:
        return (self.kind, self.first) == ("naming", ORIGINAL)


def comparisons_of(pools: Sequence[CellPool], seed: int) -> list[Comparison]:
    """They are one family for Holm's correction."""
    found = [
        comparison
        for kind, i, j in _pairs(pools)
        if (comparison := _compared(kind, pools[i], pools[j], (i, j), seed))
    ]
    found.sort(key=lambda c: ((*_FIRST_KINDS, c.kind).index(c.kind), c.kind, not c.is_gap, c.cells))
    corrected = holm([comparison.p_value for comparison in found])
    return [replace(c, p_holm=p) for c, p in zip(found, corrected, strict=True)]


def _pairs(pools: Sequence[CellPool]) -> Iterator[tuple[str, int, int]]:
    alike: defaultdict[Hashable, list[int]] = defaultdict(list)
    for place, pool in enumerate(pools):
        alike[pool.over, "suite" in pool.over or pool.facets["suite"]].append(place)
    for places in alike.values():
        for i, j in combinations(places, 2):
            if kind := _sole_difference(pools[i], pools[j]):
                backward = kind == "naming" and pools[j].facets[kind] == ORIGINAL
                yield (kind, j, i) if backward else (kind, i, j)


def _sole_difference(one: CellPool, other: CellPool) -> str | None:
    keys = set(differing([one.facets, other.facets])).difference(one.over)
    if "suite" in one.over or (one.imported and other.imported and keys - OF_SUITE - {"file"}):
        keys -= OF_SUITE
    if "once" in (one.facets["strategy"], other.facets["strategy"]):
        keys.discard("budget calls")  # a single attempt is the same under any budget of calls
    if "question" in keys and "domain" in (pool.facets.get("question") for pool in (one, other)):
        keys.discard("phrasing")  # that of the question domain has the description too
    for kind in keys & _COMES_WITH.keys():
        keys -= _COMES_WITH[kind]
    return keys.pop() if len(keys) == 1 else None


def _compared(
    kind: str, first: CellPool, second: CellPool, places: tuple[int, int], seed: int
) -> Comparison | None:
    shared = {k: (a, b) for k, a in first.problems.items() if (b := second.problems.get(k))}
    judged = {k: (a, b) for k, (a, b) in shared.items() if a.score.samples and b.score.samples}
    if len({suite for suite, _ in judged}) < (2 if "suite" in first.over else 1):
        return None
    imported = first.imported and second.imported
    if not all(_same_problem(kind, a, b, imported) for a, b in shared.values()):
        return None
    pairs = [(a.score, b.score) for a, b in judged.values()]
    leads = [a.solved * b.samples - b.solved * a.samples for a, b in pairs]
    seeded = judged.items() if first.over else ()
    changes = by_seed((key, _changes(a, b)) for key, (a, b) in seeded)
    before, after = (by_seed((key, both[side].by_seed) for key, both in seeded) for side in (0, 1))
    figures = contrast(pairs, seed, changes, (before, after))
    reach = figures.difference, figures.difference
    if unjudged := sum(a.unjudged + b.unjudged for a, b in shared.values()):
        ends = [(a.extremes, b.extremes) for a, b in shared.values()]
        reach = fmean(b[0] - a[1] for a, b in ends), fmean(b[1] - a[0] for a, b in ends)
    return Comparison(
        *(kind, shown(kind, first.facets), shown(kind, second.facets), places, len(pairs)),
        first_better=sum(lead > 0 for lead in leads),
        second_better=sum(lead < 0 for lead in leads),
        **figures._asdict(),
        p_holm=figures.p_value,
        unjudged=unjudged,
        difference_range=reach,
    )


def _same_problem(kind: str, one: ProblemResult, other: ProblemResult, imported: bool) -> bool:
    """A setting may choose the worked examples, and a name may not.

    Answers to a renaming that is not ours come with a domain and problems of their own, in the new
    names. There, a problem's name is all that there is to go by.
    """
    (domain, problem), (other_domain, other_problem) = one.texts, other.texts
    if domain != other_domain:
        return imported or (kind == "domain" and problem == other_problem)
    if problem != other_problem:
        return imported and kind == "naming" and not (one.renamed or other.renamed)
    unknown = None in (one.version, other.version)
    return kind not in NAMES or unknown or one.version == other.version


def _changes(first: ProblemResult, second: ProblemResult) -> dict[Hashable, float]:
    """Under each seed. Where one side lacks a seed, its rate over its own seeds stands in."""
    a, b = (side.score.solved / side.score.samples for side in (first, second))
    most = max(first.by_seed, second.by_seed, key=len)
    return {seed: second.by_seed.get(seed, b) - first.by_seed.get(seed, a) for seed in most}
