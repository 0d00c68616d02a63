"""The style of every Matplotlib figure, and figures as files."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

FORMATS = (".png", ".svg", ".pdf")
INK = "#010203"  # stands for the colour of a page's text
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "soundplan",
    "pdf.fonttype": 42,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "font.size": 8.5,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.alpha": 0.13,
    "legend.frameon": False,
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), INK),
}


@contextmanager
def canvas() -> Iterator[None]:
    import matplotlib.style

    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # A browser draws an SVG's text with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def svg_of(figure: Any, inline: bool = False) -> str:
    """`inline` is for a page."""
    drawn = io.StringIO()
    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(drawn, format="svg", transparent=inline, metadata=unsigned)
    svg = drawn.getvalue()
    return svg[svg.index("<svg") :].replace(f": {INK}", ": currentColor") if inline else svg


def picture_of(figure: Any, suffix: str, maker: str) -> bytes:
    """A PDF or a PNG, whose metadata name the program that made it."""
    drawn = io.BytesIO()
    if suffix == ".png":
        figure.savefig(drawn, format="png", dpi=150, metadata={"Software": maker})
    else:
        figure.savefig(drawn, format="pdf", metadata={"Creator": maker, "CreationDate": None})
    return drawn.getvalue()
