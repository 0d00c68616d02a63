"""The top of a report: each suite's models ranked, with their namings side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from soundplan.evaluation.report import numbers
from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.comparisons import Comparison
from soundplan.evaluation.report.facets import INCIDENTAL, PLAN, facets_of, labels_of
from soundplan.evaluation.report.results import Results
from soundplan.evaluation.report.table import Table, one_line, tidy
from soundplan.evaluation.trials import ORIGINAL, canonical
from soundplan.modulo.baselines import PREFIX
from soundplan.wording import counted

_MOST_GAPS_SAID = 3
_SIGNIFICANT = 0.05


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

    def merit(standing: Standing) -> list[float]:
        """Unjudged trials count against a standing, so that they cannot lift it."""
        return [c.rate_range[0] if (c := standing.cells.get(n)) else -1 for n in namings]

    found = [
        Standing(name, {naming: own[naming] for naming in namings if naming in own})
        for (_, name), own in standings.items()
    ]
    suite, question = numbers.suites_of(cells[0]), cells[0].question
    title = tidy(suite if question == PLAN else f"{suite} · question={question}")
    return Ranking(title, namings, sorted(found, key=merit, reverse=True), compared)


def side_by_side(ranking: Ranking) -> Table:
    rates, gaps, costs = [], [], []
    for naming in ranking.namings:
        cells = [standing.cells.get(naming) for standing in ranking.standings]
        rates.append((naming, [_rate(cell) if cell else "" for cell in cells]))
        gaps.append((f"{naming} gap", [_gap(ranking, s, naming) for s in ranking.standings]))
        spent = [numbers.dollars(cell.dollars_per_solved if cell else None) for cell in cells]
        costs.append((f"{naming} cost per solved", spent))
    labels = {"model": [standing.label for standing in ranking.standings]}
    return Table.of(ranking.title, labels, [*rates, *gaps, *costs])


def by_question(rankings: Sequence[Ranking]) -> list[Table]:
    """A table with a column for each kind of question, if there are several."""
    questions = list(dict.fromkeys(ranking.question for ranking in rankings))
    pooled = {ranking.question for ranking in rankings if ranking.spans_suites}
    rows: defaultdict[tuple[str, str, str], dict[str, str]] = defaultdict(dict)
    for ranking in (r for r in rankings if r.spans_suites or r.question not in pooled):
        for standing in ranking.standings:
            for naming, cell in standing.cells.items():
                rows[numbers.suites_of(cell), standing.label, naming][cell.question] = _rate(cell)
    labels = {name: [row[n] for row in rows] for n, name in enumerate(("suite", "model", "naming"))}
    rates = [(question, [row.get(question, "") for row in rows.values()]) for question in questions]
    return [Table.of("Kinds of question", labels, rates)] if len(questions) > 1 else []


def findings_of(ranking: Ranking) -> list[str]:
    """Sentences on which model is best, what renaming takes from it, and which is cheapest."""
    models = [s for s in ranking.standings if not s.label.startswith(PREFIX)]
    standings = models or ranking.standings
    leaders = (_leader(ranking, standings, naming) for naming in ranking.namings)
    return [*filter(None, leaders), *_losses(ranking, standings), *_cheapest(standings)]


def _leader(ranking: Ranking, standings: Sequence[Standing], naming: str) -> str:
    entries = [(s.label, c) for s in standings if (c := s.cells.get(naming)) and c.total]
    entries.sort(key=lambda entry: entry[1].rate_range[0], reverse=True)
    if not entries:
        return ""
    (name, best), *rest = _each_model_once(entries)
    rate = one_line(numbers.rate_of(best, numbers.count_of(best)))
    start = f"With {naming} names,"
    if not rest:
        return f"{start} {name} solves {rate}."
    if not best.solved:
        return f"{start} no judged trial is solved."
    (other, second), lead = rest[0], ranking.between(best, rest[0][1])
    if best.rate_range == second.rate_range:
        return f"{start} {name} solves {rate}, and is level with {other}."
    sentence = f"{start} {name} is best, at {rate}; next is {other}, at "
    sentence += one_line(numbers.rate_of(second, numbers.count_of(second)))
    if best.rate_range[0] <= second.rate_range[1]:
        return f"{sentence}. The unjudged trials could change that order."
    if lead and lead.p_holm >= _SIGNIFICANT:
        doubt = " ".join([f"Holm p {numbers.p_value(lead.p_holm)}", *_shared(lead, best, second)])
        return f"{sentence}. That lead may be chance ({doubt})."
    if not lead and best.interval[0] <= second.interval[1]:
        return f"{sentence}. Their intervals overlap."
    return f"{sentence}."


def _losses(ranking: Ranking, standings: Sequence[Standing]) -> Iterator[str]:
    for naming in ranking.namings:
        gaps = {s.label: gap for s in standings if (gap := ranking.gap(s, naming))}
        chosen = _each_model_once(
            [(s.label, s.cells[naming]) for s in standings if s.label in gaps]
        )
        said = [f"{label} {_change(gaps[label])}" for label, _ in chosen[:_MOST_GAPS_SAID]]
        more = "; the table has the rest" if len(gaps) > len(said) else ""
        if said:
            yield f"From original to {naming} names, {'; '.join(said)}{more}."


def _each_model_once(entries: list[tuple[str, Cell]]) -> list[tuple[str, Cell]]:
    """The first of each model, unless all are of one."""
    firsts: dict[str, tuple[str, Cell]] = {}
    for label, cell in entries:
        firsts.setdefault(cell.model, (label, cell))
    return list(firsts.values()) if len(firsts) > 1 else entries


def _change(gap: Comparison) -> str:
    size = f"{abs(100 * gap.difference):.1f} points"
    words = f"{'loses' if gap.difference < 0 else 'gains'} {size}" if gap.difference else "is level"
    _, *unjudged = numbers.difference_of(gap).split("\n")
    return one_line("\n".join([words, *unjudged]))


def _cheapest(standings: Sequence[Standing]) -> Iterator[str]:
    for naming in dict.fromkeys(naming for standing in standings for naming in standing.cells):
        cells = [(s.label, c) for s in standings if (c := s.cells.get(naming)) and c.solved]
        known = [(cost, name) for name, c in cells if (cost := c.dollars_per_solved) is not None]
        if known:
            (low, cheap), (high, dear) = min(known), max(known)
            upper = f", and up to {numbers.dollars(high)} with {dear}" if high > low else ""
            costs = f"{numbers.dollars(low)} with {cheap}{upper}"
            yield f"With {naming} names, a solved problem costs {costs}."


def _rate(cell: Cell) -> str:
    pending = f"{cell.pending:,} not run" if cell.pending else ""
    return numbers.rate_of(cell, numbers.count_of(cell), pending)


def _gap(ranking: Ranking, standing: Standing, naming: str) -> str:
    if not (gap := ranking.gap(standing, naming)):
        return ""
    shared = _shared(gap, standing.cells[ORIGINAL], standing.cells[naming])
    return numbers.difference_of(gap, numbers.points_range(gap.interval), *shared)


def _shared(comparison: Comparison, *cells: Cell) -> list[str]:
    """A difference on fewer problems than its cells have is not that of their rates."""
    is_fewer = comparison.problems < max(cell.problems for cell in cells)
    return [f"on {counted(comparison.problems, 'shared problem')}"] if is_fewer else []
