"""soundplan report"""

from pathlib import Path

import click

from soundplan.commands.outputs import force_option, is_forced
from soundplan.commands.terminal import say, say_json
from soundplan.wording import counted

_FILE = click.Path(dir_okay=False, path_type=Path)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
html_option = click.option(
    "--html", type=_FILE, help="Write a page with plots and every conversation."
)


@click.command("report")
@click.argument("store", type=click.Path(path_type=Path))
@json_option
@html_option
@click.option("--csv", type=_FILE, help="Write a row for each trial.")
@click.option(
    "--figures",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write each plot as PDF and SVG.",
)
@click.option("--latex", type=_FILE, help="Write the tables, for LaTeX's \\input.")
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="N",
    help="Of the bootstrap, for differences and several samples.",
)
@force_option
def command(store: Path, as_json: bool, html: Path | None, seed: int, **more: Path | None) -> None:
    """Print the pass rates and comparisons of a store. It may be in use, and is only read.

    \b
    Example:
      soundplan report runs.db --html report.html
    """
    show(store, as_json, html, seed=seed, **more)


def show(
    store: Path,
    as_json: bool,
    html: Path | None,
    *,
    seed: int = 0,
    csv: Path | None = None,
    figures: Path | None = None,
    latex: Path | None = None,
) -> None:
    from soundplan.evaluation.report.exports import export_report

    report, files, drawn = export_report(
        store, seed, force=is_forced(), csv=csv, html=html, latex=latex, figures=figures
    )
    if as_json:
        say_json(report.to_json())
    else:
        say(str(report))
    for path in files:
        say(f"wrote {path}", err=True)
    if figures:
        say(f"wrote {counted(len(drawn), 'file')} in {figures}", err=True)
