"""soundplan manifest"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from soundplan.commands.inputs import is_lenient, lenient_option
from soundplan.commands.planners import engine_option, seconds_option
from soundplan.commands.terminal import ServiceFailure, say, say_json
from soundplan.domains.recording import Progress, complete_manifest
from soundplan.planner import EngineError
from soundplan.wording import counted


@click.command("manifest")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@engine_option
@seconds_option
@click.option(
    "--workers",
    type=click.IntRange(min=1),
    metavar="N",
    help="Problems at a time. By default, one for each core.",
)
@lenient_option
@click.option("--json", "as_json", is_flag=True, help="Print the counts as one JSON object.")
def command(folder: Path, as_json: bool, **choices: Any) -> None:
    """Record a suite's optimal lengths, plans and proofs that there is no plan.

    FOLDER has a domain.pddl and problems, and gets a manifest.json. Results are saved as they
    come, and running it again does only what is left. Exits with 3 if the engine failed.

    \b
    Example:
      soundplan manifest my-suite
      soundplan manifest my-suite --engine fast-downward-opt --max-seconds 600
    """
    with shown_progress() as progress:
        suite = complete_manifest(folder, progress, lenient=is_lenient(), **choices)
    unknown = [n for n in suite.problems if n not in suite.optimal and n not in suite.unsolvable]
    if as_json:
        known = {key: len(getattr(suite, key)) for key in ("optimal", "plans", "unsolvable")}
        say_json({"problems": len(suite.problems), **known, "unknown": unknown})
        return
    say(
        f"{counted(len(suite.problems), 'problem')} in {folder}: "
        f"{len(suite.optimal):,} with optimal lengths, {len(suite.plans):,} with plans, "
        f"{len(suite.unsolvable):,} unsolvable"
    )
    if unknown:
        names = ", ".join(unknown[:3]) + (f" and {len(unknown) - 3:,} more" if unknown[3:] else "")
        say(f"No optimal length for {names}: try a larger --max-seconds, or --engine.", err=True)


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """For work with a planner, whose failure is the failure of a service."""
    try:
        yield Progress(_bar, lambda text: say(text, "yellow", err=True))
    except EngineError as error:
        raise ServiceFailure(str(error)) from None


@contextmanager
def _bar(stage: str, size: int) -> Iterator[Callable[[], object]]:
    with tqdm(desc=stage, total=size, disable=None, leave=False, delay=1) as bar:
        yield bar.update
