"""A suite as a folder: domain.pddl, the problems, and perhaps a manifest."""

import os
import re
from pathlib import Path

from soundplan.domains.manifest import Manifest, read_manifest, read_planbench, with_findings
from soundplan.domains.suite import Suite
from soundplan.pddl.errors import InputError
from soundplan.pddl.source import read_source, read_text
from soundplan.prose.writing.phrasing import DESCRIPTION

MANIFEST = "manifest.json"
PLANBENCH = "optimal.json"
PHRASING = "phrasing.json"


def read_folder(folder: Path, lenient: bool = False) -> Suite:
    suite = read_problems(folder, lenient)
    return with_findings(suite, manifest_of(folder, suite).about(suite))


def read_problems(folder: Path, lenient: bool = False) -> Suite:
    """The folder's suite, with nothing known of it."""
    paths = _pddl_files(folder)
    if "domain" not in paths:
        raise InputError.at(folder, "a suite needs a domain.pddl, and this folder has none")
    domain = read_source(paths.pop("domain")).leniently(lenient)
    if not paths:
        raise InputError.at(folder, "a suite needs problems: .pddl files beside domain.pddl")
    problems = {name: read_source(paths[name]) for name in sorted(paths, key=_natural)}
    return Suite(Path(os.path.abspath(folder)).name, domain, problems)


def manifest_of(folder: Path, suite: Suite) -> Manifest:
    if (folder / MANIFEST).exists():
        return read_manifest(folder / MANIFEST, suite.problems)
    if (folder / PLANBENCH).exists():
        return read_planbench(folder / PLANBENCH, suite.problems)
    return Manifest()


def missing_files(suite: Suite, folder: Path) -> dict[Path, str]:
    """Those of a generated suite that `folder` lacks. The domain is the last."""
    return {path: text for path, text in _files(suite, folder).items() if not path.exists()}


def _files(suite: Suite, folder: Path) -> dict[Path, str]:
    files = {folder / f"{name}.pddl": source.text for name, source in suite.problems.items()}
    for name in (PHRASING, DESCRIPTION):
        if suite.domain.path and (english := Path(suite.domain.path).with_name(name)).is_file():
            files[folder / name] = read_text(english)
    return files | {folder / "domain.pddl": suite.domain.text}


def earlier_manifest(suite: Suite, folder: Path, origin: object) -> Manifest:
    """What `folder` has from generating `suite` before. Refuses a folder with any other suite."""
    if not folder.exists():
        return Manifest()
    files, manifest = _files(suite, folder), manifest_of(folder, suite)
    others = [folder / PLANBENCH] + [folder / MANIFEST] * (manifest.origin != origin)
    for path in filter(Path.exists, (*_pddl_files(folder).values(), *files, *others)):
        if path not in files or read_text(path) != files[path]:
            message = f"already holds another suite's {path.name}; choose a new or empty folder"
            raise InputError.at(folder, message)
    return manifest


def _pddl_files(folder: Path) -> dict[str, Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError.at(folder, f"cannot read the folder: {error.strerror}") from None
    paths: dict[str, Path] = {}
    for path in entries:
        # Editors and archivers leave hidden copies, such as ._p1.pddl, that are no problems.
        if path.suffix.lower() == ".pddl" and path.name[0] != "." and not path.is_dir():
            name = "domain" if path.stem.lower() == "domain" else path.stem
            if paths.setdefault(name, path) != path:
                raise InputError.at(path, f"has the same name as {paths[name].name}; rename one")
    return paths


def _natural(name: str) -> list[str | int]:
    """So that p2 comes before p10."""
    parts = re.split("([0-9]+)", name.lower())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
