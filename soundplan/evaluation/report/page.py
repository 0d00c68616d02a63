"""The report as one HTML page that needs no network."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from soundplan.canvas import canvas, svg_of
from soundplan.evaluation.report.bundles import TrialBundles, embedded
from soundplan.evaluation.report.drawing import Colours
from soundplan.evaluation.report.file_names import FileNames
from soundplan.evaluation.report.findings import findings_of
from soundplan.evaluation.report.latex import latex_of
from soundplan.evaluation.report.overview import Ranking, by_question, rankings_of, side_by_side
from soundplan.evaluation.report.plots import PLOTS, colours_of
from soundplan.evaluation.report.summary import Report
from soundplan.evaluation.report.tables import cautions_of, tables_of
from soundplan.evaluation.report.terms import failures_in, terms_in
from soundplan.evaluation.store.reader import CellTrials
from soundplan.version import __version__
from soundplan.wording import counted

_MOST_UNFOLDED = 4  # rankings


def page_of(
    report: Report, groups: Sequence[CellTrials], database: sqlite3.Connection, title: str
) -> str:
    import jinja2

    rankings, tables, names = rankings_of(report), tables_of(report), FileNames()
    leading, colours = _leading(rankings), colours_of(rankings)
    parts = [leading, *([ranking] for ranking in rankings if ranking not in leading)]
    shown = [*map(side_by_side, rankings), *tables]
    glance = by_question(rankings)
    bundles = TrialBundles(groups, database)
    folder = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=folder, autoescape=True, trim_blocks=True)
    return templates.get_template("page.html").render(
        title=title,
        version=__version__,
        extent=f"{counted(len(bundles.trials), 'trial')} in {counted(len(report.cells), 'cell')}",
        cells=report.cells,
        cautions=cautions_of(report),
        glance=glance,
        parts=[_part(part, colours, names) for part in parts],
        tables=[table for table in tables if table not in glance],
        terms=terms_in("\n".join(["trial cell", *(table.text() for table in shown)])),
        failures=failures_in(report.cells),
        names=names,
        forms=lambda table: embedded({"csv": table.csv(), "tex": latex_of([table])}),
        index=bundles.index(report),
        bundles=bundles,
    )


def _leading(rankings: Sequence[Ranking]) -> list[Ranking]:
    """Those that the page opens with. The others are folded."""
    if len(rankings) <= _MOST_UNFOLDED:
        return list(rankings)
    first = [ranking for ranking in rankings if ranking.question == rankings[0].question]
    return first[: 1 if first[0].spans_suites else _MOST_UNFOLDED]


def _part(rankings: Sequence[Ranking], colours: Colours, names: FileNames) -> dict[str, Any]:
    plots = []
    for plot in PLOTS:
        with canvas():
            figures = [
                (subject, names.new(plot.name, subject), svg_of(figure, inline=True))
                for subject, figure in plot.figures(rankings, colours)
            ]
        if figures:
            plots.append(plot._asdict() | {"figures": figures, "left_out": plot.left_out(rankings)})
    overview = [(findings_of(ranking), side_by_side(ranking)) for ranking in rankings]
    return {"overview": overview, "plots": plots}
