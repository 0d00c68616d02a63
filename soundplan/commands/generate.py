"""soundplan generate"""

from pathlib import Path

import click

from soundplan.commands.files import write_files
from soundplan.commands.manifest import record
from soundplan.commands.terminal import say
from soundplan.domains.folder import MANIFEST, earlier_manifest, suite_files
from soundplan.domains.generation import generate, is_small
from soundplan.domains.manifest import Finding, Manifest, with_findings, write_manifest
from soundplan.domains.survey import Effort
from soundplan.wording import counted


@click.command("generate")
@click.argument("domain")
@click.option(
    "--size", type=click.IntRange(min=1), required=True, metavar="N", help="Of each problem."
)
@click.option(
    "--count",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="K",
    help="How many problems.",
)
@click.option(
    "--seed", default=0, show_default=True, metavar="N", help="The same seed gives the same suite."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    required=True,
    metavar="DIR",
    help="A folder that holds no other suite.",
)
@click.option("--unsolvable", is_flag=True, help="Make problems that provably have no plan.")
@click.option(
    "--optimal/--no-optimal",
    default=None,
    help="Record optimal plan lengths. By default, only at the small sizes where that is quick.",
)
@click.option(
    "--max-seconds",
    "seconds",
    type=click.FloatRange(min=0),
    default=60,
    show_default=True,
    metavar="X",
    help="The time for each optimal length.",
)
def command(
    domain: str,
    size: int,
    count: int,
    seed: int,
    out: Path,
    unsolvable: bool,
    optimal: bool | None,
    seconds: float,
) -> None:
    """Write a suite of fresh problems, all different and none solved at the start.

    \b
    DOMAIN is one of these, and --size counts its:
      blocksworld  blocks
      logistics    packages
      gripper      balls
      keys         locked rooms

    \b
    Example:
      soundplan generate blocksworld --size 5 --count 20 --seed 1 --out blocks5
    """
    origin = {"domain": domain, "size": size, "count": count, "seed": seed}
    suite = generate(
        domain, size=size, count=count, seed=seed, unsolvable=unsolvable, optimal=False
    )
    findings = {name: Finding(unsolvable=True) for name in suite.problems if unsolvable}
    manifest = Manifest(findings | earlier_manifest(suite, out, origin).about(suite), origin)
    write_files(suite_files(suite, out) | {out / MANIFEST: write_manifest(manifest)})
    suite = with_findings(suite, manifest.findings)
    if optimal is None and is_small(domain, size):
        optimal = True
    if optimal and not unsolvable:
        suite = record(out, suite, manifest, Effort(None, seconds), 1)
    if unsolvable:
        say(f"wrote {counted(count, 'unsolvable problem')} to {out}")
        return
    say(f"wrote {counted(count, 'problem')} to {out}, {len(suite.optimal):,} with optimal lengths")
    if len(suite.optimal) < count and optimal is not False:
        option = "a larger --max-seconds" if optimal else "--optimal"
        say(f"To work out the missing lengths, run it again with {option}.", err=True)
