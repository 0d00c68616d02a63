"""Mutexes: the facts that events read and write, and so which events must not coincide.

Reading is by mention, as in Fox and Long's definition of mutex actions: every atom and fluent in a
condition or right-hand side counts, whether or not it decides the outcome.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from soundplan.pddl.formulas import (
    Atom,
    Exists,
    Fact,
    Fluent,
    Forall,
    Formula,
    Node,
    Preference,
    Timed,
    Update,
    When,
)
from soundplan.pddl.trees import binding_of, children
from soundplan.verifier.machine import Machine
from soundplan.verifier.timeline import Event
from soundplan.verifier.world import Change, World

Use = tuple[str, Fact]  # one of the keys of _CLASHES, and the fact or fluent

_CLASHES = {
    "tests": ("adds", "deletes"),
    "adds": ("tests", "deletes"),
    "deletes": ("tests", "adds"),
    "reads": ("shifts", "sets"),
    "shifts": ("reads", "sets"),  # increases and decreases commute with each other
    "sets": ("reads", "shifts", "sets"),
}


class Clash(NamedTuple):
    use: str
    other_use: str
    fact: Fact
    other: Event


def writes(change: Change) -> Iterator[Use]:
    yield from (("adds", fact) for fact in sorted(change.adds))
    yield from (("deletes", fact) for fact in sorted(change.deletes))
    for operator, fluent, _ in change.assignments:
        yield "shifts" if operator in ("increase", "decrease") else "sets", fluent


def reads(
    conditions: Iterable[Formula],
    effect: Formula,
    binding: Mapping[str, str],
    moment: str,
    machine: Machine,
    world: World,
) -> Iterable[Use]:
    """The atoms and fluents mentioned at `moment`, down through the rules of derived predicates."""
    found: dict[Use, None] = {}
    stack: list[tuple[Node, Mapping[str, str], bool]] = [(effect, binding, False)]
    stack += [(condition, binding, True) for condition in conditions]
    while stack:
        node, binding, is_read = stack.pop()
        match node:
            case Atom() | Fluent():
                fact = tuple([binding.get(word, word) for word in node.fact])
                use = "tests" if isinstance(node, Atom) else "reads", fact
                if is_read and use not in found:
                    found[use] = None
                    stack += _rule_bodies(use, machine)
            case Forall(variables, body) | Exists(variables, body):
                stack += [(body, b, is_read) for b in machine.bindings(variables, binding, world)]
            case When(condition, body):
                stack += [(condition, binding, True), (body, binding, False)]
            case Update(_, _, value):
                stack.append((value, binding, True))
            case Timed(when, _) if when != moment:
                pass
            case Preference():
                pass
            case _:
                stack += [(child, binding, is_read) for child in reversed(children(node))]
    return found


def _rule_bodies(use: Use, machine: Machine) -> Iterator[tuple[Node, Mapping[str, str], bool]]:
    kind, (predicate, *objects) = use
    if kind == "tests" and predicate in machine.domain.derived:
        for _, parameters, body in machine.domain.memo["derive"].rules[predicate]:
            yield body, binding_of(parameters, objects), True


class MutexWindow:
    """The uses made by recent events: those at one time, or less than `width` ticks apart."""

    def __init__(self, width: int) -> None:
        self._width = max(width, 1)
        self._latest = 0
        self._users: dict[Use, list[Event]] = {}

    def enter(self, event: Event, uses: Iterable[Use]) -> Clash | None:
        """Record `event`, and give its first clash with another step or a timed literal."""
        if event.tick - self._latest >= self._width:
            self._users.clear()
        self._latest = max(self._latest, event.tick)
        clash = None
        for use, fact in uses:
            for other_use in () if clash else _CLASHES[use]:
                others = reversed(self._users.get((other_use, fact), ()))
                other = next((e for e in others if e.number != event.number), None)
                if other and self.reaches(event.tick, other.tick):
                    clash = Clash(use, other_use, fact, other)
            self._users.setdefault((use, fact), []).append(event)
        return clash

    def reaches(self, tick: int, other: int) -> bool:
        return abs(tick - other) < self._width
