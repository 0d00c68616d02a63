"""The files that commands write: the options --force and --plot."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click

from soundplan.canvas import FORMATS, canvas, picture_of, svg_of
from soundplan.commands.terminal import say
from soundplan.pddl.files import MARKUP, Writer

force_option = click.option(
    "--force",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, value: context.meta.update(force=value),
    help="Replace files that this command did not write, or that were edited since.",
)


def is_forced() -> bool:
    return bool(click.get_current_context().meta.get("force"))


def plot_option(purpose: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    plot = click.option(
        "--plot",
        type=click.Path(dir_okay=False, path_type=Path),
        callback=_known_format,
        metavar="FILE",
        help=f"{purpose} Its name ends in {', '.join(FORMATS)}.",
    )
    return lambda command: plot(force_option(command))


def write_plot(path: Path, draw: Callable[[], Any], inputs: Collection[str]) -> None:
    files = Writer(str(click.get_current_context().command.name), inputs, is_forced())
    with canvas():
        if (suffix := path.suffix.lower()) == ".svg":
            files.write({path: files.signed(svg_of(draw()), MARKUP)})
        else:
            files.write({path: picture_of(draw(), suffix, files.maker)})
    say(f"wrote {path}", err=True)


def _known_format(
    context: click.Context, option: click.Parameter, path: Path | None
) -> Path | None:
    if path and path.suffix.lower() not in FORMATS:
        raise click.BadParameter(f"the name must end in one of {', '.join(FORMATS)}")
    return path
