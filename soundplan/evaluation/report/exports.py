"""A store's report, written to files: a sheet, a page, LaTeX tables and figures."""

from pathlib import Path

from soundplan.evaluation.report.files import figure_files, latex_file
from soundplan.evaluation.report.page import page_of
from soundplan.evaluation.report.sheet import sheet_of
from soundplan.evaluation.report.summary import Report, summarise
from soundplan.evaluation.store.file import reading
from soundplan.evaluation.store.reader import read_groups
from soundplan.pddl.errors import InputError
from soundplan.pddl.files import write_files


def export_report(
    store: Path,
    seed: int,
    *,
    csv: Path | None,
    html: Path | None,
    latex: Path | None,
    figures: Path | None,
) -> tuple[Report, list[Path], list[Path]]:
    """The report, the files that were written, and apart from them those in `figures`."""
    places = [path for path in (csv, html, latex, figures) if path]
    for n, path in enumerate(places):
        if path.resolve() in [other.resolve() for other in places[:n]]:
            raise InputError.at(path, "--html, --csv, --latex and --figures need a file each")
    with reading(store) as database:
        groups = read_groups(database)
        report = summarise(groups, seed)
        files = {csv: sheet_of(report, groups, database)} if csv else {}
        files |= {html: page_of(report, groups, database, store.stem)} if html else {}
    files |= {latex: latex_file(report)} if latex else {}
    drawn = {figures / name: data for name, data in figure_files(report)} if figures else {}
    write_files({**drawn, **files}, inputs=[store, f"{store}-wal", f"{store}-shm"])
    return report, [*files], [*drawn]
