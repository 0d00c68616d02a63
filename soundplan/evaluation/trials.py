"""What a trial is, what identifies it, and what is kept of it.

The keys are part of the store's format: were one computed differently, no old store would resume.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from soundplan import __version__
from soundplan.modulo.meter import Exchange, Used
from soundplan.prose import Phrasing
from soundplan.questions.options import Options

OUTAGE = "model-error"
"""The one outcome that leaves a trial unjudged."""

_FIRST_OPTIONS = ("form", "shots", "system", "feedback", "seed")


@dataclass(frozen=True)
class Setup:
    """All that the trials of a cell have in common. `phrasing` is JSON text."""

    suite: str
    naming: str
    model: str
    strategy: str
    settings: Mapping[str, Any]
    domain: str
    phrasing: str

    @cached_property
    def key(self) -> str:
        names = (self.suite, self.naming, self.model, self.strategy)
        return key_of(*names, self.settings, self.domain, self.phrasing)


@dataclass(frozen=True)
class Problem:
    """`examples` holds the text of each worked example's problem and plan.

    `optimal` and `unsolvable` are known about it, not shown to a model, so its key omits them.
    """

    name: str
    text: str
    examples: tuple[tuple[str, str], ...] = ()
    optimal: int | None = None
    unsolvable: bool = False

    @cached_property
    def key(self) -> str:
        return key_of(self.name, self.text, self.examples)


@dataclass(frozen=True, slots=True)
class Trial:
    """`sample` counts from 1. An answer from elsewhere has an `origin` to identify it instead."""

    setup: Setup
    problem: Problem
    sample: int
    origin: str | None = None

    @property
    def key(self) -> str:
        return key_of(self.setup.key, self.problem.key, self.origin or self.sample)


@dataclass(frozen=True, slots=True)
class Account:
    """How a trial went. `rounds` are as in `solve --json`, with the `mark` of a failing step."""

    outcome: str
    reason: str = ""
    plan: str | None = None
    rounds: tuple[dict[str, Any], ...] = ()
    used: Used = field(default_factory=Used)
    transcript: tuple[Exchange, ...] = ()
    renaming: Mapping[str, Any] | None = None
    fatal: bool = False  # an outage that every later call would meet too
    version: str = __version__

    @property
    def failure(self) -> str | None:
        """The kind of the flaw that stopped the last attempt, or else the outcome."""
        if self.outcome in ("solved", OUTAGE):
            return None
        return str(self.rounds[-1]["flaws"][0]["kind"]) if self.rounds else self.outcome


def key_of(*parts: object) -> str:
    return hashlib.sha256(canonical(parts).encode()).hexdigest()[:32]


def canonical(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def option_settings(options: Options) -> dict[str, Any]:
    """An option newer than the store's format counts only when set, so adding one alters no key."""
    return {
        option.name: number(value)
        for option in fields(options)
        if (value := getattr(options, option.name)) != option.default
        or option.name in _FIRST_OPTIONS
    }


def number(value: Any) -> Any:
    """So that a setting of 1.0 on the command line is the setting 1 in Python."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def phrasing_text(phrasing: Phrasing) -> str:
    return canonical({part: entries for part, entries in phrasing.to_json().items() if entries})
