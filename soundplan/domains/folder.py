"""A suite as a folder: domain.pddl, the problems, and perhaps a manifest."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from soundplan.domains.suite import Suite
from soundplan.pddl.errors import InputError
from soundplan.pddl.source import Source, parse_json, read_source, read_text
from soundplan.wording import did_you_mean, quote

MANIFEST = "manifest.json"
FORMAT = 1
PLANBENCH = "optimal.json"


def read_folder(folder: Path, lenient: bool = False) -> Suite:
    paths = _pddl_files(folder)
    if "domain" not in paths:
        raise InputError.at(folder, "a suite needs a domain.pddl, and this folder has none")
    domain = read_source(paths.pop("domain")).leniently(lenient)
    if not paths:
        raise InputError.at(folder, "a suite needs problems: .pddl files beside domain.pddl")
    problems = {name: read_source(paths[name]) for name in sorted(paths, key=_natural)}
    optimal: dict[str, int] = {}
    unsolvable: frozenset[str] = frozenset()
    if (folder / MANIFEST).exists():
        optimal, unsolvable = _read_manifest(folder / MANIFEST, problems)
    elif (folder / PLANBENCH).exists():
        optimal = _read_planbench(folder / PLANBENCH, problems)
    return Suite(Path(os.path.abspath(folder)).name, domain, problems, optimal, unsolvable)


def suite_files(suite: Suite, folder: Path, origin: Mapping[str, object]) -> dict[Path, str]:
    """The files of a generated suite. `origin` says how it was made."""
    manifest = {
        "format": FORMAT,
        "origin": origin,
        "optimal": dict(suite.optimal),
        "unsolvable": [name for name in suite.problems if name in suite.unsolvable],
    }
    return {
        folder / "domain.pddl": suite.domain.text,
        folder / "phrasing.json": read_text(Path(suite.domain.name).with_name("phrasing.json")),
        **{folder / f"{name}.pddl": source.text for name, source in suite.problems.items()},
        folder / MANIFEST: json.dumps(manifest, indent=1) + "\n",
    }


def resume(suite: Suite, folder: Path, origin: Mapping[str, object]) -> Suite:
    """`suite`, with the lengths that `folder` has for it. Refuses a folder with any other suite."""
    if not folder.exists():
        return suite
    files, manifest = suite_files(suite, folder, origin), folder / MANIFEST
    for path in filter(Path.exists, (*_pddl_files(folder).values(), folder / PLANBENCH, *files)):
        if path == manifest:
            same = _read_object(path).get("origin") == origin
        else:
            same = read_text(path) == files.get(path)
        if not same:
            message = f"already holds another suite's {path.name}; choose a new or empty folder"
            raise InputError.at(folder, message)
    if not manifest.exists():
        return suite
    return replace(suite, optimal=_read_manifest(manifest, suite.problems)[0])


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


def _read_manifest(
    path: Path, problems: Mapping[str, Source]
) -> tuple[dict[str, int], frozenset[str]]:
    manifest = _read_object(path)
    version = manifest.get("format")
    if type(version) is not int or version < 1:
        raise InputError.at(path, f'a manifest needs "format": {FORMAT}, as a number')
    if version > FORMAT:
        raise InputError.at(path, f"has format {version}, which needs a newer soundplan")
    keys = ("format", "origin", "optimal", "unsolvable")
    for key in manifest:
        if key not in keys:
            raise InputError.at(path, f"unknown key {quote(key)}{did_you_mean(key, keys)}")
    optimal, unsolvable = (
        _lengths(path, manifest.get("optimal", {})),
        manifest.get("unsolvable", []),
    )
    if not isinstance(unsolvable, list) or not all(isinstance(name, str) for name in unsolvable):
        raise InputError.at(path, '"unsolvable" must be a list of problem names')
    for name in (*optimal, *unsolvable):
        # A name with no file is a problem that someone took out, unless it is a slip for one.
        meant = Path(name).stem if name.lower().endswith(".pddl") else name
        if name not in problems and meant in problems:
            raise InputError.at(path, f"write {quote(meant)} for {quote(name)}")
    for name in unsolvable:
        if name in optimal:
            raise InputError.at(path, f"{quote(name)} is unsolvable and has an optimal length")
    lengths = {name: optimal[name] for name in problems if name in optimal}
    return lengths, frozenset(problems.keys() & unsolvable)


def _read_planbench(path: Path, problems: Mapping[str, Source]) -> dict[str, int]:
    lengths = _lengths(path, _read_object(path))
    keys = {name: name if name in lengths else name.removeprefix("instance-") for name in problems}
    return {name: lengths[key] for name, key in keys.items() if key in lengths}


def _lengths(path: Path, lengths: object) -> dict[str, int]:
    if not isinstance(lengths, dict):
        raise InputError.at(path, '"optimal" must map problem names to plan lengths')
    for name, length in lengths.items():
        if type(length) is not int or length < 0:
            message = f"the optimal length of {quote(name)} must be a whole number, 0 or more"
            raise InputError.at(path, message)
    return lengths


def _read_object(path: Path) -> dict[str, Any]:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found and found[key] != value:
                raise InputError.at(path, f"{quote(key)} is given twice, with different values")
            found[key] = value
        return found

    value = parse_json(read_text(path), path, object_pairs_hook=unique, parse_float=_number)
    if not isinstance(value, dict):
        raise InputError.at(path, "must hold one JSON object")
    return value


def _number(text: str) -> float:
    """Data frames write 6 as 6.0."""
    number = float(text)
    return int(number) if number.is_integer() else number
