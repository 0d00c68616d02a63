"""soundplan mcp"""

import click

from soundplan.pddl import InputError


@click.command("mcp")
def command() -> None:
    """Serve the verifier to agents over standard input and output.

    The Model Context Protocol tools check PDDL, validate a plan, list the legal actions after a
    plan's prefix, and plan. They take PDDL text and built-in names, and read no files.

    \b
    Example:
      pip install '.[mcp]'
      soundplan mcp
    """
    from soundplan.integrations.mcp import make_server

    try:
        server = make_server()
    except ModuleNotFoundError as error:
        raise InputError(str(error)) from None
    server.run()
