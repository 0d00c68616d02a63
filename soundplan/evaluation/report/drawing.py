"""Matplotlib figures one column of a paper wide, so that they also fit a phone.

On the page they take their ink from the text, so that one drawing suits both themes.
"""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from soundplan.canvas import INK
from soundplan.evaluation.report.table import tidy
from soundplan.wording import shorten

Colours = Mapping[str, str]
Drawn = Iterator[tuple[str, Any]]
"""Matplotlib figures, each with what it is of."""

LINE = 0.17  # inches for a line of text
SMALL = 7.5  # points
WIDTH = 4.6  # inches
ACROSS = 62  # characters that fit the width

_MARGIN = 0.06
_NAME_SIZE = 7  # points
_CLEAR = 0.08  # inches around a point
_STEP = 0.03  # inches between the places that a name may take


class NamedPoint(NamedTuple):
    x: float
    y: float
    interval: tuple[float, float]  # upward
    lines: Sequence[str]


def frame(
    title: str,
    colours: Mapping[str, str],
    height: float,
    note: str,
    *,
    left: float = 0.5,
    right: float = 0.2,
    below: float = 0.3,
) -> Any:
    """Axes under a title, a key to the colours and a note. Sizes are in inches."""
    from matplotlib.figure import Figure

    heading, key = wrapped(title, ACROSS - 8), _key_lines(colours)
    notes = wrapped(note, ACROSS + 14)
    total = (len(heading) + len(key) + len(notes) + 1) * LINE + height + below
    figure = Figure((WIDTH, total))
    for n, line in enumerate(heading, 1):
        write(figure, _MARGIN, total - n * LINE, line, fontweight="bold")
    for n, entries in enumerate(key, len(heading) + 1):
        for x, name, colour in entries:
            write(figure, x, total - n * LINE, f"■ {name}", color=colour)
    for n, line in enumerate(notes, len(heading) + len(key) + 1):
        write(figure, _MARGIN, total - n * LINE, line, fontsize=SMALL)
    box = left / WIDTH, below / total, (WIDTH - left - right) / WIDTH, height / total
    return figure.add_axes(box)


def write(figure: Any, x: float, y: float, text: str, **style: Any) -> None:
    """At so many inches from the lower left corner."""
    figure.text(x / WIDTH, y / figure.get_figheight(), text, **style)


def footnote(figure: Any, lines: Sequence[str]) -> None:
    for n, line in enumerate(reversed(lines)):
        write(figure, _MARGIN, _MARGIN + n * LINE, line, fontsize=SMALL)


def name_points(axes: Any, points: Sequence[NamedPoint]) -> None:
    """Puts each name at the nearest free place to its point. The axes' limits must be final."""
    import numpy
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    inches = axes.transData + axes.figure.dpi_scale_trans.inverted()
    box = axes.bbox.transformed(axes.figure.dpi_scale_trans.inverted())
    spots = inches.transform([(point.x, point.y) for point in points])
    bars = [inches.transform([(p.x, p.interval[0]), (p.x, p.interval[1])]).ravel() for p in points]
    taken = [(x - _CLEAR, y - _CLEAR, x + _CLEAR, y + _CLEAR) for x, y in spots]
    font = FontProperties(size=_NAME_SIZE)
    for point, (x, y) in zip(points, spots, strict=True):
        sizes = (text_to_path.get_text_width_height_descent(s, font, False) for s in point.lines)
        width, height = max(size[0] for size in sizes) / 68, len(point.lines) * _NAME_SIZE / 54
        left, low = numpy.meshgrid(
            numpy.arange(box.x0 + _STEP, max(box.x1 - width, box.x0 + 2 * _STEP), _STEP),
            numpy.arange(box.y0 + _STEP, box.y1 - height + _STEP, _STEP),
        )
        right, high = left + width, low + height
        covered, crossed = (
            sum((left < x1) & (x0 < right) & (low < y1) & (y0 < high) for x0, y0, x1, y1 in some)
            for some in (taken, bars)
        )
        across = numpy.minimum(abs(left - x), abs(right - x))
        distance = numpy.hypot(across, 1.3 * (low + height / 2 - y))
        crossed += 3 * (across < _CLEAR)  # its line to the point would run along the interval
        best = (distance + 0.08 * crossed + 100 * covered).argmin()
        x0, y0, x1, y1 = (edge.flat[best] for edge in (left, low, right, high))
        taken.append((x0 - _CLEAR, y0, x1 + _CLEAR, y1))
        on_right = abs(x0 - x) <= abs(x1 - x)
        end = inches.inverted().transform((x0 if on_right else x1, (y0 + y1) / 2))
        side = "left" if on_right else "right"
        axes.text(*end, "\n".join(point.lines), fontsize=_NAME_SIZE, ha=side, va="center")
        axes.plot((point.x, end[0]), (point.y, end[1]), color=INK, alpha=0.55, linewidth=0.4)


def wrapped(text: str, width: int = ACROSS) -> list[str]:
    """Nothing is abridged but what would fill a page: long names tend to differ at their ends."""
    text = tidy(text)
    text = text if len(text) <= 4 * width else f"{text[: 2 * width]}…{text[-2 * width :]}"
    return textwrap.wrap(text, width, break_on_hyphens=False)


def _key_lines(colours: Mapping[str, str]) -> list[list[tuple[float, str, str]]]:
    lines: list[list[tuple[float, str, str]]] = []
    x = WIDTH
    for naming, colour in colours.items():
        name = shorten(tidy(naming), ACROSS - 6)
        if x + (width := (len(name) + 4) * WIDTH / ACROSS) > WIDTH:
            lines.append([])
            x = _MARGIN
        lines[-1].append((x, name, colour))
        x += width
    return lines
