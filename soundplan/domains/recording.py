"""Writing to a suite's folder: fresh problems, and what planners find out about them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from soundplan.domains.catalogue import load_suite
from soundplan.domains.folder import (
    MANIFEST,
    earlier_manifest,
    manifest_of,
    missing_files,
    read_problems,
)
from soundplan.domains.generating import drawn, effort_for
from soundplan.domains.generation.builtin import GENERATORS
from soundplan.domains.generation.supplies import Numbers, Request, completed, numbers, source_named
from soundplan.domains.manifest import Finding, Manifest, checksum, with_findings, write_manifest
from soundplan.domains.suite import Suite
from soundplan.domains.survey import Effort, open_problems, survey, usable_cores
from soundplan.pddl.files import Writer

ALL = "all"


class Progress(NamedTuple):
    """`bar` gets a stage's name and size, and gives what to call after each of its problems."""

    bar: Callable[[str, int], AbstractContextManager[Callable[[], object]]]
    warn: Callable[[str], object]


class Written(NamedTuple):
    suite: Suite
    folder: Path
    request: Request
    sizes: Mapping[int | None, int]  # how many problems have each


def write_suites(
    domain: str,
    out: Path,
    progress: Progress,
    *,
    size: Numbers,
    length: Numbers,
    exclude: Sequence[str],
    optimal: bool | None,
    seconds: float,
    engine: str | None,
    lenient: bool,
    **choices: Any,
) -> Iterator[Written]:
    """`generate` into a folder, or with `ALL` into a subfolder for each built-in domain."""
    sizes, lengths = numbers(size, "size"), numbers(length, "length")
    excluded = [load_suite(name, lenient=lenient) for name in exclude]
    request = Request(sizes, lengths, exclude=excluded, effort=Effort(engine, seconds), **choices)
    jobs: list[tuple[str | Suite, Request, Path]]
    if domain == ALL:
        jobs = [
            (name, replace(request, sizes=sizes or sorted(generator.optimal)), out / name)
            for name, generator in GENERATORS.items()
        ]
    else:
        jobs = [(source_named(domain, bool(sizes), lenient), request, out)]
    jobs = [(source, completed(source, asked), folder) for source, asked, folder in jobs]
    # Nothing is written until every suite has been drawn, and its folder has been found free.
    files, results = dict[Path, str](), []
    own = {folder / MANIFEST for _, _, folder in jobs if (folder / MANIFEST).exists()}
    for source, asked, folder in jobs:
        with progress.bar("drawing", asked.count) as tick:
            made = drawn(source, asked, tick)
        origin = _origin(source, asked)
        earlier = earlier_manifest(made.suite, folder, origin).about(made.suite)
        manifest = Manifest(made.findings | earlier, origin)
        # The domain goes in last, and a folder with none is no suite, so none is ever half there.
        files[folder / MANIFEST] = write_manifest(manifest)
        files |= missing_files(made.suite, folder)
        results.append((made, manifest))
    Writer("generate").write(files, own)
    for (source, asked, folder), (made, manifest) in zip(jobs, results, strict=True):
        suite = with_findings(made.suite, manifest.findings)
        if effort := effort_for(source, asked, made.suite, optimal):
            suite = _record(folder, suite, manifest, effort, 1, progress)
        yield Written(suite, folder, asked, made.counts)


def complete_manifest(
    folder: Path,
    progress: Progress,
    *,
    engine: str | None,
    seconds: float,
    workers: int | None,
    lenient: bool,
) -> Suite:
    """The folder's suite, once the planner has had its turn at each problem that is still open."""
    suite, effort = read_problems(folder, lenient), Effort(engine, seconds)
    manifest = manifest_of(folder, suite)
    for name in open_problems(suite, manifest.about(suite), effort):
        suite.task(name)  # so that a faulty one is refused now, and not hours later
    return _record(folder, suite, manifest, effort, workers or usable_cores(), progress)


def _record(
    folder: Path, suite: Suite, manifest: Manifest, effort: Effort, workers: int, progress: Progress
) -> Suite:
    """Survey what `manifest` leaves open, and keep the folder's manifest up to date meanwhile."""
    known = manifest.about(suite)
    unsettled = open_problems(suite, known, effort)
    absent = {name: one for name, one in manifest.findings.items() if name not in suite.problems}

    def save() -> None:
        findings = {name: known[name] for name in suite.problems if name in known} | absent
        texts = {folder / MANIFEST: write_manifest(manifest._replace(findings=findings))}
        Writer("manifest").write(texts, own=texts)

    due, unsaved = 0.0, False
    try:
        with (
            closing(survey(suite, unsettled, effort, workers)) as results,
            progress.bar("planning", len(unsettled)) as tick,
        ):
            for name, finding in results:
                for correction in _corrections(unsettled[name], finding):
                    progress.warn(f"{name} was listed {correction}")
                known[name], unsaved = finding._replace(checksum=checksum(suite, name)), True
                if (now := monotonic()) >= due:
                    save()
                    # However large the manifest, saving takes at most a twentieth of the time.
                    due, unsaved = now + 20 * (monotonic() - now), False
                tick()
    finally:
        if unsaved:
            save()
    return with_findings(suite, known)


def _corrections(before: Finding, after: Finding) -> Iterable[str]:
    if before.unsolvable and not after.unsolvable:
        yield "as unsolvable, and has a plan"
    elif before.length not in (None, after.length):
        yield f"with the optimal length {before.length}, wrongly"


def _origin(source: str | Suite, request: Request) -> dict[str, object]:
    """The arguments that decide the problems."""
    sizes, lengths = (n[0] if len(n) == 1 else [*n] for n in (request.sizes, request.lengths))
    named = {"domain": source} if isinstance(source, str) else {"folder": source.name}
    chosen = {"size": sizes, "length": lengths, "distinct": request.distinct}
    given = {
        **named,
        **chosen,
        "unsolvable_share": request.unsolvable_share,
        "exclude": [suite.name for suite in request.exclude],
    }
    return {key: given[key] for key in given if given[key]} | {
        "count": request.count,
        "seed": request.seed,
    }
