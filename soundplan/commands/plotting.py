"""The option --plot."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from soundplan.canvas import FORMATS, canvas
from soundplan.commands.terminal import say
from soundplan.pddl.files import write_files


def plot_option(purpose: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--plot",
        type=click.Path(dir_okay=False, path_type=Path),
        callback=_known_format,
        metavar="FILE",
        help=f"{purpose} Its name ends in {', '.join(FORMATS)}.",
    )


def write_plot(path: Path, draw: Callable[[], Any], inputs: Iterable[str]) -> None:
    with canvas():
        write_files({path: FORMATS[path.suffix.lower()](draw())}, inputs)
    say(f"wrote {path}", err=True)


def _known_format(
    context: click.Context, option: click.Parameter, path: Path | None
) -> Path | None:
    if path and path.suffix.lower() not in FORMATS:
        raise click.BadParameter(f"the name must end in one of {', '.join(FORMATS)}")
    return path
