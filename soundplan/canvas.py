"""The style of every Matplotlib figure, and figures as files."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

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


def pdf_of(figure: Any) -> bytes:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="pdf", metadata={"CreationDate": None})
    return drawn.getvalue()


def png_of(figure: Any) -> bytes:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="png", dpi=150)
    return drawn.getvalue()


FORMATS: dict[str, Callable[[Any], str | bytes]] = {".png": png_of, ".svg": svg_of, ".pdf": pdf_of}
