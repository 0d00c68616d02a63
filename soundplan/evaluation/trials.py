"""A trial: its identity, its question and its result.

The keys are part of the store's format: were one computed differently, no old store would resume.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, Self

from soundplan.domains.tasks import stored_task
from soundplan.models.endpoint import public_settings, public_url
from soundplan.modulo import Endpoint, Result
from soundplan.modulo.meter import Exchange, Used
from soundplan.pddl import read_plan, write_plan
from soundplan.pddl.plans import Plan
from soundplan.prose import Phrasing
from soundplan.questions import Question
from soundplan.questions.options import Options
from soundplan.questions.posing import pose, steps_of
from soundplan.version import __version__

ORIGINAL = "original"
"""The naming that renames nothing."""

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
class SuiteProblem:
    """`examples` holds the text of each worked example's problem and plan.

    What is known about it is not shown to a model, so its key omits that. The best known `plan`
    counts only where the question is drawn `from_plan`.
    """

    name: str
    text: str
    examples: tuple[tuple[str, str], ...] = ()
    optimal: int | None = None
    unsolvable: bool = False
    lenient: bool = False  # for its undefined numbers alone; the setup's settings record that
    best: int | None = None  # the optimal length, or else that of the best known plan
    plan: str | None = None
    from_plan: bool = False

    @cached_property
    def key(self) -> str:
        return key_of(self.name, self.text, self.examples, *[self.plan] * self.from_plan)


@dataclass(frozen=True, slots=True)
class Trial:
    """`sample` counts from 1. An answer from elsewhere has an `origin` to identify it instead."""

    setup: Setup
    problem: SuiteProblem
    sample: int
    origin: str | None = None

    @property
    def key(self) -> str:
        return key_of(self.setup.key, self.problem.key, self.origin or self.sample)


class PaidCall(NamedTuple):
    """A call of a trial, with its place among the trial's calls and the time that it took."""

    number: int
    exchange: Exchange
    seconds: float


@dataclass(frozen=True, slots=True)
class TrialResult:
    """The loop's result as plain data. `rounds` are as in `solve --json`."""

    outcome: str
    reason: str = ""
    plan: str | None = None
    rounds: tuple[dict[str, Any], ...] = ()
    used: Used = field(default_factory=Used)
    transcript: tuple[Exchange, ...] = ()
    renaming: Mapping[str, Any] | None = None
    fatal: bool = False  # an outage that every later call would meet too
    version: str = __version__
    wording: int | None = None  # the version of the prompts' words

    @classmethod
    def of(cls, result: Result[Plan], question: Question, wording: int | None = None) -> Self:
        return cls(
            result.outcome,
            re.sub(r"//\S*@", "//", result.reason),  # a library's error may quote the whole URL
            None if result.plan is None else write_plan(result.plan),
            tuple(round_.to_json() for round_ in result.rounds),
            result.used,
            result.transcript,
            question.view.renaming.to_json() if question.view.renaming else None,
            fatal=bool(result.error and result.error.fatal),
            wording=wording,
        )

    @property
    def failure(self) -> str | None:
        """The kind of the flaw that stopped the last attempt, or else the outcome."""
        if self.outcome in ("solved", OUTAGE):
            return None
        return str(self.rounds[-1]["flaws"][0]["kind"]) if self.rounds else self.outcome


@lru_cache(maxsize=32)
def posed(
    domain: str, phrasing: str, problem: SuiteProblem, naming: str, options: Options
) -> Question:
    """Raises `Unaskable`. The texts were accepted when their suite was read, perhaps leniently."""
    # A task remembers the searches that other kinds need. For a plan it is not worth its memory.
    read = partial(stored_task, most=512 * (options.question != "plan"), lenient=problem.lenient)
    examples = [(read(domain, text), plan) for text, plan in problem.examples]
    task = read(domain, problem.text)
    known = steps_of(read_plan(problem.plan)) if problem.plan else None
    return pose(task, options, naming, examples, _phrasing(phrasing), problem.unsolvable, known)


@lru_cache(maxsize=32)
def _phrasing(text: str) -> Phrasing:
    return Phrasing.from_json(json.loads(text))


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


def endpoint_settings(endpoint: Endpoint) -> dict[str, Any]:
    """The settings that can change a verdict. A timeout cannot: it leaves a trial unjudged."""
    settings = public_settings(endpoint)
    del settings["base_url"], settings["timeout"], settings["stream"]
    if endpoint.api == "chat":  # as in every store from before there was a choice
        del settings["api"]
    if url := endpoint.base_url:
        # A query may choose the deployment or hold a key, so it counts, but only by a digest.
        address, query = public_url(url)
        digest = f"?[{key_of(query)[:6]}]" if query else ""
        settings["endpoint"] = address.rstrip("/") + digest
    params = {f"param {key}": value for key, value in settings.pop("params").items()}
    settings = {key: number(value) for key, value in settings.items()} | params
    return {key: value for key, value in settings.items() if value is not None}


def number(value: Any) -> Any:
    """So that a setting of 1.0 on the command line is the setting 1 in Python."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def phrasing_text(phrasing: Phrasing) -> str:
    return canonical({part: entries for part, entries in phrasing.to_json().items() if entries})
