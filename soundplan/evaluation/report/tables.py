"""The tables of a report, as strings that the terminal and the page both show."""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple, TypeVar

from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.comparisons import Comparison
from soundplan.wording import printable

T = TypeVar("T")
Columns = dict[str, Callable[[T], str]]

_NAMES = ("suite", "naming", "model", "strategy", "variant")


class Table(NamedTuple):
    """The first `labels` columns hold names, and the others figures."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int


def tables_of(cells: Sequence[Cell], comparisons: Sequence[Comparison]) -> list[Table]:
    tables = [
        _rates(cells),
        _contrasts("Renaming gap: renamed minus original", "naming", cells, comparisons),
        _contrasts("Strategy against strategy", "strategy", cells, comparisons),
    ]
    return [table for table in tables if table.rows]


def as_text(table: Table) -> str:
    rows = [[" ".join(printable(text).split()) for text in r] for r in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            text.ljust(width) if place < table.labels else text.rjust(width)
            for place, (text, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    ]
    return "\n".join([table.title, *lines])


def _rates(cells: Sequence[Cell]) -> Table:
    labels: Columns[Cell] = {name: attrgetter(name) for name in _NAMES}
    figures: Columns[Cell] = {
        "solved": lambda c: f"{c.solved}/{c.total}",
        "rate": lambda c: "" if c.rate is None else f"{c.rate:.1%}",
        "95% interval": lambda c: "{:.1%} to {:.1%}".format(*c.interval) if c.total else "",
        "pass@k": lambda c: f"{c.pass_at_k[k]:.1%} @{k}" if (k := len(c.pass_at_k)) > 1 else "",
        "calls": lambda c: f"{c.used['calls']:,}",
        "tokens in": lambda c: _amount(c.used["input_tokens"]),
        "tokens out": lambda c: _amount(c.used["output_tokens"]),
        "inferred": lambda c: _amount(c.inferred),
        "reading unknown": lambda c: _amount(c.reading_unknown),
        "unreadable": lambda c: _amount(c.unreadable),
        "unjudged": lambda c: _amount(c.errors),
        "not run": lambda c: _amount(c.pending),
    }
    return _table("Pass rates", cells, labels, figures)


def _contrasts(
    title: str, kind: str, cells: Sequence[Cell], comparisons: Sequence[Comparison]
) -> Table:
    def label(name: str) -> Callable[[Comparison], str]:
        def text(comparison: Comparison) -> str:
            first, second = (getattr(cells[place], name) for place in comparison.cells)
            if name == kind:
                return second if kind == "naming" else f"{second} minus {first}"
            return " / ".join(filter(None, dict.fromkeys((second, first))))

        return text

    figures: Columns[Comparison] = {
        "problems": lambda c: f"{c.problems:,}",
        "won": lambda c: f"{c.second_better:,}",
        "lost": lambda c: f"{c.first_better:,}",
        "points": lambda c: f"{100 * c.difference:+.1f}",
        "95% interval": lambda c: " to ".join(f"{100 * end:+.1f}" for end in c.interval),
        "p": lambda c: f"{c.p_value:.3f}" if c.p_value >= 0.001 else "<0.001",
        "test": lambda c: c.test,
    }
    chosen = [comparison for comparison in comparisons if comparison.kind == kind]
    return _table(title, chosen, {name: label(name) for name in _NAMES}, figures)


def _table(title: str, items: Sequence[T], labels: Columns[T], figures: Columns[T]) -> Table:
    """A column with nothing in it is left out."""
    columns = {name: [text(item) for item in items] for name, text in (labels | figures).items()}
    header = [name for name, column in columns.items() if any(column)]
    rows = [list(row) for row in zip(*map(columns.__getitem__, header), strict=True)]
    return Table(title, header, rows, sum(name in labels for name in header))


def _amount(count: int | None) -> str:
    return f"{count:,}" if count else ""
