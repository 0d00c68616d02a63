"""A report's plots and tables as files for a paper."""

from collections.abc import Iterator

from soundplan.canvas import canvas, picture_of, svg_of
from soundplan.evaluation.report.file_names import FileNames
from soundplan.evaluation.report.latex import latex_of
from soundplan.evaluation.report.overview import rankings_of, side_by_side
from soundplan.evaluation.report.plots import PLOTS, colours_of
from soundplan.evaluation.report.summary import Report
from soundplan.evaluation.report.tables import cautions_of, tables_of
from soundplan.pddl.files import MARKUP, Writer


def figure_files(report: Report, writer: Writer) -> Iterator[tuple[str, str | bytes]]:
    names, rankings = FileNames(), rankings_of(report)
    with canvas():
        for plot in PLOTS:
            for subject, figure in plot.figures(rankings, colours_of(rankings)):
                name = names.new(plot.name, subject)
                yield f"{name}.pdf", picture_of(figure, ".pdf", writer.maker)
                yield f"{name}.svg", writer.signed(svg_of(figure), MARKUP)


def latex_file(report: Report) -> str:
    tables = [*map(side_by_side, rankings_of(report)), *tables_of(report)]
    return latex_of(tables, cautions_of(report))
