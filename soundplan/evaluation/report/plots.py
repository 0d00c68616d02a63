"""The plots of a report. A colour is always a naming, and a point always has its count."""

import colorsys
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import cycle, groupby
from math import ceil, sqrt
from statistics import geometric_mean
from typing import Any, NamedTuple

from soundplan.canvas import INK
from soundplan.evaluation.report import numbers
from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.drawing import (
    ACROSS,
    LINE,
    SMALL,
    WIDTH,
    NamedPoint,
    footnote,
    frame,
    name_points,
    wrapped,
    write,
)
from soundplan.evaluation.report.overview import Ranking, Standing
from soundplan.evaluation.report.sharing import shared_scores
from soundplan.evaluation.report.table import one_line, tidy
from soundplan.evaluation.statistics import Score

Colours = Mapping[str, str]
Drawn = Iterator[tuple[str, Any]]
"""Matplotlib figures, each with what it is of."""

_PALETTE = ("#2b7fd4", "#d9701a", "#1a9474", "#c9569e", "#8f6fdb", "#a88d12", "#cf4444", "#7b818b")
_USUAL_NAMINGS = {"original": 0, "deceptive": 1, "classic": 2, "random": 3, "swap": 4}
_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
_MOST_LENGTHS = 8
_HORIZON_BINS = 16
_ROWS_IN_A_FIGURE = 44
_NAMES_IN_A_FIGURE = 16  # lines


class Plot(NamedTuple):
    """`draw` gives one ranking's figures. A cell has a place in them if it `fits`."""

    name: str
    title: str
    caption: str
    draw: Callable[[Ranking, Colours], Drawn]
    fits: Callable[[Cell], object] = lambda cell: True
    lack: str = ""  # what the others lack

    def figures(self, rankings: Sequence[Ranking], colours: Colours) -> Drawn:
        """Call it on a `canvas`."""
        for ranking in rankings:
            standings = [
                Standing(standing.label, cells)
                for standing in ranking.standings
                if (cells := {n: cell for n, cell in standing.cells.items() if self.fits(cell)})
            ]
            used = {n: colours[n] for n in ranking.namings if any(n in s.cells for s in standings)}
            if standings:
                yield from self.draw(ranking._replace(standings=standings), used)

    def left_out(self, rankings: Sequence[Ranking]) -> list[Cell]:
        return [cell for ranking in rankings for cell in ranking.cells if not self.fits(cell)]


def _rates(ranking: Ranking, colours: Colours) -> Drawn:
    title, shared = f"Pass rate: {ranking.title}", shared_scores(ranking.cells)
    note = " A diamond is the rate on the problems shared by all of its colour." * bool(shared)
    for axes, rows in _rows(title, ranking, colours, note, right=1.4):
        axes.set(xlim=(0, 1), xticks=(0, 0.25, 0.5, 0.75, 1))
        axes.xaxis.set_major_formatter("{x:.0%}")
        for y, cell in rows:
            colour, (low, high) = colours[cell.naming], cell.rate_range
            axes.barh(y, low, 0.78, color=colour)
            if cell.errors:
                axes.barh(y, high - low, 0.78, low, fill=False, hatch="////", edgecolor=colour)
            if cell.total:
                axes.plot(cell.interval, (y, y), color=INK, linewidth=0.9, clip_on=False)
                axes.plot(cell.rate, y, "|", color=INK, markersize=5, clip_on=False)
            if score := shared.get(cell.cells):
                style = {"color": "white", "markeredgecolor": "black", "markeredgewidth": 0.6}
                axes.plot(score.solved / score.samples, y, "D", ms=4, clip_on=False, **style)
            rate = numbers.rate_of(cell).partition("\n")[0]
            _beside(axes, y, rate, 0.6, color=colour, fontweight="bold")
            _beside(axes, y, numbers.count_of(cell), 1.35, fontsize=SMALL)
        yield ranking.title, axes.figure


def _tokens(ranking: Ranking, colours: Colours) -> Drawn:
    most = max(sum(_mean_tokens(cell)) for cell in ranking.cells)
    for axes, rows in _rows(f"Tokens for a trial: {ranking.title}", ranking, colours, right=1.4):
        axes.set_xlim(0, most or 1)
        axes.locator_params(axis="x", nbins=4)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        for y, cell in rows:
            (read, written), colour = _mean_tokens(cell), colours[cell.naming]
            axes.barh(y, read, 0.7, fill=False, edgecolor=colour)
            axes.barh(y, written, 0.7, read, color=colour, edgecolor=colour)
            _beside(axes, y, f"{read:,.0f} in, {written:,.0f} out", 1.35, fontsize=SMALL)
        yield ranking.title, axes.figure


def _mean_tokens(cell: Cell) -> tuple[float, float]:
    return cell.used["input_tokens"] / cell.total, cell.used["output_tokens"] / cell.total


def _failures(ranking: Ranking, colours: Colours) -> Drawn:
    counts: Counter[str] = sum((Counter(cell.failures) for cell in ranking.cells), Counter())
    if not (kinds := [kind for kind, _ in counts.most_common()]):
        return
    title, below = f"Failures by kind: {ranking.title}", 0.35 + 0.045 * max(map(len, kinds))
    for axes, rows in _rows(title, ranking, colours, left=0.4, right=0.75, below=below):
        axes.set_xlim(-0.04, len(kinds))
        axes.set_xticks(range(len(kinds)), kinds, rotation=40, ha="center", fontsize=SMALL)
        for y, cell in rows:
            for kind, count in cell.failures.items():
                x, width = kinds.index(kind), 0.5 * count / cell.total
                axes.barh(y, width, 0.78, x, color=colours[cell.naming])
                axes.text(x + width + 0.03, y, f"{count:,}", fontsize=SMALL - 1, va="center")
            _beside(axes, y, f"of {cell.total:,}", 0.7, fontsize=SMALL, color=colours[cell.naming])
        yield ranking.title, axes.figure


def _rows(
    title: str,
    ranking: Ranking,
    colours: Colours,
    note: str = "",
    left: float = 0.16,
    **margins: float,
) -> Iterator[tuple[Any, list[tuple[float, Cell]]]]:
    """Axes with each standing's name, and under it a row for each cell. A long list is split."""
    parts: list[list[tuple[list[str], Standing]]] = [[]]
    for standing in ranking.standings:
        if sum(map(_height, parts[-1])) + len(standing.cells) > _ROWS_IN_A_FIGURE:
            parts.append([])
        parts[-1].append((wrapped(standing.label), standing))
    for part in filter(None, parts):
        height = sum(map(_height, part))
        axes = frame(title, colours, height * LINE, ranking.caution + note, left=left, **margins)
        axes.set(ylim=(height, 0), yticks=())
        axes.spines["left"].set_visible(False)
        y, rows, across = 0.0, [], axes.get_yaxis_transform()
        for lines, standing in part:
            for line in lines:
                axes.text(0, y + 0.6, line, transform=across, va="center")
                y += 1
            for cell in standing.cells.values():
                rows.append((y + 0.6, cell))
                if cell.errors:
                    y += 1
                    text = numbers.unjudged_of(cell)
                    axes.text(0, y + 0.6, text, transform=across, va="center", fontsize=SMALL)
                y += 1
            y += 0.4
        yield axes, rows


def _height(entry: tuple[list[str], Standing]) -> float:
    lines, standing = entry
    return len(lines) + sum(1 + bool(cell.errors) for cell in standing.cells.values()) + 0.4


def _beside(axes: Any, y: float, text: str, inches: float, **style: Any) -> None:
    """Text that ends so many inches to the right of the axes."""
    x = 1 + inches / (axes.get_position().width * WIDTH)
    axes.text(x, y, text, transform=axes.get_yaxis_transform(), ha="right", va="center", **style)


def _against_cost(ranking: Ranking, colours: Colours) -> Drawn:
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


def _by_length(ranking: Ranking, colours: Colours) -> Drawn:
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


def _horizon(ranking: Ranking, colours: Colours) -> Drawn:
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


def _by_calls(ranking: Ranking, colours: Colours) -> Drawn:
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


def colours_of(rankings: Sequence[Ranking]) -> dict[str, str]:
    """The usual namings keep their colours from one report to the next, and no two share one."""
    namings = [naming for ranking in rankings for naming in ranking.namings]
    taken = {naming: _USUAL_NAMINGS[naming] for naming in namings if naming in _USUAL_NAMINGS}
    for naming in namings:
        taken.setdefault(naming, min({*range(1, len(taken) + 2)}.difference(taken.values())))
    return {naming: _colour(place) for naming, place in taken.items()}


def _colour(place: int) -> str:
    if place < len(_PALETTE):
        return _PALETTE[place]
    shade = colorsys.hls_to_rgb(place * 0.618 % 1, 0.45, 0.5)
    return "#" + "".join(f"{round(255 * part):02x}" for part in shade)


PLOTS = (
    Plot(
        "pass-rate",
        "Pass rate",
        "A line is the 95% interval. Hatching is the share of trials that are unjudged.",
        _rates,
    ),
    Plot(
        "cost",
        "Pass rate against cost",
        "An upright line is the 95% interval. All namings have the same scale.",
        _against_cost,
        lambda cell: cell.total and cell.used["dollars"] is not None,
        "no known cost",
    ),
    Plot(
        "by-length",
        "Success by plan length",
        "A point grows with its trials, whose counts stand under it.",
        _by_length,
        lambda cell: cell.by_length,
        "no judged problem with a known plan length",
    ),
    Plot(
        "horizon",
        "Horizon",
        "The fitted pass rate. A thick line is the 95% interval of the length at which it is a "
        "half. A point joins nearby lengths, and grows with its trials.",
        _horizon,
        lambda cell: cell.horizon,
        "no horizon that the data can give",
    ),
    Plot(
        "by-calls",
        "Success by calls spent",
        "The share of trials solved within so many calls. A dashed baseline asks afresh each time, "
        "so a strategy earns its feedback only above it. The strategy resample gives one.",
        _by_calls,
        lambda cell: cell.total,
        "no judged trial",
    ),
    Plot(
        "failures",
        "Failures by kind",
        "Failed trials, by the first flaw of the last attempt.",
        _failures,
    ),
    Plot(
        "tokens",
        "Tokens used",
        "The mean for a judged trial: input in outline, output solid.",
        _tokens,
        lambda c: c.total and None not in (c.used["input_tokens"], c.used["output_tokens"]),
        "a reply that gave no counts",
    ),
)
