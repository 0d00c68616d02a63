"""The plots of a report. A colour is always a naming, and a point always has its count."""

import colorsys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from soundplan.evaluation.report import bars, curves
from soundplan.evaluation.report.cells import Cell
from soundplan.evaluation.report.drawing import (
    Colours,
    Drawn,
)
from soundplan.evaluation.report.overview import Ranking, Standing

_PALETTE = ("#2b7fd4", "#d9701a", "#1a9474", "#c9569e", "#8f6fdb", "#a88d12", "#cf4444", "#7b818b")
_USUAL_NAMINGS = {"original": 0, "deceptive": 1, "classic": 2, "random": 3, "swap": 4}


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
        bars.rates_figures,
    ),
    Plot(
        "cost",
        "Pass rate against cost",
        "An upright line is the 95% interval. All namings have the same scale.",
        curves.against_cost_figures,
        lambda cell: cell.total and cell.used["dollars"] is not None,
        "no known cost",
    ),
    Plot(
        "by-length",
        "Success by plan length",
        "A point grows with its trials, whose counts stand under it.",
        curves.by_length_figures,
        lambda cell: cell.by_length,
        "no judged question that a known plan length measures",
    ),
    Plot(
        "horizon",
        "Horizon",
        "The fitted pass rate. A thick line is the 95% interval of the length at which it is a "
        "half. A point joins nearby lengths, and grows with its trials.",
        curves.horizon_figures,
        lambda cell: cell.horizon,
        "no horizon that the data can give",
    ),
    Plot(
        "by-calls",
        "Success by calls spent",
        "The share of trials solved within so many calls. A dashed baseline asks afresh each time, "
        "so a strategy earns its feedback only above it. The strategy resample gives one.",
        curves.by_calls_figures,
        lambda cell: cell.total,
        "no judged trial",
    ),
    Plot(
        "failures",
        "Failures by kind",
        "Failed trials, by the first flaw of the last attempt.",
        bars.failures_figures,
    ),
    Plot(
        "tokens",
        "Tokens used",
        "The mean for a judged trial: input in outline, output solid.",
        bars.tokens_figures,
        lambda c: c.total and None not in (c.used["input_tokens"], c.used["output_tokens"]),
        "a reply that gave no counts",
    ),
)
