"""The `soundplan` program: finds the command and runs it."""

from importlib import import_module
from typing import Any

import click

from soundplan import __version__
from soundplan.commands.process import exit_codes, prepare

# Each is a module of soundplan.commands, imported only when it is run.
COMMANDS = (
    "demo",
    "validate",
    "check",
    "test",
    "explain",
    "compare",
    "grade",
    "plan",
    "generate",
    "manifest",
    "mystery",
    "restore",
    "phrasing",
    "solve",
    "eval",
    "horizon",
    "prompts",
    "report",
    "schedule",
    "translate",
    "formalize",
    "audit",
    "mcp",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"soundplan.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Each command's first sentence in full, where click would cut it short."""
        commands = {name: self.get_command(ctx, name) for name in COMMANDS}
        with formatter.section("Commands"):
            formatter.write_dl([(n, c.get_short_help_str(200)) for n, c in commands.items() if c])

    def invoke(self, ctx: click.Context) -> Any:
        with exit_codes(ctx):
            return super().invoke(ctx)


@click.group("soundplan", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="soundplan %(version)s")
def main() -> None:
    """Validate PDDL plans, rename domains, and wrap a language model in a verifier loop.

    \b
    Exit codes: 0 valid, solved or done; 1 invalid or not solved;
    2 unusable input; 3 the endpoint or the external planner failed;
    4 undecided.

    \b
    Example:
      soundplan demo
    """
    prepare()
