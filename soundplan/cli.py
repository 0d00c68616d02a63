"""The `soundplan` program: finds the command, and turns failures into exit codes."""

import atexit
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from soundplan import __version__

# Each is a module of soundplan.commands, imported only when it is run.
COMMANDS = (
    "demo",
    "validate",
    "check",
    "grade",
    "plan",
    "generate",
    "manifest",
    "mystery",
    "restore",
    "phrasing",
    "solve",
    "eval",
    "prompts",
    "report",
    "schedule",
    "translate",
    "mcp",
)

UNUSABLE_INPUT = 2
BUG = 70  # not 1, which would pass for "invalid plan"
INTERRUPTED = 130
CLOSED_PIPE = 141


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
        from soundplan.pddl.errors import InputError
        from soundplan.wording import printable

        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except (click.ClickException, click.exceptions.Exit):
            raise
        except InputError as error:
            click.echo("\n".join(fault.with_excerpt() for fault in error.diagnostics), err=True)
            ctx.exit(UNUSABLE_INPUT)
        except (KeyboardInterrupt, click.Abort):
            click.echo("interrupted", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            _discard_output()
            ctx.exit(CLOSED_PIPE)
        except OSError as error:
            click.echo(f"{error.filename or 'soundplan'}: {error.strerror or error}", err=True)
            _discard_output()
            ctx.exit(UNUSABLE_INPUT)
        except Exception as error:
            if os.environ.get("SOUNDPLAN_DEBUG"):
                raise
            click.echo(printable(f"soundplan: internal error, please report: {error!r}"), err=True)
            click.echo("Set SOUNDPLAN_DEBUG=1 to see where it happened.", err=True)
            ctx.exit(BUG)


def _discard_output() -> None:
    """Python flushes standard output once more as it exits, and would complain again."""
    if sys.__stdout__ is not None and sys.__stdout__ is sys.stdout:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group("soundplan", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="soundplan %(version)s")
def main() -> None:
    """Validate PDDL plans, rename domains, and wrap a language model in a verifier loop.

    \b
    Exit codes: 0 valid, solved or done; 1 invalid or not solved;
    2 unusable input; 3 the endpoint or the external planner failed.

    \b
    Example:
      soundplan demo
    """
    # Tasks and plans are many small objects that live long, which the default setting rescans.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)  # nor is there any use in collecting them at the end
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A model's text may hold characters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
