"""Figures in words, the same in every table, plot and sentence of a report."""

from collections.abc import Sequence
from math import floor, log10

from soundplan.evaluation.fitting import Horizon
from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.comparisons import Comparison
from soundplan.evaluation.statistics import Interval
from soundplan.wording import counted

_MOST_SUITES_NAMED = 3


def percent(rate: float) -> str:
    """Only none and all are shown as 0.0% and 100.0%."""
    if 0 < rate < 0.0005 or 0.9995 <= rate < 1:
        return "<0.1%" if rate < 0.5 else ">99.9%"
    return f"{rate:.1%}"


def percent_range(interval: Interval) -> str:
    return "{:.1%} to {:.1%}".format(*interval)


def points_range(interval: Interval) -> str:
    return " to ".join(map(points, interval))


def points(difference: float) -> str:
    """What rounds to nothing has no sign, so that it is taken for neither a gain nor a loss."""
    return f"{100 * difference:+.1f}" if round(100 * difference, 1) else "0.0"


def suites_of(cell: Cell) -> str:
    return suites(cell.suite.split(" + ")) if "suite" in cell.pooled_over else cell.suite


def suites(names: Sequence[str]) -> str:
    """Many are only counted, but for the first and the last."""
    if len(names) <= _MOST_SUITES_NAMED:
        return " + ".join(names)
    return f"{len(names)} suites, {names[0]} to {names[-1]}"


def count_of(cell: Cell) -> str:
    return f"{cell.solved}/{cell.total}"


def problems_of(cell: Cell) -> str:
    return counted(cell.problems, "problem")


def shared_of(comparison: Comparison, *cells: Cell) -> list[str]:
    """A difference on fewer problems than its cells have is not that of their rates."""
    is_fewer = comparison.problems < max(cell.problems for cell in cells)
    return [f"on {counted(comparison.problems, 'shared problem')}"] if is_fewer else []


def unjudged_of(cell: Cell) -> str:
    return f"{cell.errors:,} unjudged: {percent_range(cell.rate_range)}" if cell.errors else ""


def rate_of(cell: Cell, *details: str) -> str:
    """A rate is never shown without its unjudged trials, which are on a line of their own."""
    rate = "none" if cell.rate is None else percent(cell.rate)
    return "\n".join(filter(None, (rate, *details, unjudged_of(cell))))


def difference_of(comparison: Comparison, *details: str) -> str:
    lines = [points(comparison.difference), *details]
    if comparison.unjudged:
        reach = points_range(comparison.difference_range)
        lines.append(f"{comparison.unjudged:,} unjudged: {reach}")
    return "\n".join(lines)


def steps(length: float) -> str:
    return f"{length:,.{int(length < 100)}f} steps"


def steps_range(horizon: Horizon) -> str:
    low, high = horizon.interval
    if low is None or high is None:
        return f"{high:,} or fewer" if low is None else f"{low:,} or more"
    return f"{low:,} to {high:,}"


def horizon_of(cell: Cell) -> str:
    horizon = cell.horizon
    return f"{steps(horizon.steps)} ({steps_range(horizon)})" if horizon else "none"


def p_value(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "<0.001"


def dollars(amount: float | None) -> str:
    """To the cent, and to three digits where that is finer."""
    if amount is None:
        return ""
    places = max(2, 2 - floor(log10(float(f"{amount:.3g}")))) if amount else 2
    return f"${amount:,.{places}f}"


def amount(count: int | None) -> str:
    return f"{count:,}" if count else ""
