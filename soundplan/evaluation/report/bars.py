"""Plots with a bar for each cell: pass rates, tokens and failures."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from soundplan.canvas import INK
from soundplan.evaluation.report import numbers
from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.drawing import (
    LINE,
    SMALL,
    WIDTH,
    Colours,
    Drawn,
    frame,
    wrapped,
)
from soundplan.evaluation.report.overview import Ranking, Standing
from soundplan.evaluation.report.sharing import shared_scores

_ROWS_IN_A_FIGURE = 44


def rates_figures(ranking: Ranking, colours: Colours) -> Drawn:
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


def tokens_figures(ranking: Ranking, colours: Colours) -> Drawn:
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


def failures_figures(ranking: Ranking, colours: Colours) -> Drawn:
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
