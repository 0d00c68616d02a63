"""The state that a run changes in place, its indexes, and the frozen `State` for searches."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass
from typing import Any, NamedTuple

from soundplan.pddl import limits
from soundplan.pddl.errors import LimitError
from soundplan.pddl.formulas import Fact, Measure
from soundplan.pddl.numbers import Number, checked, quotient
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Task
from soundplan.pddl.writer import write_fact
from soundplan.semantics.flaws import Flaw

Assignment = tuple[str, Fact, Number]  # the operator, the fluent and the right-hand side
_FAMILY = {"assign": "=", "increase": "+", "decrease": "+", "scale-up": "*", "scale-down": "*"}


Index = dict[Any, dict[str, None]]
"""The candidates, by what stands in the known places. They are keys, which keep their order."""


class Lookup(NamedTuple):
    """The objects of some types, perhaps only those that stand in one place of a predicate."""

    types: tuple[str, ...]
    predicate: str = ""
    place: int = 0  # of the variable in the fact
    known: tuple[int, ...] = ()  # the places whose objects are known by then


class StaticIndexes(dict[Lookup, Index]):
    """The index for each lookup of types or of a static predicate, built on demand."""

    def __init__(self, task: Task) -> None:
        self._task, self.lenient = task, task.lenient

    def members(self, types: tuple[str, ...]) -> dict[str, None]:
        return self[Lookup(types)][()]

    def __missing__(self, lookup: Lookup) -> Index:
        if not lookup.predicate:
            return self.setdefault(lookup, {(): dict.fromkeys(self._task.members(lookup.types))})
        return self.setdefault(lookup, self.index(lookup, self._task.problem.given_facts))

    def index(self, lookup: Lookup, facts: Iterable[Fact]) -> Index:
        members = self.members(lookup.types)
        found: Index = {}
        for fact in facts:
            if fact[0] == lookup.predicate and fact[lookup.place] in members:
                key = tuple([fact[place] for place in lookup.known])
                found.setdefault(key[0] if len(key) == 1 else key, {})[fact[lookup.place]] = None
        return found


class State(NamedTuple):
    """The facts that hold, derived ones aside, and the value of each fluent that has one."""

    facts: frozenset[Fact]
    values: frozenset[tuple[Fact, Number]] = frozenset()


@dataclass(slots=True)
class Change:
    """The effects of a step in one state."""

    adds: Set[Fact] = frozenset()
    deletes: Set[Fact] = frozenset()
    assignments: Sequence[Assignment] = ()


def together(changes: Sequence[Change]) -> Change:
    if len(changes) == 1:
        return changes[0]
    return Change(
        {fact for change in changes for fact in change.adds},
        {fact for change in changes for fact in change.deletes},
        [assignment for change in changes for assignment in change.assignments],
    )


class EffectError(Exception):
    """An effect has no meaning in this state, so the step cannot be taken."""

    def __init__(self, reason: str, conflict: Fact | None = None) -> None:
        super().__init__(reason)
        self.conflict = conflict

    def flaw(self, number: int | None, step: Step | None = None) -> Flaw:
        return Flaw("effect", str(self), number, step, conflict=self.conflict)


class World:
    """A state under change. Each run has its own, which is what lets threads share a task."""

    __slots__ = (
        "derived",
        "facts",
        "indexes",
        "inexact",
        "measures",
        "met_undefined",
        "query",
        "static",
        "values",
        "work",
    )

    def __init__(self, state: State, static: StaticIndexes) -> None:
        self.facts = set(state.facts)
        self.values = dict(state.values)
        self.static = static
        self.measures: dict[Measure, Number | None] = {}
        self.derived: dict[Fact, bool] = {}  # as far as anyone has asked, in this state
        self.indexes: dict[Lookup, Index] = {}  # likewise
        self.query: Any = None  # the derivation under way
        self.work = 0
        # Until a comparison has met an undefined value, nothing is unknown and nobody need look.
        # In a lenient task it stays false, so that what is not satisfied just does not happen.
        self.met_undefined = False
        self.inexact: Callable[[Number], Any] | None = None  # see `checked`; searches stay exact

    def apply(self, change: Change) -> None:
        """The meaning of a step. Where it raises `EffectError`, nothing has changed."""
        if change.assignments:
            self.values.update(self.settle(change.assignments))
        self.facts -= change.deletes
        self.facts |= change.adds  # adds win over deletes, so they go last
        self.work = 0
        if self.derived or self.indexes:
            self.derived, self.indexes = {}, {}

    def settle(self, assignments: Iterable[Assignment]) -> dict[Fact, Number]:
        """The new values. Updates of one fluent combine only where their order cannot matter."""
        new: dict[Fact, Number] = {}
        families: dict[Fact, str] = {}
        for operator, fluent, value in assignments:
            family = _FAMILY[operator]
            if fluent in families and (family == "=" or family != families[fluent]):
                raise EffectError(f"gives {write_fact(fluent)} two values at once", fluent)
            families[fluent] = family
            old = new.get(fluent, self.values.get(fluent))
            if operator == "assign":
                result = value
            elif old is None:
                raise EffectError(f"cannot {operator} {write_fact(fluent)}, which has no value")
            elif family == "+":
                result = old + value if operator == "increase" else old - value
            elif operator == "scale-up":
                result = old * value
            elif value:
                result = quotient(old, value)
            else:
                raise EffectError(f"divides {write_fact(fluent)} by zero")
            new[fluent] = checked(result, self.inexact)
        return new

    def index(self, lookup: Lookup) -> Index:
        """The candidates of `lookup` among the facts that hold now."""
        if lookup not in self.indexes:
            facts = sorted([fact for fact in self.facts if fact[0] == lookup.predicate])
            self.indexes[lookup] = self.static.index(lookup, facts)
        return self.indexes[lookup]

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > limits.QUANTIFIER_WORK:
            raise LimitError(
                f"past the quantifier work limit of {limits.QUANTIFIER_WORK:,} bindings "
                "for one formula; give the quantified variables narrower types"
            )

    def freeze(self) -> State:
        return State(frozenset(self.facts), frozenset(self.values.items()))
