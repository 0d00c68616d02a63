"""soundplan manifest"""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from time import monotonic

import click
from tqdm import tqdm

from soundplan.commands.files import write_files
from soundplan.commands.inputs import is_lenient, lenient_option
from soundplan.commands.planners import engine_option, seconds_option
from soundplan.commands.terminal import ServiceFailure, say, say_json
from soundplan.domains.folder import MANIFEST, manifest_of, read_problems
from soundplan.domains.manifest import Finding, Manifest, checksum, with_findings, write_manifest
from soundplan.domains.suite import Suite
from soundplan.domains.survey import Effort, open_problems, survey, usable_cores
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
def command(
    folder: Path, engine: str | None, seconds: float, workers: int | None, as_json: bool
) -> None:
    """Record a suite's optimal lengths, plans and proofs that there is no plan.

    FOLDER has a domain.pddl and problems, and gets a manifest.json. Results are saved as they
    come, and running it again does only what is left. Exits with 3 if the engine failed.

    \b
    Example:
      soundplan manifest my-suite
      soundplan manifest my-suite --engine fast-downward-opt --max-seconds 600
    """
    suite = read_problems(folder, is_lenient())
    manifest = manifest_of(folder, suite)
    effort = Effort(engine, seconds)
    for name in open_problems(suite, manifest.about(suite), effort):
        suite.task(name)  # so that a faulty one is refused now, and not hours later
    suite = record(folder, suite, manifest, effort, workers or usable_cores())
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


def record(folder: Path, suite: Suite, manifest: Manifest, effort: Effort, workers: int) -> Suite:
    """Survey what `manifest` leaves open, and keep the folder's manifest up to date meanwhile."""
    known = manifest.about(suite)
    unsettled = open_problems(suite, known, effort)
    absent = {name: one for name, one in manifest.findings.items() if name not in suite.problems}

    def save() -> None:
        findings = {name: known[name] for name in suite.problems if name in known} | absent
        write_files({folder / MANIFEST: write_manifest(manifest._replace(findings=findings))})

    due, unsaved = 0.0, False
    try:
        with closing(survey(suite, unsettled, effort, workers)) as results:
            bar = tqdm(results, "planning", len(unsettled), leave=False, disable=None, delay=1)
            for name, finding in bar:
                _tell_of_correction(name, unsettled, finding)
                known[name], unsaved = finding._replace(checksum=checksum(suite, name)), True
                if (now := monotonic()) >= due:
                    save()
                    # However large the manifest, saving takes at most a twentieth of the time.
                    due, unsaved = now + 20 * (monotonic() - now), False
    except EngineError as error:
        raise ServiceFailure(str(error)) from None
    finally:
        if unsaved:
            save()
    return with_findings(suite, known)


def _tell_of_correction(name: str, before: Mapping[str, Finding], after: Finding) -> None:
    old = before[name]
    if old.unsolvable and not after.unsolvable:
        say(f"{name} was listed as unsolvable, and has a plan", "yellow", err=True)
    elif old.length not in (None, after.length):
        say(f"{name} was listed with the optimal length {old.length}, wrongly", "yellow", err=True)
