"""Matplotlib figures one column of a paper wide, so that they also fit a phone.

On the page they take their ink from the text, so that one drawing suits both themes.
"""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from soundplan.evaluation.report.table import tidy
from soundplan.wording import shorten

LINE = 0.17  # inches for a line of text
SMALL = 7.5  # points
WIDTH = 4.6  # inches
ACROSS = 62  # characters that fit the width

_MARGIN = 0.06


def frame(
    title: str,
    colours: Mapping[str, str],
    height: float,
    *,
    left: float = 0.5,
    right: float = 0.2,
    above: float = 0,
    below: float = 0.3,
) -> Any:
    """Axes of `height` inches under a title and a key to the colours. Margins are in inches."""
    from matplotlib.figure import Figure

    heading, key = wrapped(title, ACROSS - 8), _key_lines(colours)
    total = (len(heading) + len(key) + 1) * LINE + above + height + below
    figure = Figure((WIDTH, total))
    for n, line in enumerate(heading, 1):
        write(figure, _MARGIN, total - n * LINE, line, fontweight="bold")
    for n, entries in enumerate(key, len(heading) + 1):
        for x, name, colour in entries:
            write(figure, x, total - n * LINE, f"■ {name}", color=colour)
    box = left / WIDTH, below / total, (WIDTH - left - right) / WIDTH, height / total
    return figure.add_axes(box)


def write(figure: Any, x: float, y: float, text: str, **style: Any) -> None:
    """At so many inches from the lower left corner."""
    figure.text(x / WIDTH, y / figure.get_figheight(), text, **style)


def footnote(figure: Any, lines: Sequence[str]) -> None:
    for n, line in enumerate(reversed(lines)):
        write(figure, _MARGIN, _MARGIN + n * LINE, line, fontsize=SMALL)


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
