"""The plots of a report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil
from typing import Any, NamedTuple

from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.drawing import INK, PALETTE, bars, canvas, lines, svg_of, tidy

_NAMES = ("suite", "model", "strategy", "naming", "variant")
_MOST_PANELS = 12
_MOST_ROWS = 80
_MOST_LENGTHS = 12
_NAMING_COLOURS = ("original", "deceptive", "classic", "random", "swap")


class Plot(NamedTuple):
    title: str
    caption: str
    svg: str


def plots_of(cells: Sequence[Cell]) -> list[Plot]:
    judged = [cell for cell in cells if cell.total]
    if not judged:
        return []
    with canvas():
        plots = [draw(judged) for draw in (_rates, _by_length, _by_calls, _failures, _tokens)]
    return [plot for plot in plots if plot]


def _rates(cells: Sequence[Cell]) -> Plot:
    rows = _split(cells, "naming")
    shown = dict(list(rows.items())[:_MOST_ROWS])
    colours = _colours([cell.naming for cell in cells], _NAMING_COLOURS)
    thickest = max(map(len, shown.values()))
    axes = bars(list(shown), row_height=0.14 + 0.11 * thickest)
    handles = {}
    for row, group in enumerate(shown.values()):
        for place, cell in enumerate(group):
            y, colour = row + (place - (len(group) - 1) / 2) * 0.75 / thickest, colours[cell.naming]
            axes.plot(cell.interval, (y, y), color=colour, linewidth=2, alpha=0.55)
            (handles[cell.naming],) = axes.plot(cell.rate, y, "o", color=colour, markersize=5.5)
    axes.set_xlim(-0.02, 1.02)
    axes.xaxis.set_major_formatter("{x:.0%}")
    caption = "Each dot is a cell's pass rate, and its line the 95% interval."
    return Plot("Pass rate", caption + _left_off(rows, _MOST_ROWS), svg_of(axes.figure, handles))


def _by_length(cells: Sequence[Cell]) -> Plot | None:
    panels = _split([cell for cell in cells if cell.by_length], "naming")
    if not panels:
        return None
    colours = _colours([cell.naming for cell in cells], _NAMING_COLOURS)
    shown = dict(list(panels.items())[:_MOST_PANELS])
    handles = {}
    grid = lines(list(shown), "optimal plan length")
    for axes, group in zip(grid, shown.values(), strict=True):
        for place, cell in enumerate(group):
            points = _pooled(cell)
            (handles[cell.naming],) = axes.plot(
                list(points),
                list(points.values()),
                color=colours[cell.naming],
                **_nested(place, group),
            )
    caption = "The share of trials solved, for problems whose shortest plan is known."
    if any(len(cell.by_length) > _MOST_LENGTHS for cell in cells):
        caption += " Where there are many lengths, neighbours are pooled."
    caption += _left_off(panels, _MOST_PANELS)
    return Plot("Success by plan length", caption, svg_of(grid[0].figure, handles))


def _by_calls(cells: Sequence[Cell]) -> Plot | None:
    panels = {
        title: group
        for title, group in _split(cells, "strategy").items()
        if any(cell.used["most_calls"] > 1 or cell.strategy != "once" for cell in group)
    }
    if not panels:
        return None
    colours = _colours([cell.strategy for cell in cells], ("backprompt", "once"))
    shown = dict(list(panels.items())[:_MOST_PANELS])
    handles = {}
    grid = lines(list(shown), "calls for one problem")
    most = max(2, *(cell.used["most_calls"] for cell in cells))
    for axes, group in zip(grid, shown.values(), strict=True):
        resampled = any(cell.strategy == "resample" for cell in group)
        for place, cell in enumerate(group):
            style = {"color": colours[cell.strategy], **_nested(place, group)}
            label, points = cell.strategy, _curve(cell, most)
            if cell.strategy == "resample":
                label, style = "resample (baseline)", _BASELINE
            (handles[label],) = axes.plot(list(points), list(points.values()), **style)
            if cell.strategy == "once" and len(cell.pass_at_k) > 1 and not resampled:
                estimate = {k: rate for k, rate in cell.pass_at_k.items() if k <= most}
                (handles["pass@k of once (baseline)"],) = axes.plot(
                    list(estimate), list(estimate.values()), **_BASELINE
                )
        axes.set_xlim(0.7, most + 0.3)
    caption = "The share of trials solved within so many calls. " + (
        "The dashed baseline asks afresh each time, so a strategy earns its feedback only above it."
        if any("baseline" in label for label in handles)
        else "Run the strategy resample too, for a baseline at equal budget."
    )
    caption += _left_off(panels, _MOST_PANELS)
    return Plot("Success by calls spent", caption, svg_of(grid[0].figure, handles))


def _failures(cells: Sequence[Cell]) -> Plot | None:
    kinds: Counter[str] = sum((Counter(cell.failures) for cell in cells), Counter())
    if not kinds:
        return None
    named = [kind for kind, _ in kinds.most_common(len(PALETTE) - (len(kinds) > len(PALETTE)))]
    failing = [cell for cell in cells if cell.failures]
    parts = {kind: [c.failures.get(kind, 0) / c.total for c in failing] for kind in named}
    if rest := kinds.keys() - named:
        parts["other"] = [sum(c.failures.get(k, 0) for k in rest) / c.total for c in failing]
    caption = "The share of a cell's trials that failed, by the first flaw of the last attempt."
    svg = _stacked(_labels(failing, cells), parts, "{x:.0%}")
    return Plot("Failures by kind", caption + _left_off(failing, _MOST_ROWS), svg)


def _tokens(cells: Sequence[Cell]) -> Plot | None:
    known = [cell for cell in cells if cell.used["input_tokens"] and cell.used["output_tokens"]]
    if not known:
        return None
    parts = {k: [c.used[f"{k}_tokens"] / c.total for c in known] for k in ("input", "output")}
    caption = "The mean for one trial, in cells where every reply gave its counts."
    svg = _stacked(_labels(known, cells), parts, "{x:,.0f}")
    return Plot("Tokens used", caption + _left_off(known, _MOST_ROWS), svg)


_BASELINE: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 1.3, "zorder": 3}


def _stacked(labels: list[str], parts: dict[str, list[float]], ticks: str) -> str:
    labels = labels[:_MOST_ROWS]
    axes, left, handles = bars(labels, row_height=0.22), [0.0] * len(labels), {}
    for (name, widths), colour in zip(parts.items(), PALETTE, strict=False):
        widths = widths[:_MOST_ROWS]
        handles[name] = axes.barh(range(len(labels)), widths, 0.7, left, color=colour)
        left = [start + width for start, width in zip(left, widths, strict=True)]
    axes.xaxis.set_major_formatter(ticks)
    return svg_of(axes.figure, handles)


def _pooled(cell: Cell) -> dict[float, float]:
    """The rate at each length. A length that only one problem has would be all or nothing."""
    lengths = list(cell.by_length)
    size, points = ceil(len(lengths) / _MOST_LENGTHS), {}
    for start in range(0, len(lengths), size):
        part = {length: cell.by_length[length] for length in lengths[start : start + size]}
        total = sum(score.samples for score in part.values())
        middle = sum(length * score.samples for length, score in part.items()) / total
        points[middle] = sum(score.solved for score in part.values()) / total
    return points


def _curve(cell: Cell, most: int) -> dict[int, float]:
    """The curve ends at the cell's budget, as nothing is known of what more calls would solve."""
    budget = 1 if cell.strategy == "once" else cell.settings.get("budget calls", most)
    points, share = {}, cell.by_calls.get(0, 0.0)
    for calls in range(1, min(budget, most) + 1):
        share = points[calls] = cell.by_calls.get(calls, share)
    return points


def _nested(place: int, group: Sequence[Cell]) -> dict[str, Any]:
    """Later lines are thinner, so that equal lines do not hide each other."""
    behind = min(len(group) - 1 - place, 3)
    return {"marker": "o", "markersize": 2.5 + 1.7 * behind, "linewidth": 1.1 + 0.8 * behind}


def _split(cells: Sequence[Cell], within: str) -> dict[str, list[Cell]]:
    """Cells that differ only in `within`, under what tells them from the others."""
    groups: defaultdict[str, list[Cell]] = defaultdict(list)
    for cell, label in zip(cells, _labels(cells, cells, within), strict=True):
        groups[label].append(cell)
    return groups


def _labels(cells: Sequence[Cell], among: Sequence[Cell], without: str = "") -> list[str]:
    names = [n for n in _NAMES if n != without and len({getattr(c, n) for c in among}) > 1]
    return [
        tidy(" · ".join(filter(None, (getattr(cell, name) for name in names))) or cell.model)
        for cell in cells
    ]


def _colours(names: Sequence[str], first: Sequence[str]) -> dict[str, str]:
    """The common names keep their colours from one report to the next."""
    return {n: PALETTE[i % len(PALETTE)] for i, n in enumerate(dict.fromkeys([*first, *names]))}


def _left_off(items: Any, most: int) -> str:
    return f" The first {most} of {len(items)} are drawn." if len(items) > most else ""
