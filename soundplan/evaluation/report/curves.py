"""Plots of the pass rate against something: cost, plan length or calls."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle, groupby
from math import ceil, sqrt
from statistics import geometric_mean
from typing import Any

from soundplan.canvas import INK
from soundplan.evaluation.report import numbers
from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.drawing import (
    ACROSS,
    LINE,
    SMALL,
    WIDTH,
    Colours,
    Drawn,
    NamedPoint,
    footnote,
    frame,
    name_points,
    wrapped,
    write,
)
from soundplan.evaluation.report.overview import Ranking
from soundplan.evaluation.report.table import one_line, tidy
from soundplan.evaluation.statistics import Score

_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
_MOST_LENGTHS = 8
_HORIZON_BINS = 16
_NAMES_IN_A_FIGURE = 16  # lines


def against_cost_figures(ranking: Ranking, colours: Colours) -> Drawn:
    """Each naming has figures of its own, all on one scale, so that no interval hides another."""
    costs, caution = [*map(_mean_cost, ranking.cells)], ranking.caution
    for naming, colour in colours.items():
        subject = f"{ranking.title} · {naming}" if len(ranking.namings) > 1 else ranking.title
        named = [(s.label, s.cells[naming]) for s in ranking.standings if naming in s.cells]
        points = sorted(_point(label, cell) for label, cell in named)
        lines = sum(len(point.lines) for point in points)
        figures = min(len(points), ceil(lines / _NAMES_IN_A_FIGURE))
        note = f"{caution} {'Grey points are named in another figure.' * (figures > 1)}"
        # Neighbours in cost go to different figures, which leaves room for their names.
        for part in (points[n::figures] for n in range(figures)):
            title, height = f"Pass rate against cost: {subject}", max(2.4, 0.23 * lines / figures)
            axes = _shares(title, {naming: colour}, note, "dollars for a trial", 0, height)
            _dollars_across(axes, min(costs), max(costs))
            axes.plot(
                [p.x for p in points], [p.y for p in points], ".", color=INK, alpha=0.2, mew=0
            )
            for point in part:
                axes.plot((point.x, point.x), point.interval, color=colour, alpha=0.5, linewidth=1)
                axes.plot(point.x, point.y, "o", color=colour, markersize=5, zorder=3)
            name_points(axes, part)
            yield subject, axes.figure


def _mean_cost(cell: Cell) -> float:
    return float(cell.used["dollars"] / cell.total)


def _point(label: str, cell: Cell) -> NamedPoint:
    lines = wrapped(f"{label} ({numbers.count_of(cell)})", 36) + wrapped(numbers.unjudged_of(cell))
    return NamedPoint(_mean_cost(cell), cell.rate or 0, cell.interval, lines)


def _dollars_across(axes: Any, least: float, most: float) -> None:
    from matplotlib.ticker import LogLocator, NullFormatter

    if least:
        axes.set(xscale="log", xlim=(least / 2, most * 2))
        steps = (1, 2, 5) if most < 8 * least else (1,)
        axes.xaxis.set_major_locator(LogLocator(subs=steps, numticks=6))
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(-0.05 * (most or 1), 1.1 * (most or 1))
    axes.xaxis.set_major_formatter(lambda x, _: "$" + f"{x:,.12f}".rstrip("0").rstrip("."))


def _count(cell: Cell) -> str:
    return one_line("\n".join(filter(None, (numbers.count_of(cell), numbers.unjudged_of(cell)))))


def by_length_figures(ranking: Ranking, colours: Colours) -> Drawn:
    lengths = sorted({length for cell in ranking.cells for length in cell.by_length})
    size = ceil(len(lengths) / _MOST_LENGTHS)
    bins = [lengths[start : start + size] for start in range(0, len(lengths), size)]
    ticks = [f"{b[0]}\N{EN DASH}{b[-1]}" if len(b) > 1 else str(b[0]) for b in bins]
    caution = ranking.caution
    for standing in ranking.standings:
        subject, cells = f"{ranking.title} · {standing.label}", standing.cells.values()
        notes = [f"{tidy(c.naming)}: {numbers.unjudged_of(c)}" for c in cells if c.errors]
        own = {naming: colours[naming] for naming in standing.cells}
        axes = _shares(subject, own, caution, "length of best known plan", len(cells) + len(notes))
        axes.set_xlim(-0.5, len(bins) - 0.5)
        axes.set_xticks(range(len(bins)), ticks, fontsize=SMALL)
        footnote(axes.figure, notes)
        box, height = axes.get_position(), (len(cells) + len(notes)) * LINE
        for row, cell in enumerate(cells):
            scores = {x: s for x, b in enumerate(bins) if (s := _summed(cell, b)).samples}
            colour, shift = colours[cell.naming], (row - (len(cells) - 1) / 2) * 0.3 / len(cells)
            rates = {x + shift: solved / total for x, (solved, total) in scores.items()}
            axes.plot([*rates], [*rates.values()], color=colour, linewidth=1.1)
            sizes = [_size(score.samples) ** 2 for score in scores.values()]
            axes.scatter([*rates], [*rates.values()], sizes, color=colour, linewidths=0, zorder=3)
            for x, score in scores.items():
                across = (box.x0 + box.width * (x + 0.5) / len(bins)) * WIDTH
                text, fit = f"{score.solved}/{score.samples}", 55 / (2 * len(str(cell.total)) + 1)
                style = {"color": colour, "ha": "center", "fontsize": min(SMALL - 0.5, fit)}
                write(axes.figure, across, height - (row + 0.6) * LINE, text, **style)
        yield subject, axes.figure


def horizon_figures(ranking: Ranking, colours: Colours) -> Drawn:
    """All figures of a ranking have one scale."""
    lengths = [length for cell in ranking.cells for length in cell.by_length if length]
    least, most = min(lengths), max(lengths)
    edges = [least * (most / least) ** (n / _HORIZON_BINS) for n in range(1, _HORIZON_BINS)]
    for standing in ranking.standings:
        subject, cells = f"{ranking.title} · {standing.label}", standing.cells.values()
        notes = [line for cell in cells for line in wrapped(_horizon_note(cell), ACROSS + 10)]
        own = {naming: colours[naming] for naming in standing.cells}
        axes = _shares(
            f"Horizon: {subject}", own, ranking.caution, "length of best known plan", len(notes)
        )
        axes.set(xscale="log", xlim=(least / 1.15, most * 1.15))
        ticks = [2**n for n in range(most.bit_length()) if 2**n >= least / 1.15]
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.minorticks_off()
        footnote(axes.figure, notes)
        for row, cell in enumerate(cells):
            colour, tried = colours[cell.naming], [length for length in cell.by_length if length]
            for _, some in groupby(tried, lambda length: bisect(edges, length)):
                score = _summed(cell, group := [*some])
                point = geometric_mean(group), score.solved / score.samples
                axes.plot(*point, "o", color=colour, ms=_size(score.samples), mew=0, alpha=0.6)
            horizon = cell.horizon
            assert horizon
            across = [tried[0] * (tried[-1] / tried[0]) ** (n / 99) for n in range(100)]
            axes.plot(across, [*map(horizon.rate_at, across)], color=colour, linewidth=1.1)
            (low, high), y = horizon.interval, 0.5 + 0.04 * (row - (len(cells) - 1) / 2)
            axes.plot((low or tried[0], high or tried[-1]), (y, y), color=colour, linewidth=2.5)
            axes.plot(horizon.steps, y, "|", color=INK, markersize=7)
        yield subject, axes.figure


def _horizon_note(cell: Cell) -> str:
    cut_off = f"{cell.cut_off:,} cut off, which fail in the points" if cell.cut_off else ""
    parts = numbers.horizon_of(cell), _count(cell), cut_off
    return f"{tidy(cell.naming)}: {', '.join(filter(None, parts))}"


def _summed(cell: Cell, lengths: Sequence[int]) -> Score:
    scores = [cell.by_length[length] for length in lengths if length in cell.by_length]
    return Score(sum(s.solved for s in scores), sum(s.samples for s in scores))


def by_calls_figures(ranking: Ranking, colours: Colours) -> Drawn:
    most = max(2, *(cell.used["most_calls"] for cell in ranking.cells))
    if all(cell.strategy == "once" for cell in ranking.cells):
        return
    panels: defaultdict[tuple[str, str], list[tuple[str, Cell]]] = defaultdict(list)
    for standing in ranking.standings:
        for naming, cell in standing.cells.items():
            rest = standing.label.removeprefix(tidy(cell.model)).removeprefix(" · ")
            panels[cell.model, naming].append((rest or cell.strategy, cell))
    caution = ranking.caution
    for (model, naming), entries in panels.items():
        curves = list(_curves(sorted(entries, key=lambda entry: entry[0]), most))
        labels = ["\n".join(wrapped(label, 64)) for label, _, _ in curves]
        subject, colour = f"{ranking.title} · {model} · {naming}", colours[naming]
        lines = sum(label.count("\n") + 1 for label in labels)
        axes = _shares(subject, {naming: colour}, caution, "calls for one problem", lines)
        axes.set_xlim(0.7, most + 0.3)
        axes.xaxis.get_major_locator().set_params(integer=True)
        handles = [
            axes.plot(
                *([*points], [*points.values()], "--" if is_baseline else "-"),
                marker=marker,
                markerfacecolor="none",
                markevery=ceil(most / 20),
                color=colour,
                linewidth=1.1,
                markersize=5,
            )[0]
            for (_, points, is_baseline), marker in zip(curves, cycle(_MARKERS))
        ]
        axes.figure.legend(handles, labels, loc="lower left", fontsize=SMALL, borderaxespad=0)
        yield subject, axes.figure


def _curves(
    entries: Sequence[tuple[str, Cell]], most: int
) -> Iterator[tuple[str, dict[int, float], bool]]:
    """A curve ends at its cell's budget, as nothing is known of what more calls would solve."""
    resampled = any(cell.strategy == "resample" for _, cell in entries)
    for label, cell in entries:
        budget = 1 if cell.strategy == "once" else cell.settings.get("budget calls", most)
        points, share = {}, cell.by_calls.get(0, 0.0)
        for calls in range(1, min(budget, most) + 1):
            share = points[calls] = cell.by_calls.get(calls, share)
        is_baseline = cell.strategy == "resample"
        yield f"{label}{' (baseline)' * is_baseline}: {_count(cell)}", points, is_baseline
        if cell.strategy == "once" and len(cell.pass_at_k) > 1 and not resampled:
            estimate = {k: rate for k, rate in cell.pass_at_k.items() if k <= most}
            yield f"pass@k of {label} (baseline)", estimate, True


def _shares(
    title: str, colours: Colours, note: str, across: str, lines_below: int, height: float = 1.5
) -> Any:
    """Axes with a share upward."""
    axes = frame(title, colours, height, note, left=0.7, below=0.5 + lines_below * LINE)
    axes.set(xlabel=across, ylabel="pass rate", ylim=(-0.08, 1.08), yticks=(0, 0.5, 1))
    axes.yaxis.set_major_formatter("{x:.0%}")
    return axes


def _size(trials: int) -> float:
    """A point's width grows with its count, on one scale for every report."""
    return min(11.0, 2 + 0.6 * sqrt(trials))
