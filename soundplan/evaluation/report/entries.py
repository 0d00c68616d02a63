"""Figures as entries of a table: words for a reader, and the same as numbers for a spreadsheet."""

from soundplan.evaluation.report import numbers
from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.comparisons import Comparison
from soundplan.evaluation.report.table import Entry
from soundplan.evaluation.statistics import Interval, Score


def plain(text: str, number: float | None) -> Entry:
    return Entry(text, {"{}": number})


def count(number: int) -> Entry:
    return plain(f"{number:,}", number)


def amount(number: int | None) -> Entry:
    """Zero is left blank, so that a column of zeros is left out."""
    return plain(numbers.amount(number), number)


def dollars(number: float | None) -> Entry:
    return plain(numbers.dollars(number), number)


def p_value(p: float) -> Entry:
    return plain(numbers.p_value(p), p)


def solved(cell: Cell) -> Entry:
    return Entry(numbers.count_of(cell), {"{}": cell.solved, "judged": cell.total})


def rate(cell: Cell) -> Entry:
    unjudged = _unjudged(cell.errors, cell.rate_range)
    return Entry(numbers.rate_of(cell), {"{}": cell.rate, **unjudged})


def rate_interval(cell: Cell) -> Entry:
    if not cell.total:
        return Entry("")
    return Entry(numbers.percent_range(cell.interval), _ends("{}", cell.interval))


def pass_at_k(cell: Cell) -> Entry:
    if (k := len(cell.pass_at_k)) < 2:
        return Entry("")
    return Entry(f"{cell.pass_at_k[k]:.1%} @{k}", {"{}": cell.pass_at_k[k], "k": k})


def whole_rate(cell: Cell, with_problems: bool) -> Entry:
    """A cell in one entry."""
    problems = numbers.problems_of(cell) if with_problems and cell.problems != cell.total else ""
    pending = f"{cell.pending:,} not run" if cell.pending else ""
    return Entry(
        numbers.rate_of(cell, numbers.count_of(cell), problems, pending),
        {
            **_score(Score(cell.solved, cell.total)),
            **(_ends("{} 95% interval", cell.interval) if cell.total else {}),
            "{} problems": cell.problems,
            "{} not run": cell.pending or None,
            **_unjudged(cell.errors, cell.rate_range),
        },
    )


def horizon(cell: Cell) -> Entry:
    if not cell.horizon:
        return Entry("")
    return plain(numbers.steps(cell.horizon.steps), cell.horizon.steps)


def horizon_interval(cell: Cell) -> Entry:
    if not cell.horizon:
        return Entry("")
    low, high = cell.horizon.interval
    return Entry(numbers.steps_range(cell.horizon), {"{} low": low, "{} high": high})


def horizon_with_cut_off(cell: Cell) -> Entry:
    if not (found := cell.horizon_with_cut_off):
        return Entry("")
    text, (low, high) = (
        f"{numbers.steps(found.steps)}\n{numbers.steps_range(found)}",
        found.interval,
    )
    return Entry(text, {"{}": found.steps, "{} low": low, "{} high": high})


def lengths(cell: Cell) -> Entry:
    low, high = min(cell.by_length), max(cell.by_length)
    return Entry(f"{low:,} to {high:,}", {"{} low": low, "{} high": high})


def share(part: int, whole: int) -> Entry:
    if not whole:
        return Entry("")
    values = {"{}": part / whole, "{} count": part, "{} of": whole}
    return Entry(f"{numbers.percent(part / whole)}\n{part}/{whole}", values)


def score(found: Score) -> Entry:
    share = numbers.percent(found.solved / found.samples)
    return Entry(f"{share}\n{found.solved}/{found.samples}", _score(found))


def difference(comparison: Comparison) -> Entry:
    unjudged = _unjudged(comparison.unjudged, _points(comparison.difference_range))
    values = {"{}": 100 * comparison.difference, **unjudged}
    return Entry(numbers.difference_of(comparison), values)


def difference_interval(comparison: Comparison) -> Entry:
    interval = comparison.interval
    return Entry(numbers.points_range(interval), _ends("{}", _points(interval)))


def whole_difference(comparison: Comparison, *cells: Cell) -> Entry:
    """A comparison of `cells` in one entry."""
    details = numbers.points_range(comparison.interval), *numbers.shared_of(comparison, *cells)
    return Entry(
        numbers.difference_of(comparison, *details),
        {
            **difference(comparison).numbers,
            **_ends("{} 95% interval", _points(comparison.interval)),
            "{} problems": comparison.problems,
        },
    )


def _score(found: Score) -> dict[str, float | None]:
    share = found.solved / found.samples if found.samples else None
    return {"{} rate": share, "{} solved": found.solved, "{} judged": found.samples}


def _unjudged(trials: int, reach: Interval) -> dict[str, float]:
    return {"{} unjudged": trials, **_ends("{} unjudged", reach)} if trials else {}


def _ends(name: str, interval: Interval) -> dict[str, float]:
    return {f"{name} low": interval[0], f"{name} high": interval[1]}


def _points(interval: Interval) -> Interval:
    return 100 * interval[0], 100 * interval[1]
