"""A plan's flaws, as data, and the words for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Protocol, overload

from soundplan.pddl.formulas import (
    Arithmetic,
    Atom,
    Compare,
    Equal,
    Exists,
    Fact,
    Formula,
    Measure,
    Not,
    Or,
)
from soundplan.pddl.numbers import Number, approximate, write_number
from soundplan.pddl.plans import Step
from soundplan.pddl.writer import write_fact, write_formula
from soundplan.wording import counted, printable, shorten

LIMIT = "limit"
"""The kind of flaw that says nothing of the plan: judging it met a limit of ours."""

_MOST_SHOWN = 25
_WIDTH = 400
_SIDES = ("left", "right")


class Voice(Protocol):
    """How a message names steps and conditions: in PDDL, or in English."""

    def step(self, step: Step) -> str: ...

    def condition(self, condition: Formula) -> str:
        """Words that can follow "needs"."""

    def fluent(self, fluent: Fact) -> str:
        """Words that "is 3" can follow."""


class _Pddl:
    def step(self, step: Step) -> str:
        return str(step)

    def condition(self, condition: Formula) -> str:
        return write_formula(condition)

    def fluent(self, fluent: Fact) -> str:
        return write_fact(fluent)


PDDL: Voice = _Pddl()


class Rounded(Fraction):
    """A number that is not known exactly, cut to the digits that are certain."""

    __slots__ = ()


class Roundable(Protocol):
    def rounded(self) -> Any: ...


@overload
def plain(number: None) -> None: ...
@overload
def plain(number: "Number | Roundable") -> Number: ...
def plain(number: "Number | Roundable | None") -> Number | None:
    """A value of a run as one that a caller can use: an inexact one becomes `Rounded`."""
    return number if number is None or isinstance(number, int | Fraction) else number.rounded()


class Cause(NamedTuple):
    """The source of a change: a step, an end of a durative step, or a timed literal.

    In PDDL+ it may be an event or a process, which has an `action` but no `step`; `moment` then
    says which of the two it is.
    """

    step: int | None
    action: Step | None = None
    moment: str = ""
    time: Number | None = None

    def describe(self, voice: Voice = PDDL) -> str:
        when = "" if self.time is None else f" at time {show_number(self.time)}"
        if self.action is None:
            return f"{'the end of the wait' if self.moment == 'wait' else 'a timed literal'}{when}"
        action = shorten(voice.step(self.action), _WIDTH)
        if self.step is None:
            return f"the {self.moment} {action}{when}"
        end = f"the {self.moment.removeprefix('at ')} of " if self.moment.startswith("at") else ""
        return f"{end}step {self.step}, {action},{when}"


class FluentValue(NamedTuple):
    """A fluent of a failing comparison, with its value and how it came by it."""

    fluent: Fact
    value: Number | None
    causes: tuple[Cause, ...] = ()  # the latest changes, oldest first
    earlier: int = 0  # how many came before those

    def describe(self, voice: Voice = PDDL) -> str:
        text = f"{shorten(voice.fluent(self.fluent), _WIDTH)} is {_shown(self.value)}"
        steps = [*dict.fromkeys(str(cause.step) for cause in self.causes if cause.step)]
        changes = [counted(self.earlier, "earlier change")] if self.earlier else []
        changes += [f"step{'s' * (len(steps) > 1)} {_series(steps)}"] if steps else []
        changes += [cause.describe(voice) for cause in self.causes if not cause.step]
        return f"{text}, after {_series(changes)}" if changes else text

    def to_json(self) -> dict[str, Any]:
        return {
            "fluent": write_fact(self.fluent),
            "value": None if self.value is None else approximate(self.value),
            "steps": [*dict.fromkeys(cause.step for cause in self.causes if cause.step)],
        }


@dataclass(frozen=True, slots=True)
class Unmet:
    """The part of a condition that fails, with objects for its variables."""

    condition: Formula
    cause: Cause | None = None  # of a literal; None if nothing has ever changed it
    witness: tuple[tuple[str, str], ...] = ()  # the choices for enclosing quantifiers
    values: tuple[Number | None, ...] = ()  # the two sides of a comparison
    parts: tuple["Unmet", ...] = ()  # why each alternative fails, or each rule of a derived fact
    derived: bool = False
    fluents: tuple[FluentValue, ...] = ()  # of a comparison
    instead: tuple[Fact, ...] = ()  # facts that hold in place of an atom that never did
    omitted: int = 0  # how many more parts of the same `forall` fail, and are not listed
    unknown: bool = False  # neither true nor false, for want of a value in its one part

    @property
    def causes(self) -> list[Cause]:
        """The changes that led to the failure of this part or of its own parts."""
        own = [*filter(None, [self.cause]), *(c for f in self.fluents for c in f.causes)]
        return own + [cause for part in self.parts for cause in part.causes]

    def describe(self, voice: Voice = PDDL) -> str:
        witness = ", ".join(f"{variable} = {name}" for variable, name in self.witness)
        text = shorten(voice.condition(self.condition), _WIDTH)
        text += f" (for {witness})" if witness else ""
        text += self._why(voice)
        return f"{text} [{_listed(self.parts, voice, '; ')}]" if self.parts else text

    def to_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {
            "condition": write_formula(self.condition),
            "cause": self.cause and self.cause.step,
        }
        if self.witness:
            found["witness"] = dict(self.witness)
        if self.values:
            found["values"] = [None if v is None else approximate(v) for v in self.values]
        if self.fluents:
            found["fluents"] = [fluent.to_json() for fluent in self.fluents]
        if self.instead:
            found["instead"] = [*map(write_fact, self.instead)]
        if self.parts:
            found["parts"] = [part.to_json() for part in self.parts]
        return found

    def _why(self, voice: Voice) -> str:
        if self.unknown:
            return ", which is unknown"
        negated = isinstance(self.condition, Not)
        match self.condition.body if isinstance(self.condition, Not) else self.condition:
            case Atom() if self.derived:
                return f", but the rules {'derive' if negated else 'do not derive'} it"
            case Atom() if self.cause:
                return f", which {self.cause.describe(voice)} made false"
            case Atom() if self.instead:
                facts = [shorten(voice.condition(Atom(f[0], f[1:])), _WIDTH) for f in self.instead]
                return f", which never held, while {_series(facts)} hold{'s' * (len(facts) == 1)}"
            case Atom():
                return ", which never held"
            case Compare(_, Measure("?duration")) if None not in self.values:
                given, wanted = (show_number(value or 0) for value in self.values)
                return f", but the plan gives {given} where the bound is {wanted}"
            case Compare(_, left, right):
                named = ", and ".join(fluent.describe(voice) for fluent in self.fluents)
                sides = " and ".join(
                    f"the {name} side is {_shown(value)}"
                    for name, side, value in zip(_SIDES, (left, right), self.values, strict=True)
                    if not named or isinstance(side, Arithmetic | Measure)
                )
                return f", but {', so '.join(filter(None, (named, sides)))}"
            case Equal():
                return f", but they are {'the same' if negated else 'different'}"
            case Exists():
                return ", which no choice satisfies"
            case Or():
                return ", but every alternative fails"
        return ""


@dataclass(frozen=True, slots=True)
class Flaw:
    """One objection to a plan. A critic of your own needs only `kind` and `reason`."""

    kind: str
    reason: str
    step: int | None = None  # counted from 1
    action: Step | None = None
    unmet: tuple[Unmet, ...] = ()
    other: int | None = None  # the step that this one clashes with, or that broke a constraint
    conflict: Fact | None = None  # the fluent that an effect gives two values at once
    time: Number | None = None  # in a task with continuous change, when the flaw arises

    @property
    def unmet_count(self) -> int:
        """The number of failing parts of the condition, however few of them `unmet` lists."""
        return _count(self.unmet)

    @property
    def message(self) -> str:
        return self.describe()

    def __str__(self) -> str:
        return self.describe()

    def describe(self, voice: Voice = PDDL) -> str:
        place = [f"step {self.step}"] if self.step else []
        place += [shorten(voice.step(self.action), _WIDTH)] if self.action else []
        place += [] if self.time is None else [f"at time {show_number(self.time)}"]
        text = (
            f"{self.reason} {_listed(self.unmet, voice, '; and ')}" if self.unmet else self.reason
        )
        return printable(f"{', '.join(place)}: {text}" if place else text)

    def to_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {"kind": self.kind, "step": self.step, "message": self.message}
        if self.action:
            found["action"] = str(self.action)
        if self.unmet:
            found["unmet"] = [unmet.to_json() for unmet in self.unmet]
        if self.unmet_count > len(self.unmet):
            found["unmet_count"] = self.unmet_count
        if self.time is not None:
            found["time"] = approximate(self.time)
        if self.other:
            found["other"] = self.other
        return found


def undecided_by(flaws: Sequence[Flaw]) -> Flaw | None:
    """The limit that kept an answer from passing, if nothing else is known against it."""
    return flaws[0] if flaws and all(flaw.kind == LIMIT for flaw in flaws) else None


def show_number(number: Number) -> str:
    """Exact, since two numbers that differ must not look alike; a fraction as 1/3."""
    text = write_number(number)
    text = shorten("/".join(text[3:-1].split()) if text[0] == "(" else text)
    return f"about {text}" if isinstance(number, Rounded) else text


def _shown(value: Number | None) -> str:
    return "undefined" if value is None else show_number(value)


def _series(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), words[-1])))


def _count(unmet: tuple[Unmet, ...]) -> int:
    return sum(1 + part.omitted for part in unmet)


def _listed(unmet: tuple[Unmet, ...], voice: Voice, separator: str) -> str:
    shown = [part.describe(voice) for part in unmet[:_MOST_SHOWN]]
    more = _count(unmet) - len(shown)
    return separator.join([*shown, f"{more:,} more"] if more else shown)
