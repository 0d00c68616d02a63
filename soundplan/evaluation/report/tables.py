"""The tables of a report, which the terminal, the page and the LaTeX file all show."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TypeVar

from soundplan.evaluation.report import entries, numbers
from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.comparisons import Comparison
from soundplan.evaluation.report.facets import NAMES, OF_QUESTION, PLAN, facets_of, labels_of, shown
from soundplan.evaluation.report.overview import by_question, rankings_of
from soundplan.evaluation.report.results import Results
from soundplan.evaluation.report.sharing import caution_of
from soundplan.evaluation.report.table import Entry, Table, tidy
from soundplan.evaluation.trials import ORIGINAL

T = TypeVar("T")
Columns = dict[str, Callable[[T], Entry]]

_MOST_PAIRS_PRINTED = 30
_RATES: Columns[Cell] = {
    "solved": entries.solved,
    "rate": entries.rate,
    "95% interval": entries.rate_interval,
    "pass@k": entries.pass_at_k,
    "calls": lambda c: entries.count(c.used["calls"]),
    "inferred": lambda c: entries.amount(c.inferred),
    "reading unknown": lambda c: entries.amount(c.reading_unknown),
    "unreadable": lambda c: entries.amount(c.unreadable),
    "not run": lambda c: entries.amount(c.pending),
    "not asked": lambda c: entries.amount(c.undecided),
}
_COSTS: Columns[Cell] = {
    "cost": lambda c: entries.dollars(c.used["dollars"]),
    "cost per solved": lambda c: entries.dollars(c.dollars_per_solved),
    "tokens in": lambda c: entries.amount(c.used["input_tokens"]),
    "cached": lambda c: entries.amount(c.used["cached_tokens"]),
    "tokens out": lambda c: entries.amount(c.used["output_tokens"]),
    "reasoning": lambda c: entries.amount(c.used["reasoning_tokens"]),
}
_CLAIMS: Columns[Cell] = {
    "false claims": lambda c: entries.share(c.false_claims, c.total - c.unsolvable),
    "missed claims": lambda c: entries.share(c.missed_claims, c.unsolvable),
}
_HORIZONS: Columns[Cell] = {
    "horizon": entries.horizon,
    "95% interval": entries.horizon_interval,
    "lengths": entries.lengths,
    "unjudged": lambda c: entries.amount(c.errors),
    "cut off": lambda c: entries.amount(c.cut_off),
    "if those failed": entries.horizon_with_cut_off,
    "no horizon": lambda c: Entry(c.horizon_reason or ""),
}
_CONTRASTS: Columns[Comparison] = {
    "points": entries.difference,
    "95% interval": entries.difference_interval,
    "p": lambda c: entries.p_value(c.p_value),
    "Holm p": lambda c: entries.p_value(c.p_holm),
    "problems": lambda c: entries.count(c.problems),
    "won": lambda c: entries.count(c.second_better),
    "lost": lambda c: entries.count(c.first_better),
    "test": lambda c: Entry(c.test),
}
_ABOUT_RATES = "The share of judged trials that passed, with its 95% interval over problems."
_ABOUT_POOLS = f"{_ABOUT_RATES} A problem counts once, however many seeds it has."
_ABOUT_COSTS = "The dollars and tokens for all judged trials, failed ones too."
_ABOUT_CLAIMS = (
    "A claim that there is no plan is false if the problem has one, and missed if the problem has "
    "none and the model did not say so."
)
_ABOUT_HORIZONS = (
    "The length of best known plan at which the fitted pass rate falls to a half, with its 95% "
    "interval. Replies that were cut off at the token limit are left out of it."
)
_ABOUT_CONTRASTS = (
    "Differences of pass rates in percentage points, paired by problem, with 95% intervals and "
    "two-sided p-values. Holm p is corrected for the number of comparisons."
)
_ON_SHARED = "The cells have different problems, and each row counts only those that its two share."


def tables_of(report: Results) -> list[Table]:
    """Their rows are in the order of the rankings."""
    rankings = rankings_of(report)
    ranked = (cell for ranking in rankings if not ranking.spans_suites for cell in ranking.cells)
    rank = {place: n for n, place in enumerate(p for cell in ranked for p in cell.cells)}
    cells = sorted(report.cells, key=lambda cell: rank[cell.cells[0]])
    pooled = sorted(report.pooled, key=lambda c: (len(c.pooled_over), rank[c.cells[0]]))
    costly = [c for c in cells if c.total and (c.used["input_tokens"] or c.used["output_tokens"])]
    claiming = [c for c in cells if c.unsolvable or c.false_claims]
    measured = [c for c in cells if c.horizon or (c.question == PLAN and c.by_length)]
    tables = [
        _of_cells("Pass rates", cells, _RATES, _ABOUT_RATES),
        *by_question(rankings),
        _of_cells("Horizon", measured, _HORIZONS, _ABOUT_HORIZONS),
        _of_cells("Claims of no plan", claiming, _CLAIMS, _ABOUT_CLAIMS),
        _of_cells("Cost", costly, _COSTS, _ABOUT_COSTS),
        *_contrasts("", report.cells, report.comparisons, rank),
        _of_cells("Pooled pass rates", pooled, _RATES, _ABOUT_POOLS),
        _of_cells("Pooled horizon", [c for c in pooled if c.horizon], _HORIZONS, _ABOUT_HORIZONS),
        *_contrasts(", pooled", report.pooled, report.pooled_comparisons, rank),
    ]
    return [table for table in tables if table.rows]


def cautions_of(report: Results) -> list[str]:
    """What a reader must know before comparing the figures."""
    mixed = [cell for cell in report.cells if len(cell.wordings) > 1]
    cautions = [
        f"The cell {tidy(cell.label)} mixes prompt wordings "
        f"{' and '.join(map(str, cell.wordings))}: its trials were not all asked in the same words."
        for cell in mixed
    ]
    users: dict[tuple[int, ...], list[Cell]] = {}
    for cell in report.cells:
        users.setdefault(cell.wordings, []).append(cell)
    if len(plain := sorted(key for key in users if len(key) == 1)) > 1:
        older = "; ".join(tidy(cell.label) for key in plain[:-1] for cell in users[key])
        cautions.append(f"These cells were asked in an older prompt wording than others: {older}.")
    return cautions


def _of_cells(title: str, cells: Sequence[Cell], figures: Columns[Cell], about: str) -> Table:
    labels = {name: [getattr(cell, name) for cell in cells] for name in (*NAMES, "variant")}
    if pooled := any(cell.pooled_over for cell in cells):
        labels["suite"] = [*map(numbers.suites_of, cells)]
        labels["variant"] = _settings(cells, "", labels)
        labels["seeds"] = [*map(_seeds, cells)]
    if caution := _caution(cells):
        figures = {**figures, "problems": lambda cell: entries.count(cell.problems)}
    columns = [(name, [*map(entry, cells)]) for name, entry in figures.items()]
    links = () if pooled else [cell.cells[0] for cell in cells]
    return Table.of(title, labels, columns, about, caution, links)


def _caution(cells: Sequence[Cell]) -> str:
    """Nobody takes two suites, or two kinds of question, for the same problems."""
    groups: defaultdict[tuple[str, str], list[Cell]] = defaultdict(list)
    for cell in cells:
        groups["" if "suite" in cell.pooled_over else cell.suite, cell.question].append(cell)
    return caution_of(*groups.values())


def _contrasts(
    suffix: str, cells: Sequence[Cell], comparisons: Sequence[Comparison], rank: dict[int, int]
) -> Iterator[Table]:
    def order(comparison: Comparison) -> list[int]:
        first, second = (cells[place] for place in comparison.cells)
        return [len(first.pooled_over), rank[first.cells[0]], rank[second.cells[0]]]

    for (kind, is_gap), some in groupby(comparisons, lambda c: (c.kind, c.is_gap)):
        chosen = sorted(some, key=order)
        seconds = [cells[comparison.cells[1]] for comparison in chosen]
        labels = {name: [getattr(cell, name) for cell in seconds] for name in NAMES}
        labels["suite"] = [_shared_suites(*(cells[place] for place in c.cells)) for c in chosen]
        labels[kind] = [c.second if is_gap else f"{c.second} minus {c.first}" for c in chosen]
        labels["variant"] = _settings(seconds, kind, labels, [cells[c.cells[0]] for c in chosen])
        columns = [(name, [*map(entry, chosen)]) for name, entry in _CONTRASTS.items()]
        title = f"Renaming gap{suffix}: renamed minus {ORIGINAL}"
        title = title if is_gap else f"{kind.capitalize()} against {kind}{suffix}"
        mixed = _caution([cells[place] for place in sorted({p for c in chosen for p in c.cells})])
        table = Table.of(title, labels, columns, _ABOUT_CONTRASTS, mixed and _ON_SHARED)
        # The pairs of models or settings grow as the square of their number.
        yield table if is_gap or kind == "strategy" else replace(table, most=_MOST_PAIRS_PRINTED)


def _settings(
    cells: Sequence[Cell], kind: str, labels: dict[str, list[str]], others: Sequence[Cell] = ()
) -> list[str]:
    """For each row, the settings that it does not share with all. No two rows read alike."""
    pooled = ("seed",) if any(cell.pooled_over for cell in cells) else ()
    implied = OF_QUESTION if kind == "question" else ()
    without = {*NAMES, kind, "question", *pooled, *implied}
    words = labels_of([*map(facets_of, cells)], without)
    if kind != "question" and any(cell.question != PLAN for cell in cells):
        asked = zip(cells, words, strict=True)
        words = [" · ".join(filter(None, (f"question={c.question}", text))) for c, text in asked]
    rows = list(zip(*(v for key, v in labels.items() if key != "variant"), words, strict=True))
    repeats = Counter(rows)
    return [
        " / ".join(filter(None, dict.fromkeys((one.variant, other.variant))))
        if repeats[row] > 1
        else row[-1]
        for row, one, other in zip(rows, cells, others or cells, strict=True)
    ]


def _seeds(cell: Cell) -> str:
    return f"seed={shown('seed', cell.settings)}" if "seed" in cell.settings else ""


def _shared_suites(first: Cell, second: Cell) -> str:
    if "suite" not in first.pooled_over:
        return first.suite
    return numbers.suites([n for n in first.suite.split(" + ") if n in second.suite.split(" + ")])
