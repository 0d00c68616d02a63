"""What both programs do about their process: settings at the start, and exit codes at the end."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

UNUSABLE_INPUT = 2
BUG = 70  # not 1, which would pass for "invalid plan"
INTERRUPTED = 130
CLOSED_PIPE = 141


def prepare() -> None:
    # Tasks and plans are many small objects that live long, which the default setting rescans.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)  # nor is there any use in collecting them at the end
    # A report's arrays are tiny, and NumPy and SciPy would map some 80 MiB for each core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A model's text may hold characters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")


@contextmanager
def exit_codes(context: click.Context, unusable: int = UNUSABLE_INPUT) -> Iterator[None]:
    """Turn each failure into a message and its code."""
    from soundplan.pddl.errors import InputError
    from soundplan.wording import printable

    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except (click.ClickException, click.exceptions.Exit):
        raise
    except InputError as error:
        click.echo("\n".join(fault.with_excerpt() for fault in error.diagnostics), err=True)
        context.exit(unusable)
    except (KeyboardInterrupt, click.Abort):
        click.echo("interrupted", err=True)
        context.exit(INTERRUPTED)
    except BrokenPipeError:
        _discard_output()
        context.exit(CLOSED_PIPE)
    except OSError as error:
        click.echo(f"{error.filename or 'soundplan'}: {error.strerror or error}", err=True)
        _discard_output()
        context.exit(unusable)
    except Exception as error:
        if os.environ.get("SOUNDPLAN_DEBUG"):
            raise
        click.echo(printable(f"soundplan: internal error, please report: {error!r}"), err=True)
        click.echo("Set SOUNDPLAN_DEBUG=1 to see where it happened.", err=True)
        context.exit(BUG)


def _discard_output() -> None:
    """Python flushes standard output once more as it exits, and would complain again."""
    if sys.__stdout__ is not None and sys.__stdout__ is sys.stdout:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
