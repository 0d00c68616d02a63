"""The top of a report: each suite's models ranked, with their namings side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from math import inf
from typing import NamedTuple

from soundplan.evaluation.report import entries, numbers
from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.comparisons import Comparison
from soundplan.evaluation.report.facets import INCIDENTAL, PLAN, facets_of, labels_of
from soundplan.evaluation.report.results import Results
from soundplan.evaluation.report.sharing import caution_of, merits_of, shared_scores
from soundplan.evaluation.report.table import Entry, Table, tidy
from soundplan.evaluation.trials import ORIGINAL, canonical

_BLANK = Entry("")


class Standing(NamedTuple):
    """A model under one strategy and one set of settings, with a cell for each naming."""

    label: str
    cells: Mapping[str, Cell]


class Ranking(NamedTuple):
    """The standings on one kind of question and one suite, or all, best first. Seeds are pooled."""

    title: str
    namings: Sequence[str]
    standings: Sequence[Standing]
    comparisons: Mapping[tuple[tuple[int, ...], tuple[int, ...]], Comparison]

    @property
    def cells(self) -> list[Cell]:
        return [cell for standing in self.standings for cell in standing.cells.values()]

    @property
    def question(self) -> str:
        return self.cells[0].question

    @property
    def spans_suites(self) -> bool:
        return "suite" in self.cells[0].pooled_over

    @property
    def caution(self) -> str:
        return caution_of(self.cells)

    def between(self, one: Cell | None, other: Cell | None) -> Comparison | None:
        if not (one and other):
            return None
        pair = one.cells, other.cells
        return self.comparisons.get(pair) or self.comparisons.get((pair[1], pair[0]))

    def gap(self, standing: Standing, naming: str) -> Comparison | None:
        return self.between(standing.cells.get(ORIGINAL), standing.cells.get(naming))


def rankings_of(report: Results) -> list[Ranking]:
    """First those over all suites, and then each suite's, of which one counts any given cell."""
    seeded = [cell for cell in report.pooled if cell.pooled_over == ("seed",)]
    taken = {place for cell in seeded for place in cell.cells}
    single = (cell for cell in report.cells if cell.cells[0] not in taken)
    own = sorted(chain(seeded, single), key=lambda cell: cell.cells)
    by_subject: defaultdict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in chain(_over_all_suites(report), own):
        by_subject[cell.suite, cell.question].append(cell)
    compared = {
        (cells[c.cells[0]].cells, cells[c.cells[1]].cells): c
        for cells, comparisons in (
            (report.pooled, report.pooled_comparisons),
            (report.cells, report.comparisons),
        )
        for c in comparisons
    }
    return [_ranking(cells, compared) for cells in by_subject.values()]


def _over_all_suites(report: Results) -> Iterator[Cell]:
    """Pooled rates can be ranked only where every model was run on the same suites."""
    for question, count in Counter(cell.question for cell in report.cells).items():
        pools = [c for c in report.pooled if "suite" in c.pooled_over and c.question == question]
        if len({pool.suite for pool in pools}) == 1 and sum(len(p.cells) for p in pools) == count:
            yield from pools


def _ranking(
    cells: Sequence[Cell],
    compared: Mapping[tuple[tuple[int, ...], tuple[int, ...]], Comparison],
) -> Ranking:
    namings = sorted(dict.fromkeys(c.naming for c in cells), key=lambda name: name != ORIGINAL)
    apart = INCIDENTAL | {"naming", "seed"}
    keys = [canonical({k: v for k, v in facets_of(c).items() if k not in apart}) for c in cells]
    labels = labels_of([*map(facets_of, cells)], without={"naming", "seed", "model"})
    clashes = Counter((key, cell.naming) for key, cell in zip(keys, cells, strict=True))
    standings: dict[tuple[str, str], dict[str, Cell]] = defaultdict(dict)
    for key, label, cell in zip(keys, labels, cells, strict=True):
        variant = cell.variant if clashes[key, cell.naming] > 1 else ""
        name = tidy(" · ".join(filter(None, (cell.model, label, variant))))
        while cell.naming in standings[key, name]:
            name += "'"
        standings[key, name][cell.naming] = cell

    merits: dict[tuple[int, ...], float] = {}
    for naming in namings:
        named = [cell for cell in cells if cell.naming == naming]
        merits |= zip((cell.cells for cell in named), merits_of(named), strict=True)

    def merit(standing: Standing) -> list[float]:
        return [merits[c.cells] if (c := standing.cells.get(n)) else -inf for n in namings]

    found = [
        Standing(name, {naming: own[naming] for naming in namings if naming in own})
        for (_, name), own in standings.items()
    ]
    suite, question = numbers.suites_of(cells[0]), cells[0].question
    title = tidy(suite if question == PLAN else f"{suite} · question={question}")
    return Ranking(title, namings, sorted(found, key=merit, reverse=True), compared)


def side_by_side(ranking: Ranking) -> Table:
    rates, shared, gaps, costs = [], [], [], []
    caution, scores = ranking.caution, shared_scores(ranking.cells)
    for naming in ranking.namings:
        cells = [standing.cells.get(naming) for standing in ranking.standings]
        own = [entries.whole_rate(cell, bool(caution)) if cell else _BLANK for cell in cells]
        rates.append((naming, own))
        own = [entries.score(scores[c.cells]) if c and c.cells in scores else _BLANK for c in cells]
        shared.append((f"{naming} on shared problems", own))
        gaps.append((f"{naming} gap", [_gap(ranking, s, naming) for s in ranking.standings]))
        spent = [entries.dollars(cell.dollars_per_solved if cell else None) for cell in cells]
        costs.append((f"{naming} cost per solved", spent))
    labels = {"model": [standing.label for standing in ranking.standings]}
    about = "The pass rate of each model under each naming, with the trials solved and judged."
    if any(entry.text for _, column in gaps for entry in column):
        about += " A gap is the renamed rate less the original, in points, with its 95% interval."
    caution = caution and f"{caution} Rows are ranked pair by pair, on shared problems."
    return Table.of(ranking.title, labels, [*rates, *shared, *gaps, *costs], about, caution)


def by_question(rankings: Sequence[Ranking]) -> list[Table]:
    """A table with a column for each kind of question, if there are several."""
    if len(questions := dict.fromkeys(ranking.question for ranking in rankings)) < 2:
        return []
    pooled = {ranking.question for ranking in rankings if ranking.spans_suites}
    rows: defaultdict[tuple[str, str, str], dict[str, Cell]] = defaultdict(dict)
    suites: defaultdict[str, list[Cell]] = defaultdict(list)
    for ranking in (r for r in rankings if r.spans_suites or r.question not in pooled):
        for standing in ranking.standings:
            for naming, cell in standing.cells.items():
                rows[numbers.suites_of(cell), standing.label, naming][cell.question] = cell
                suites[cell.suite].append(cell)
    labels = {name: [row[n] for row in rows] for n, name in enumerate(("suite", "model", "naming"))}
    rates = [
        (q, [entries.whole_rate(row[q], False) if q in row else _BLANK for row in rows.values()])
        for q in questions
    ]
    about = "The pass rate on each kind of question, with the trials solved and judged."
    return [Table.of("Kinds of question", labels, rates, about, caution_of(*suites.values()))]


def _gap(ranking: Ranking, standing: Standing, naming: str) -> Entry:
    if not (gap := ranking.gap(standing, naming)):
        return _BLANK
    return entries.whole_difference(gap, standing.cells[ORIGINAL], standing.cells[naming])
