"""Built-in domains, problems and suites, by name."""

import os
from collections.abc import Collection, Mapping
from functools import cache, lru_cache
from pathlib import Path

from soundplan.domains.folder import MANIFEST, PLANBENCH, read_folder
from soundplan.domains.generation.builtin import GENERATORS, domain_of, first_problems
from soundplan.domains.suite import Suite
from soundplan.pddl.errors import InputError
from soundplan.pddl.reader.texts import read_task
from soundplan.pddl.source import PathLike, Source, read_source
from soundplan.pddl.task import Task
from soundplan.wording import quote

# Problems that are written out beside their domain, with their optimal lengths.
_CLASSICS = {"blocksworld": {"sussman": 6}}


def builtin_units() -> dict[str, str]:
    """Each built-in domain, with what the size of its problems counts."""
    return {name: generator.unit for name, generator in GENERATORS.items()}


def builtin_domain(name: str) -> Source:
    """The source is named by its path. An unknown name is an `InputError` that lists the names."""
    if name not in GENERATORS:
        raise InputError.at(name, f"no such file, and no built-in domain: {', '.join(GENERATORS)}")
    return domain_of(name)


@cache
def builtin_problems(domain: str) -> Mapping[str, Source]:
    return builtin_suite(domain).problems


def builtin_problem(domain: str, name: str) -> Source:
    problems = builtin_problems(domain)
    if name not in problems:
        raise InputError.at(
            name, f"no such file, and no problem of {domain}: {', '.join(problems)}"
        )
    return problems[name]


def builtin_name(given: str, what: str = "domain", names: Collection[str] = GENERATORS) -> str:
    """The one of `names` that is meant, where no file can be."""
    if (name := given.strip().lower()) in names:
        return name
    known = f", or one of {', '.join(names)}" if names else ""
    raise InputError(
        f"{quote(given)} is not a {what}, and this server reads no files: "
        f"give the PDDL text itself, as (define ({what} ...) ...){known}"
    )


def builtin_task(domain: str, problem: str) -> Task:
    """Such as `builtin_task("blocksworld", "sussman")`."""
    return read_task(builtin_domain(domain), builtin_problem(domain, problem))


def load_suite(name_or_folder: PathLike, *, lenient: bool = False) -> Suite:
    """A folder's suite or, where no folder of that name has a domain.pddl, the built-in one."""
    name = os.fspath(name_or_folder)
    if name in GENERATORS and not os.path.exists(os.path.join(name, "domain.pddl")):
        return builtin_suite(name)
    if os.path.isdir(name):
        return read_folder(Path(name), lenient)
    if os.path.exists(name):
        raise InputError.at(name, "a suite is a folder with domain.pddl and problems, not a file")
    raise InputError.at(name, f"no such folder, and no built-in suite: {', '.join(GENERATORS)}")


def suite_beside(domain_file: str) -> Suite | None:
    """The suite of a domain's file, if a manifest or a generator knows anything of it."""
    folder = Path(domain_file).parent
    for manifest in (folder / MANIFEST, folder / PLANBENCH):
        if manifest.is_file() and (folder / "domain.pddl").is_file():
            status = manifest.stat()
            return _suite_at(folder, (status.st_ino, status.st_mtime_ns, status.st_ctime_ns))
    return (
        _suite_at(folder, None)
        if folder.parent.samefile(Path(__file__).with_name("builtin"))
        else None
    )


@lru_cache(maxsize=16)
def _suite_at(folder: Path, manifest_version: object) -> Suite:
    return read_folder(folder) if manifest_version else builtin_suite(folder.name)


def builtin_suite(name: str) -> Suite:
    domain = builtin_domain(name)
    optimal = dict(_CLASSICS.get(name, {}))
    problems = {one: read_source(Path(domain.name).with_name(f"{one}.pddl")) for one in optimal}
    for size, lengths in GENERATORS[name].optimal.items():
        drawn = first_problems(name, size, len(lengths))
        problems |= drawn
        optimal |= zip(drawn, lengths, strict=True)
    return Suite(name, domain, problems, optimal)
