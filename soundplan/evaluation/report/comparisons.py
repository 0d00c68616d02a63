"""Cells that differ in one thing, compared problem by problem."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from soundplan.evaluation.report.cells import score_of
from soundplan.evaluation.report.variants import changed_problems
from soundplan.evaluation.statistics import Interval, contrast
from soundplan.evaluation.store.reader import CellTrials


@dataclass(frozen=True, slots=True)
class Comparison:
    """`kind` is what differs, "naming" or "strategy", and `cells` are places in the report.

    `difference` is the rate of `second` less that of `first`, on the problems that both have.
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


def comparisons_of(groups: Sequence[CellTrials], seed: int) -> list[Comparison]:
    found = []
    for kind, (i, first), (j, second) in _pairs(groups):
        shared = [(m, second.members[n]) for n, m in first.members.items() if n in second.members]
        pairs = [(score_of(a), score_of(b)) for a, b in shared if a.judged and b.judged]
        if pairs and not changed_problems(first, second):
            leads = [a.solved * b.samples - b.solved * a.samples for a, b in pairs]
            lost, won = sum(lead > 0 for lead in leads), sum(lead < 0 for lead in leads)
            names = str(getattr(first, kind)), str(getattr(second, kind))
            figures = contrast(pairs, seed)._asdict()
            found.append(Comparison(kind, *names, (i, j), len(pairs), lost, won, **figures))
    return sorted(found, key=lambda comparison: comparison.kind)


def _pairs(
    groups: Sequence[CellTrials],
) -> Iterator[tuple[str, tuple[int, CellTrials], tuple[int, CellTrials]]]:
    for one, other in combinations(enumerate(groups), 2):
        a, b = one[1], other[1]
        if (a.suite, a.model) != (b.suite, b.model):
            continue
        if a.naming == b.naming and a.strategy != b.strategy:
            # A single attempt is the same under any budget of calls.
            ignored = "budget calls" if "once" in (a.strategy, b.strategy) else ""
            if _without(a, ignored) == _without(b, ignored):
                yield "strategy", one, other
        elif a.naming != b.naming and (a.strategy, a.settings) == (b.strategy, b.settings):
            if a.naming == "original":
                yield "naming", one, other
            elif b.naming == "original":
                yield "naming", other, one


def _without(group: CellTrials, ignored: str) -> dict[str, Any]:
    return {key: value for key, value in group.settings.items() if key != ignored}
