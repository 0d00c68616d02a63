"""Matplotlib figures as SVG that takes its ink from the page, so one drawing suits both themes."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from math import ceil
from typing import Any

from soundplan.wording import printable

INK = "#010203"  # stands for the colour of the page's text
PALETTE = ("#2b7fd4", "#e8802a", "#1fa583", "#c9569e", "#8f6fdb", "#c2a51e", "#4fb6d6", "#8a8f98")

_WIDTH = 10.5  # inches
_LEGEND = 0.35
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "soundplan",
    "font.size": 9,
    "text.parse_math": False,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "figure.constrained_layout.h_pad": 0.08,
    "axes.grid": True,
    "grid.alpha": 0.13,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), INK),
}


@contextmanager
def canvas() -> Iterator[None]:
    import matplotlib.style

    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def bars(labels: Sequence[str], row_height: float) -> Any:
    """Axes with a row for each label, from the top down."""
    axes = _figure(0.5 + row_height * len(labels)).subplots()
    axes.set_yticks(range(len(labels)), [_abridged(label, 80) for label in labels])
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", visible=False)
    return axes


def lines(titles: Sequence[str], across: str) -> list[Any]:
    """A panel for each title, with a share upward and a whole number across."""
    columns = min(3 if len(titles) != 4 else 2, len(titles))
    rows = ceil(len(titles) / columns)
    figure = _figure(2.1 * rows)
    grid = [figure.add_subplot(rows, columns, place + 1) for place in range(len(titles))]
    for axes, title in zip(grid, titles, strict=True):
        axes.set_title(textwrap.fill(_abridged(title, 120), 130 // columns))
        axes.set(xlabel=across, ylim=(-0.06, 1.06), yticks=(0, 0.5, 1))
        axes.yaxis.set_major_formatter("{x:.0%}")
        axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    return grid


def svg_of(figure: Any, legend: Mapping[str, Any]) -> str:
    labels = [_abridged(tidy(label), 30) for label in legend]
    figure.legend(legend.values(), labels, loc="outside upper left", ncols=6, frameon=False)
    drawn = io.StringIO()
    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(drawn, format="svg", transparent=True, metadata=unsigned)
    svg = drawn.getvalue()
    return svg[svg.index("<svg") :].replace(f": {INK}", ": currentColor")


def tidy(label: str) -> str:
    return " ".join(printable(label).split())


def _figure(height: float) -> Any:
    from matplotlib.figure import Figure

    return Figure((_WIDTH, height + _LEGEND), layout="constrained")


def _abridged(text: str, width: int) -> str:
    """Long names tend to differ at their ends."""
    return text if len(text) <= width else f"{text[: width // 2 - 1]}…{text[-width // 2 :]}"
