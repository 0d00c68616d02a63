"""A store's report, written to files: a sheet, a page, LaTeX tables and figures."""

from pathlib import Path

from soundplan.evaluation.report.files import figure_files, latex_file
from soundplan.evaluation.report.page import page_of
from soundplan.evaluation.report.sheet import is_sheet, sheet_of
from soundplan.evaluation.report.summary import Report, summarise
from soundplan.evaluation.store.file import reading
from soundplan.evaluation.store.reader import read_groups
from soundplan.pddl.errors import InputError
from soundplan.pddl.files import LATEX, MARKUP, Writer


def export_report(
    store: Path,
    seed: int,
    *,
    force: bool,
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
    writer = Writer("report", [store, f"{store}-wal", f"{store}-shm"], force)
    with reading(store) as database:
        groups = read_groups(database)
        report = summarise(groups, seed)
        files = {csv: sheet_of(report, groups, database)} if csv else {}
        if html:
            files[html] = writer.signed(page_of(report, groups, database, store.stem), MARKUP)
    files |= {latex: writer.signed(latex_file(report), LATEX)} if latex else {}
    drawn = {figures / name: data for name, data in figure_files(report, writer)} if figures else {}
    writer.write({**drawn, **files}, own=[csv] if csv and is_sheet(csv) else [])
    return report, [*files], [*drawn]
