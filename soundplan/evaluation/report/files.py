"""A report's plots and tables as files for a paper."""

import re
from collections.abc import Iterator

from soundplan.canvas import canvas, picture_of, svg_of
from soundplan.evaluation.report.overview import rankings_of, side_by_side
from soundplan.evaluation.report.plots import PLOTS, colours_of
from soundplan.evaluation.report.summary import Report
from soundplan.evaluation.report.table import latex_of
from soundplan.evaluation.report.tables import cautions_of, tables_of
from soundplan.pddl.files import MARKUP, Writer

_LONGEST = 100  # characters of a file's name


class FileNames:
    """Names that any file system and LaTeX take, whatever the words. None is given twice."""

    def __init__(self) -> None:
        self._given: set[str] = set()

    def new(self, *words: str) -> str:
        stem = "-".join(re.findall(r"[a-z0-9]+", " ".join(words).lower()))[:_LONGEST]
        name, copy = stem, 1
        while name in self._given:
            copy += 1
            name = f"{stem}-{copy}"
        self._given.add(name)
        return name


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
