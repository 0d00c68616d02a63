"""The closed set of nodes that conditions, effects and numeric expressions are made of.

A term is a string: a variable if it starts with "?", else the name of an object.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

from soundplan.pddl.numbers import Number

Fact = tuple[str, ...]
"""A ground atom or fluent, as states hold it: the predicate or function, then its objects."""

COMPARISONS = ("<", "<=", "=", ">=", ">")
UPDATES = ("assign", "increase", "decrease", "scale-up", "scale-down")
MODALITIES = {  # how many times each takes, then how many conditions
    "at end": (0, 1),
    "always": (0, 1),
    "sometime": (0, 1),
    "within": (1, 1),
    "at-most-once": (0, 1),
    "sometime-after": (0, 2),
    "sometime-before": (0, 2),
    "always-within": (1, 2),
    "hold-during": (2, 1),
    "hold-after": (1, 1),
}
CONNECTIVES = ("and", "or", "not", "imply", "forall", "exists", "when")
NESTING_WORDS = frozenset({*CONNECTIVES, *UPDATES, *MODALITIES, "at", "over", "preference"})


class Typed(NamedTuple):
    """A variable, object or type, with its types. A variable with several has any one of them."""

    name: str
    types: tuple[str, ...] = ("object",)


@dataclass(frozen=True, slots=True)
class Atom:
    predicate: str
    terms: tuple[str, ...] = ()

    @property
    def fact(self) -> Fact:
        return (self.predicate, *self.terms)


@dataclass(frozen=True, slots=True)
class Equal:
    left: str
    right: str


@dataclass(frozen=True, slots=True)
class Compare:
    operator: str
    left: Expression
    right: Expression


@dataclass(frozen=True, slots=True)
class Not:
    body: Formula


class _Branching:
    """A node with any number of children, which are its last field.

    A dataclass's own `==` and pickling take four of Python's frames for each level of such nodes,
    so the deepest formula allowed would pass the recursion limit. Flat tuples take three.
    """

    __slots__ = ()

    def _flat(self: Any) -> tuple[Any, ...]:
        *labels, children = [getattr(self, name) for name in self.__match_args__]
        return (type(self), tuple(labels), *children)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, _Branching) and self._flat() == other._flat())

    def __hash__(self) -> int:
        return hash(self._flat())

    def __reduce__(self) -> tuple[Any, ...]:
        return _unflattened, self._flat()


def _unflattened(kind: type, labels: tuple[str, ...], *children: Node) -> Any:
    return kind(*labels, children)


@dataclass(frozen=True, slots=True, eq=False)
class And(_Branching):
    parts: tuple[Formula, ...] = ()


@dataclass(frozen=True, slots=True)
class Lowered(And):
    """A formula about functions whose values are objects. Its `parts` say the same in predicates.

    Only the writer and the renamer look at `source`, where variables stand for the `terms`.
    """

    source: Formula = And()
    terms: ObjectTerms = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return Lowered, (self.parts, self.source, self.terms)


@dataclass(frozen=True, slots=True)
class Becomes(Equal):
    """In the source of a `Lowered` effect: the term `left` is assigned the object `right`."""


@dataclass(frozen=True, slots=True, eq=False)
class Or(_Branching):
    parts: tuple[Formula, ...] = ()


@dataclass(frozen=True, slots=True)
class Imply:
    premise: Formula
    body: Formula


@dataclass(frozen=True, slots=True)
class Forall:
    variables: tuple[Typed, ...]
    body: Formula


@dataclass(frozen=True, slots=True)
class Exists:
    variables: tuple[Typed, ...]
    body: Formula


@dataclass(frozen=True, slots=True)
class When:
    """A conditional effect."""

    condition: Formula
    body: Formula


@dataclass(frozen=True, slots=True)
class Update:
    """A numeric effect, by one of `UPDATES`."""

    operator: str
    fluent: Fluent
    value: Expression


@dataclass(frozen=True, slots=True)
class Continuous:
    """A continuous effect: `fluent` will "increase" or "decrease" by `rate` per unit of time."""

    operator: str
    fluent: Fluent
    rate: Expression


@dataclass(frozen=True, slots=True)
class Timed:
    """A part of a durative action: "at start", "over all" or "at end"."""

    moment: str
    body: Formula


@dataclass(frozen=True, slots=True)
class Modal:
    """A trajectory constraint, by one of `MODALITIES`."""

    operator: str
    times: tuple[Number, ...]
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True)
class Preference:
    name: str  # empty if it has none
    body: Formula


@dataclass(frozen=True, slots=True)
class Fluent:
    function: str
    terms: tuple[str, ...] = ()

    @property
    def fact(self) -> Fact:
        return (self.function, *self.terms)


@dataclass(frozen=True, slots=True, eq=False)
class Arithmetic(_Branching):
    operator: str
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True)
class Measure:
    """A quantity of the plan, not of a state: ?duration, total-time or is-violated."""

    name: str
    preference: str = ""


Formula = (
    Atom | Equal | Compare | Not | And | Or | Imply | Forall | Exists
    | When | Update | Continuous | Timed | Modal | Preference
)  # fmt: skip
Expression = Number | Fluent | Arithmetic | Measure
Node = Formula | Expression
ObjectTerms = tuple[tuple[str, Fluent | None], ...]
"""Variables, each with the term that it stands for, inner ones first. None is `undefined`."""

TRUE = And()
DURATION = Measure("?duration")
TOTAL_TIME = Measure("total-time")
TOTAL_COST = Fluent("total-cost")
