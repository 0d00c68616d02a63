"""The report as one HTML page that needs no network."""

import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from soundplan import __version__
from soundplan.evaluation.report.bundles import TrialBundles, embedded
from soundplan.evaluation.report.drawing import canvas, svg_of
from soundplan.evaluation.report.files import FileNames
from soundplan.evaluation.report.overview import Ranking, findings_of, rankings_of, side_by_side
from soundplan.evaluation.report.plots import PLOTS
from soundplan.evaluation.report.summary import Report
from soundplan.evaluation.report.table import latex_of
from soundplan.evaluation.report.tables import cautions_of, tables_of
from soundplan.evaluation.report.terms import terms_in
from soundplan.evaluation.store.reader import CellTrials
from soundplan.wording import counted


def page_of(
    report: Report, groups: Sequence[CellTrials], database: sqlite3.Connection, title: str
) -> str:
    import jinja2

    rankings, tables = rankings_of(report), tables_of(report)
    overview = [(findings_of(ranking), side_by_side(ranking)) for ranking in rankings]
    shown = [*(table for _, table in overview), *tables]
    bundles = TrialBundles(groups, database)
    folder = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=folder, autoescape=True, trim_blocks=True)
    return templates.get_template("page.html").render(
        title=title,
        version=__version__,
        extent=f"{counted(len(bundles.trials), 'trial')} in {counted(len(report.cells), 'cell')}",
        cells=report.cells,
        cautions=cautions_of(report),
        overview=overview,
        plots=list(_plots(rankings)),
        tables=tables,
        terms=terms_in("\n".join(["trial cell", *(table.text() for table in shown)])),
        names=FileNames(),
        forms=lambda table: embedded({"csv": table.csv(), "tex": latex_of([table])}),
        index=bundles.index(report),
        bundles=bundles,
    )


def _plots(rankings: Sequence[Ranking]) -> Iterator[dict[str, Any]]:
    names = FileNames()
    for plot in PLOTS:
        with canvas():
            figures = [
                (subject, names.new(plot.name, subject), svg_of(figure, inline=True))
                for subject, figure in plot.figures(rankings)
            ]
        if figures:
            yield {**plot._asdict(), "figures": figures, "left_out": plot.left_out(rankings)}
