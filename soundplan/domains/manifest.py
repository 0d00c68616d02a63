"""manifest.json: what is known of a suite's problems, and how the suite was made."""

import json
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from soundplan.domains.suite import Suite
from soundplan.pddl.errors import InputError
from soundplan.pddl.plans import Step, read_plan
from soundplan.pddl.source import parse_json, read_text
from soundplan.wording import did_you_mean, encodable, quote

FORMAT = 2
MOST_BYTES = 2**29


class Finding(NamedTuple):
    """What is known of one problem."""

    length: int | None = None  # of a shortest plan
    plan: tuple[Step, ...] | None = None  # the shortest that has been found
    unsolvable: bool = False
    proof: str | None = None  # of that; without one, it is someone's word
    gave_up: Mapping[str, float] | None = None  # the seconds that each planner had in vain
    checksum: str | None = None  # of the text that all this is about

    @property
    def is_complete(self) -> bool:
        return bool(self.proof) or (self.plan is not None and len(self.plan) == self.length)


class Manifest(NamedTuple):
    findings: Mapping[str, Finding] = {}
    origin: object = None  # the arguments of `generate`

    def about(self, suite: Suite) -> dict[str, Finding]:
        """The findings on the suite's problems, but for those that have been edited since."""
        return {
            name: finding
            for name in suite.problems
            if (finding := self.findings.get(name))
            and (finding.checksum is None or finding.checksum == checksum(suite, name))
        }


def with_findings(suite: Suite, findings: Mapping[str, Finding]) -> Suite:
    found = [(name, findings[name]) for name in suite.problems if name in findings]
    return replace(
        suite,
        optimal={name: one.length for name, one in found if one.length is not None},
        unsolvable=frozenset(name for name, one in found if one.unsolvable),
        plans={name: one.plan for name, one in found if one.plan is not None},
    )


def checksum(suite: Suite, name: str) -> str:
    """Comments, case and spacing do not count."""
    return _digest(suite.problems[name].text + "\n" + _domain_digest(suite.domain.text))


def _digest(text: str) -> str:
    words = re.sub(";.*", "", text.lower()).replace("(", " ( ").replace(")", " ) ").split()
    return sha256(encodable(" ".join(words)).encode()).hexdigest()[:16]


_domain_digest = lru_cache(maxsize=1)(_digest)


def write_manifest(manifest: Manifest) -> str:
    found = manifest.findings.items()
    content = {
        "format": FORMAT,
        **({} if manifest.origin is None else {"origin": manifest.origin}),
        "optimal": {name: one.length for name, one in found if one.length is not None},
        "unsolvable": [name for name, one in found if one.unsolvable],
        "proofs": {name: one.proof for name, one in found if one.proof},
        "gave_up": {name: one.gave_up for name, one in found if one.gave_up},
        "plans": {name: [s.line for s in one.plan] for name, one in found if one.plan is not None},
        "checksums": {name: one.checksum for name, one in found if one.checksum},
    }
    return json.dumps(content, indent=1) + "\n"


def read_manifest(path: Path, problems: Collection[str]) -> Manifest:
    content = _read_object(path)
    version = content.get("format")
    if type(version) is not int or version < 1:
        raise InputError.at(path, f'a manifest needs "format": {FORMAT}, as a number')
    if version > FORMAT:
        raise InputError.at(path, f"has format {version}, which needs a newer soundplan")
    keys = ("format", "origin", "unsolvable", *_TABLES)
    for key in content:
        if key not in keys:
            raise InputError.at(path, f"unknown key {quote(key)}{did_you_mean(key, keys)}")
    unsolvable = content.get("unsolvable", [])
    if not _is_texts(unsolvable):
        raise InputError.at(path, '"unsolvable" must be a list of problem names')
    fields: dict[str, dict[str, Any]] = {name: {"unsolvable": True} for name in unsolvable}
    for key, table in _TABLES.items():
        for name, value in _entries(path, key, content.get(key, {})).items():
            fields.setdefault(name, {})[table.field] = value
    findings = {name: _finding(path, name, Finding(**given)) for name, given in fields.items()}
    for name in findings:
        # A name with no file is a problem that someone took out, unless it is a slip for one.
        meant = Path(name).stem if name.lower().endswith(".pddl") else name
        if name not in problems and meant in problems:
            raise InputError.at(path, f"write {quote(meant)} for {quote(name)}")
    return Manifest(findings, content.get("origin"))


def read_planbench(path: Path, problems: Collection[str]) -> Manifest:
    """PlanBench's optimal.json, which knows instance-7.pddl as "7"."""
    lengths = _entries(path, "optimal", _read_object(path))
    keys = {name: name if name in lengths else name.removeprefix("instance-") for name in problems}
    return Manifest({name: Finding(lengths[key]) for name, key in keys.items() if key in lengths})


def _finding(path: Path, name: str, given: Any) -> Finding:
    """`given`, with its plan read and its parts checked against each other."""
    plan = None if given.plan is None else read_plan(given.plan)
    for step in plan or ():
        if not isinstance(step, Step):
            raise InputError.at(
                path, f"the plan of {quote(name)} has no step in {quote(step.text)}"
            )
    if given.unsolvable and (given.length is not None or plan is not None):
        what = "a plan" if given.length is None else "an optimal length"
        raise InputError.at(path, f"{quote(name)} is unsolvable and has {what}")
    if plan is not None and len(plan) < (given.length or 0):
        raise InputError.at(path, f"the plan of {quote(name)} is shorter than its optimal length")
    finding: Finding = given._replace(plan=plan, proof=given.proof if given.unsolvable else None)
    return finding


class _Table(NamedTuple):
    """A key of the manifest that maps problem names to one field of their findings."""

    field: str
    noun: str
    wanted: str
    fits: Callable[[Any], bool]


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_times(value: object) -> bool:
    return isinstance(value, dict) and all(type(time) in (int, float) for time in value.values())


_TABLES = {
    "optimal": _Table(
        "length", "optimal length", "a whole number, 0 or more", lambda n: type(n) is int and n >= 0
    ),
    "plans": _Table("plan", "plan", "a list of steps", _is_texts),
    "proofs": _Table("proof", "proof", "text", lambda text: isinstance(text, str)),
    "gave_up": _Table("gave_up", "time limit", "a number for each planner", _is_times),
    "checksums": _Table("checksum", "checksum", "text", lambda text: isinstance(text, str)),
}


def _entries(path: Path, key: str, entries: object) -> dict[str, Any]:
    _, noun, wanted, fits = _TABLES[key]
    if not isinstance(entries, dict):
        raise InputError.at(path, f'"{key}" must map problem names to {noun}s')
    for name, value in entries.items():
        if not fits(value):
            raise InputError.at(path, f"the {noun} of {quote(name)} must be {wanted}")
    return entries


def _read_object(path: Path) -> dict[str, Any]:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found and found[key] != value:
                raise InputError.at(path, f"{quote(key)} is given twice, with different values")
            found[key] = value
        return found

    text = read_text(path, MOST_BYTES)
    value = parse_json(text, path, object_pairs_hook=unique, parse_float=_number)
    if not isinstance(value, dict):
        raise InputError.at(path, "must hold one JSON object")
    return value


def _number(text: str) -> float:
    """Data frames write 6 as 6.0."""
    number = float(text)
    return int(number) if number.is_integer() else number
