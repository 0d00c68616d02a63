"""soundplan mcp"""

import click

from soundplan.commands.inputs import is_lenient, lenient_option
from soundplan.pddl import InputError


@click.command("mcp")
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    help="Let the tools read files in this folder, and nowhere else.",
)
@lenient_option
def command(root: str | None) -> None:
    """Serve the verifier to agents over standard input and output.

    The Model Context Protocol tools check PDDL, validate a plan, list the legal actions after a
    plan's prefix, check one step in a state, and plan. They take PDDL text and built-in names, and
    with --root the paths of files.

    \b
    Example:
      pip install '.[mcp]'
      soundplan mcp --root .
    """
    from soundplan.integrations.mcp import make_server

    try:
        server = make_server(root, lenient=is_lenient())
    except ModuleNotFoundError as error:
        raise InputError(str(error)) from None
    server.run()
