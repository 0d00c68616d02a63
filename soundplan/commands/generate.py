"""soundplan generate"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from soundplan.commands.files import write_files
from soundplan.commands.inputs import is_lenient, lenient_option
from soundplan.commands.manifest import record
from soundplan.commands.planners import engine_option, seconds_option
from soundplan.commands.terminal import ServiceFailure, say
from soundplan.domains.catalogue import load_suite
from soundplan.domains.folder import MANIFEST, earlier_manifest, suite_files
from soundplan.domains.generation.builtin import GENERATORS
from soundplan.domains.generation.suites import Generated, drawn, effort_for
from soundplan.domains.generation.supplies import Request, completed, numbers, source_named
from soundplan.domains.manifest import Manifest, with_findings, write_manifest
from soundplan.domains.suite import Suite
from soundplan.domains.survey import Effort
from soundplan.planner import EngineError
from soundplan.wording import counted, quote

ALL = "all"


class _Range(click.ParamType):  # type: ignore[type-arg]
    name = "A..B"

    def convert(self, value: Any, param: Any, ctx: Any) -> range:
        found = re.fullmatch(r"\s*\+?([0-9]{1,18})\s*(?:\.\.\s*([0-9]{1,18})\s*)?", value)
        if not found:
            self.fail(f"{quote(value)} is neither a number nor a range such as 3..8", param, ctx)
        low, high = int(found[1]), int(found[2] or found[1])
        if not 1 <= low <= high:
            self.fail(f"{value} must begin at 1 or more, and must not go down", param, ctx)
        return range(low, high + 1)


_UNITS = "\n".join(f"  {name:12} {generator.unit}" for name, generator in GENERATORS.items())


@click.command("generate", epilog=f"\b\nIn the built-in domains, --size counts these:\n{_UNITS}")
@click.argument("domain")
@click.option("--size", type=_Range(), multiple=True, help="Of each problem: a number or a range.")
@click.option("--length", type=_Range(), multiple=True, help="Of each shortest plan, likewise.")
@click.option(
    "--count",
    type=click.IntRange(min=1),
    default=10,
    show_default=True,
    metavar="K",
    help="How many problems, spread evenly over the lengths and sizes.",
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
@click.option("--distinct", is_flag=True, help="Let no two differ only in their objects' names.")
@click.option(
    "--exclude", multiple=True, metavar="SUITE", help="Nor any from one of this suite. Repeatable."
)
@click.option("--unsolvable", is_flag=True, help="Make problems that provably have no plan.")
@click.option(
    "--optimal/--no-optimal",
    default=None,
    help="Record optimal plan lengths. By default, only where that is quick.",
)
@seconds_option
@engine_option
@lenient_option
def command(
    domain: str,
    size: Sequence[range],
    length: Sequence[range],
    out: Path,
    exclude: Sequence[str],
    optimal: bool | None,
    seconds: float,
    engine: str | None,
    **choices: Any,
) -> None:
    """Write a suite of fresh problems, all different and none solved at the start.

    DOMAIN is a built-in domain, a folder with a domain.pddl and at least one problem, 'novel' for
    a domain that is made up from the seed, or 'all' for a subfolder of each built-in domain.

    \b
    Example:
      soundplan generate blocksworld --size 5 --count 20 --seed 1 --out blocks5
      soundplan generate my-suite --length 6..12 --distinct --out fresh
      soundplan generate novel --seed 7 --out unseen
    """
    sizes = numbers(chain(*size) if size else None, "size")
    lengths = numbers(chain(*length) if length else None, "length")
    excluded = [load_suite(name, lenient=is_lenient()) for name in exclude]
    request = Request(sizes, lengths, exclude=excluded, effort=Effort(engine, seconds), **choices)
    jobs: list[tuple[str | Suite, Request, Path]]
    if domain == ALL:
        jobs = [
            (name, replace(request, sizes=sizes or sorted(generator.optimal)), out / name)
            for name, generator in GENERATORS.items()
        ]
    else:
        jobs = [(source_named(domain, bool(sizes), is_lenient()), request, out)]
    jobs = [(source, completed(source, asked), folder) for source, asked, folder in jobs]
    # Nothing is written until every suite has been drawn, and its folder has been found free.
    files, results = dict[Path, str](), []
    for source, asked, folder in jobs:
        made = _drawn(source, asked)
        origin = _origin(source, asked)
        earlier = earlier_manifest(made.suite, folder, origin).about(made.suite)
        manifest = Manifest(made.findings | earlier, origin)
        files |= suite_files(made.suite, folder) | {folder / MANIFEST: write_manifest(manifest)}
        results.append((made, manifest))
    write_files(files)
    for (source, asked, folder), (made, manifest) in zip(jobs, results, strict=True):
        suite = with_findings(made.suite, manifest.findings)
        if effort := effort_for(source, asked, made.suite, optimal):
            suite = record(folder, suite, manifest, effort, workers=1)
        _report(suite, asked, folder, made.counts, optimal)


def _drawn(source: str | Suite, request: Request) -> Generated:
    with tqdm(desc="drawing", total=request.count, disable=None, leave=False, delay=1) as bar:
        try:
            return drawn(source, request, bar.update)
        except EngineError as error:
            raise ServiceFailure(str(error)) from None


def _origin(source: str | Suite, request: Request) -> dict[str, object]:
    """The arguments that decide the problems."""
    sizes, lengths = (n[0] if len(n) == 1 else [*n] for n in (request.sizes, request.lengths))
    named = {"domain": source} if isinstance(source, str) else {"folder": source.name}
    chosen = {"size": sizes, "length": lengths, "distinct": request.distinct}
    given = {**named, **chosen, "exclude": [suite.name for suite in request.exclude]}
    return {key: given[key] for key in given if given[key]} | {
        "count": request.count,
        "seed": request.seed,
    }


def _report(
    suite: Suite, request: Request, out: Path, sizes: Mapping[int | None, int], optimal: bool | None
) -> None:
    count, known = request.count, len(suite.optimal)
    if request.unsolvable:
        say(f"wrote {counted(count, 'unsolvable problem')} to {out}")
    else:
        say(f"wrote {counted(count, 'problem')} to {out}, {known:,} with optimal lengths")
    _tell_if_uneven("size", sizes, sizes)
    _tell_if_uneven("length", request.lengths, Counter(suite.optimal.values()))
    if known < count and optimal is not False and not request.unsolvable:
        option = "a larger --max-seconds" if optimal else "--optimal"
        advice = f"run it again with {option}, or run: soundplan manifest {out}"
        say(f"To work out the missing lengths, {advice}", err=True)


def _tell_if_uneven(what: str, asked: Iterable[Any], counts: Mapping[Any, int]) -> None:
    found = {value: counts.get(value, 0) for value in asked}
    if found and max(found.values()) - min(found.values()) > 1:
        table = ", ".join(f"{count:,} of {what} {n}" for n, count in found.items() if count)
        say(f"Some {what}s gave too few for an even spread. There are {table}.", err=True)
