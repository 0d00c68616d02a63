"""The options that choose a planner and limit its time."""

import click

engine_option = click.option(
    "--engine", metavar="NAME", help="Ask a unified-planning engine: fast-downward-opt, say."
)
seconds_option = click.option(
    "--max-seconds",
    "seconds",
    type=click.FloatRange(min=0),
    default=60,
    show_default=True,
    metavar="X",
    help="The time for each search; 'inf' for no limit.",
)
