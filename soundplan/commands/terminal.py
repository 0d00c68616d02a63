"""Writing to the terminal."""

import json
import os
from typing import Any

import click

from soundplan.wording import printable


class ServiceFailure(click.ClickException):
    """The endpoint or the external planner failed."""

    exit_code = 3


def say(text: str = "", colour: str | None = None, err: bool = False) -> None:
    """Print text that may come from a file or a model, and so may hold escape codes."""
    text = printable(text)
    coloured = colour and not os.environ.get("NO_COLOR")
    click.echo(click.style(text, fg=colour) if coloured else text, err=err)


def say_json(value: Any) -> None:
    click.echo(json.dumps(value))
