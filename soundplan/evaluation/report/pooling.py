"""Cells taken together, over seeds or over suites. A problem stays one unit under all its seeds."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from soundplan.evaluation.report.facets import OF_NAMING, OF_SUITE, differing, facets_of
from soundplan.evaluation.statistics import Score
from soundplan.evaluation.store.reader import CellTrials, Member
from soundplan.evaluation.trials import canonical

ProblemKey = tuple[str, str]
"""A suite, and a problem's name in it."""


class ProblemResult(NamedTuple):
    """A problem's trials. `version` also tells worked examples apart, and is None over seeds."""

    score: Score
    unjudged: int
    by_seed: dict[Hashable, float]
    texts: tuple[int, int]  # of the domain and of the problem
    version: int | None
    renamed: bool  # by us, so that the texts are in the original names

    @property
    def extremes(self) -> tuple[float, float]:
        """Its rate if every unjudged trial were to fail, and if every one were to pass."""
        solved, asked = self.score.solved, self.score.samples + self.unjudged
        return solved / asked, (solved + self.unjudged) / asked


@dataclass(frozen=True)
class CellPool:
    """One or more cells, by their places in the report. `over` is what they may differ in."""

    cells: dict[int, CellTrials]
    over: tuple[str, ...] = ()

    @cached_property
    def facets(self) -> dict[str, Any]:
        """Those that all its cells share, with a list of their suites and one of their seeds."""
        some = [facets_of(cell) for cell in self.cells.values()]
        varied = differing(some)
        facets = {key: value for key, value in some[0].items() if key not in varied}
        facets["suite"] = " + ".join(sorted({cell["suite"] for cell in some}))
        if "seed" in varied:
            facets["seed"] = sorted({cell.get("seed") for cell in some}, key=_in_order)
        return facets

    @property
    def imported(self) -> bool:
        """Whether its answers were given elsewhere."""
        return "answers" in self.facets

    @cached_property
    def problems(self) -> dict[ProblemKey, ProblemResult]:
        """Those with a trial."""
        found: dict[ProblemKey, ProblemResult] = {}
        for cell in self.cells.values():
            for member in cell.members.values():
                if member.rows:
                    key, new = (cell.suite, member.name), _result(cell, member)
                    found[key] = _joined(found[key], new) if key in found else new
        return found


def pools_of(groups: Sequence[CellTrials]) -> list[CellPool]:
    """First each suite's cells over their seeds, then cells over suites and seeds.

    Once a suite has a pool, its other cells are pools of one, so that all can be compared.
    """
    by_seeds = _pools(groups, ("seed",))
    seeded = {pool.facets["suite"] for pool in by_seeds if len(pool.cells) > 1}
    by_suites = _pools(groups, ("suite", "seed"))
    return [
        *(pool for pool in by_seeds if pool.facets["suite"] in seeded),
        *(pool for pool in by_suites if len({cell.suite for cell in pool.cells.values()}) > 1),
    ]


def by_seed(values: Iterable[tuple[ProblemKey, dict[Hashable, float]]]) -> list[dict[Any, float]]:
    """Each problem's value under each seed, turned into each seed's values by problem."""
    seeds: defaultdict[Hashable, dict[Any, float]] = defaultdict(dict)
    for problem, under in values:
        for seed, value in under.items():
            seeds[seed][problem] = value
    return list(seeds.values())


def _pools(groups: Sequence[CellTrials], over: tuple[str, ...]) -> list[CellPool]:
    """Versions of one cell share trials, so only the latest is pooled with others."""
    dropped = {*over, *(OF_SUITE | OF_NAMING if "suite" in over else ())}
    pools: defaultdict[tuple[str, int], dict[int, CellTrials]] = defaultdict(dict)
    newer: Counter[tuple[str, str, str]] = Counter()
    for place, group in reversed(list(enumerate(groups))):
        alike = canonical({k: v for k, v in facets_of(group).items() if k not in dropped})
        slot = alike, group.suite, canonical(group.settings.get("seed"))
        if not newer[slot] or "suite" not in over:
            pools[alike, newer[slot]][place] = group
        newer[slot] += 1
    return [
        CellPool(dict(sorted(cells.items())), over) for cells in sorted(pools.values(), key=min)
    ]


def _result(cell: CellTrials, member: Member) -> ProblemResult:
    judged = member.judged
    score = Score(sum(map(member.passes, judged)), len(judged))
    seed = str(cell.settings.get("seed"))
    rates: dict[Hashable, float] = {seed: score.solved / score.samples} if judged else {}
    texts, renamed = (cell.domain, member.text), any(row.renaming for row in judged)
    return ProblemResult(score, len(member.rows) - len(judged), rates, texts, member.id, renamed)


def _joined(one: ProblemResult, other: ProblemResult) -> ProblemResult:
    score = Score(one.score.solved + other.score.solved, one.score.samples + other.score.samples)
    unjudged, rates = one.unjudged + other.unjudged, one.by_seed | other.by_seed
    return ProblemResult(score, unjudged, rates, other.texts, None, other.renamed)


def _in_order(seed: object) -> tuple[int, str]:
    return seed if isinstance(seed, int) else 0, str(seed)
