"""A plan's flaws, as data, and the words for them."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from soundplan.pddl.formulas import Atom, Compare, Equal, Exists, Fact, Formula, Measure, Not, Or
from soundplan.pddl.numbers import Number, approximate, write_number
from soundplan.pddl.plans import Step
from soundplan.pddl.writer import write_formula
from soundplan.wording import printable, shorten

_MOST_SHOWN = 25
_WIDTH = 400


class Voice(Protocol):
    """How a message names steps and conditions: in PDDL, or in English."""

    def step(self, step: Step) -> str: ...

    def condition(self, condition: Formula) -> str:
        """Words that can follow "needs"."""


class _Pddl:
    def step(self, step: Step) -> str:
        return str(step)

    def condition(self, condition: Formula) -> str:
        return write_formula(condition)


PDDL: Voice = _Pddl()


class Cause(NamedTuple):
    """The event that changed a fact: a step, an end of a durative step, or a timed literal."""

    step: int | None
    action: Step | None = None
    moment: str = ""
    time: Number | None = None

    def describe(self, voice: Voice = PDDL) -> str:
        when = "" if self.time is None else f" at time {show_number(self.time)}"
        if self.action is None:
            return f"a timed literal{when}"
        end = f"the {self.moment.removeprefix('at ')} of " if self.moment else ""
        return f"{end}step {self.step}, {shorten(voice.step(self.action), _WIDTH)},{when}"


@dataclass(frozen=True, slots=True)
class Unmet:
    """The part of a condition that fails, with objects for its variables."""

    condition: Formula
    cause: Cause | None = None  # of a literal; None if nothing has ever changed it
    witness: tuple[tuple[str, str], ...] = ()  # the choices for enclosing quantifiers
    values: tuple[Number | None, ...] = ()  # the two sides of a comparison
    parts: tuple["Unmet", ...] = ()  # why each alternative fails, or each rule of a derived fact
    derived: bool = False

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
        if self.parts:
            found["parts"] = [part.to_json() for part in self.parts]
        return found

    def _why(self, voice: Voice) -> str:
        negated = isinstance(self.condition, Not)
        match self.condition.body if isinstance(self.condition, Not) else self.condition:
            case Atom() if self.derived:
                return f", but the rules {'derive' if negated else 'do not derive'} it"
            case Atom() if self.cause:
                return f", which {self.cause.describe(voice)} made false"
            case Atom():
                return ", which never held"
            case Compare(_, Measure("?duration")) if None not in self.values:
                given, wanted = (show_number(value or 0) for value in self.values)
                return f", but the plan gives {given} where the bound is {wanted}"
            case Compare():
                left, right = ("undefined" if v is None else show_number(v) for v in self.values)
                return f", but the left side is {left} and the right side is {right}"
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

    @property
    def message(self) -> str:
        return self.describe()

    def __str__(self) -> str:
        return self.describe()

    def describe(self, voice: Voice = PDDL) -> str:
        place = [f"step {self.step}"] if self.step else []
        place += [shorten(voice.step(self.action), _WIDTH)] if self.action else []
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
        if self.other:
            found["other"] = self.other
        return found


def show_number(number: Number) -> str:
    """Exact, since two numbers that differ must not look alike; a fraction as 1/3."""
    text = write_number(number)
    return shorten(str(number) if text[0] == "(" else text)


def _listed(unmet: tuple[Unmet, ...], voice: Voice, separator: str) -> str:
    shown = [part.describe(voice) for part in unmet[:_MOST_SHOWN]]
    more = [f"{len(unmet) - _MOST_SHOWN:,} more"] if len(unmet) > _MOST_SHOWN else []
    return separator.join(shown + more)
