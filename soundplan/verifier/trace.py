"""The states of a run. They are kept as differences, so memory grows only with what changes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import itemgetter
from typing import NamedTuple, overload

from soundplan.pddl.errors import LimitError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import Number
from soundplan.pddl.writer import write_fact
from soundplan.semantics.flaws import Cause, plain
from soundplan.semantics.world import Change, State, World

CONTINUOUS = ("process", "over all")  # the moments of the causes of continuous change


class Snapshot(NamedTuple):
    """A state, and what happened just before it: nothing, for the initial one."""

    causes: tuple[Cause, ...]
    state: State


class Difference(NamedTuple):
    """How a state differs from the one before it; the initial state, from an empty one."""

    causes: tuple[Cause, ...]
    deletes: tuple[Fact, ...]
    adds: tuple[Fact, ...]
    values: tuple[tuple[Fact, Number], ...]


class Piece(NamedTuple):
    """A stretch of time, with each moving fluent as a polynomial in the time from `start`."""

    start: float
    length: float
    curves: dict[Fact, tuple[float, ...]]  # the coefficients, from the constant up


class Trace(Sequence[Snapshot]):
    """Reads like a tuple of snapshots, each of which is built when it is asked for."""

    def __init__(self, initial: State) -> None:
        self.differences = [Difference((), (), tuple(initial.facts), tuple(initial.values))]
        self.pieces: list[Piece] = []
        self._facts, self._values = set(initial.facts), dict(initial.values)
        # A whole state is kept once the differences since the last are as large as one.
        self._whole, self._places, self._since = [initial], [0], 0

    def add(self, causes: tuple[Cause, ...], change: Change, world: World) -> None:
        """Record the state of `world`, which `change` has just led to."""
        deletes = tuple(f for f in change.deletes if f in self._facts and f not in world.facts)
        adds = tuple(f for f in change.adds if f not in self._facts and f in world.facts)
        new = {f: plain(world.values[f]) for _, f, _ in change.assignments if f in world.values}
        if lost := [fluent for fluent, value in new.items() if value is None]:
            raise LimitError(f"cannot show {write_fact(lost[0])}: none of its digits is certain")
        values = tuple((f, value) for f, value in new.items() if self._values.get(f) != value)
        difference = Difference(causes, deletes, adds, values)
        _apply(difference, self._facts, self._values)
        self.differences.append(difference)
        self._since += 1 + len(deletes) + len(adds) + len(values)
        if self._since > 64 + len(self._facts) + len(self._values):
            self._whole.append(_frozen(self._facts, self._values))
            self._places.append(len(self) - 1)
            self._since = 0

    def course(self, fluent: Fact, points: int = 20) -> list[tuple[float, float]]:
        """The times and values of a fluent, for a plot. A piece that curves has `points` of them.

        A jump gives two values at one time. In a plan without times, step n is at time n.
        """
        found: list[tuple[float, int, float]] = []
        for start, length, curves in self.pieces:
            if curve := curves.get(fluent):
                count = points if len(curve) > 2 else 1
                for wait in (length * k / (count + 1) for k in range(1, count + 1)):
                    found.append((start + wait, 0, _value(curve, wait)))
        level = None
        for number, (causes, _, _, values) in enumerate(self.differences):
            time = drawable(number if not causes or causes[0].time is None else causes[0].time)
            jumps = bool(causes) and causes[0].moment not in CONTINUOUS
            before, level = level, dict(values).get(fluent, level)
            shown = (before, level) if jumps and before != level else (level,)
            found += [(time, number, drawable(value)) for value in shown if value is not None]
        if self.pieces and level is not None:  # a run that fails may end between two states
            start, length, curves = self.pieces[-1]
            if start + length / 2 > time:
                found.append(
                    (start + length, 0, _value(curves.get(fluent, [drawable(level)]), length))
                )
        return [(time, value) for time, _, value in sorted(found, key=itemgetter(0, 1))]

    def __len__(self) -> int:
        return len(self.differences)

    def __iter__(self) -> Iterator[Snapshot]:
        facts, values = set[Fact](), dict[Fact, Number]()
        for difference in self.differences:
            _apply(difference, facts, values)
            yield Snapshot(difference.causes, _frozen(facts, values))

    @overload
    def __getitem__(self, index: int) -> Snapshot: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Snapshot, ...]: ...
    def __getitem__(self, index: int | slice) -> Snapshot | tuple[Snapshot, ...]:
        if isinstance(index, slice):
            return tuple(self[place] for place in range(len(self))[index])
        place = range(len(self))[index]
        nearest = bisect_right(self._places, place) - 1
        facts, values = set(self._whole[nearest].facts), dict(self._whole[nearest].values)
        for difference in self.differences[self._places[nearest] + 1 : place + 1]:
            _apply(difference, facts, values)
        return Snapshot(self.differences[place].causes, _frozen(facts, values))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Trace | tuple):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return f"<Trace of {len(self)} states>"


def drawable(number: Number | float) -> float:
    """The nearest number that a plot's axis can hold."""
    return float(max(min(number, 10**100), -(10**100)))


def _value(curve: Sequence[float], wait: float) -> float:
    return drawable(reduce(lambda total, c: total * wait + c, reversed(curve)))


def _apply(difference: Difference, facts: set[Fact], values: dict[Fact, Number]) -> None:
    facts.difference_update(difference.deletes)
    facts.update(difference.adds)
    values.update(difference.values)


def _frozen(facts: set[Fact], values: dict[Fact, Number]) -> State:
    return State(frozenset(facts), frozenset(values.items()))
