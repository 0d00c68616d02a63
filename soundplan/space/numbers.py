"""Where a packed node keeps the values of its fluents."""

from collections.abc import Iterable, Sequence, Set
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any

from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import Number, checked
from soundplan.pddl.task import Task
from soundplan.semantics.compiled import compile_task
from soundplan.semantics.constancy import is_constant, tallies_of, updates
from soundplan.semantics.world import EffectError, State, World
from soundplan.space.grounding.ground import Grounding, GroundUpdate

Values = tuple[Number | None, ...]
_Shift = tuple[int, int]  # the place of a fluent, and what is added to it
Updates = tuple[GroundUpdate | _Shift, ...]

_LARGEST_COST = 2**32
TOTAL_BYTES = 12  # enough for 2**64 steps at that cost


class Numbers:
    """A node has a value for each of `fluents`, unless the task has `costs_only`.

    Then each update adds a known amount to a tally. If the node keeps one, it is a whole number
    among the node's bytes, and no update is worked out during a search.

    Where each update adds a known amount to any fluent, the values are `_scaled` to whole numbers,
    which are many times quicker to add and to hash than fractions.
    """

    def __init__(self, grounding: Grounding, tallies: bool) -> None:
        task, compiled = grounding.task, compile_task(grounding.task)
        self._static, self._initial = compiled.static, compiled.initial.values
        self._first = dict(self._initial)
        effects = [e for move in grounding.moves for e in (move.effect, *move.conditional)]
        every = [update for effect in effects for update in effect.updates]
        dropped = frozenset() if tallies else tallies_of(task)
        self.fluents = sorted({one.fluent for one in every if one.fluent[0] not in dropped})
        self._places = {fluent: place for place, fluent in enumerate(self.fluents)}
        self.costs_only, self._scaled, self._scale = False, False, 1
        self.start: Values = tuple(map(self._first.get, self.fluents))
        self.first_world = self.world(self.start)
        only_tally = len(self.fluents) <= 1 and updates(task.domain).keys() <= tallies_of(task)
        amounts = {*map(self._amount, every)} if only_tally or _only_shifts(task) else {None}
        known = {amount for amount in amounts if amount is not None}
        if known == amounts:
            self._scale = lcm(*(n.denominator for n in (*known, *self.start) if n is not None))
            fit = all(0 <= amount * self._scale < _LARGEST_COST for amount in known)
            self.costs_only = only_tally and (fit or not self.fluents)
            self._scaled = not self.costs_only and self._scale < _LARGEST_COST
            self.start = self._kept(self.start)

    def prepared(self, updates: tuple[GroundUpdate, ...]) -> Updates:
        """`updates` in the form that `after` takes."""
        if not self._scaled:
            return updates
        kept = [one for one in updates if one.fluent in self._places]
        return tuple(
            (self._places[one.fluent], int((self._amount(one) or 0) * self._scale)) for one in kept
        )

    def cost(self, updates: Iterable[GroundUpdate]) -> int:
        """What `updates` add to the whole number that a node keeps for its tally."""
        if not (self.costs_only and self.fluents):
            return 0
        amounts = [self._amount(one) or 0 for one in updates if one.fluent in self._places]
        return int(sum(amounts) * self._scale)

    def with_total(self, total: int) -> Values:
        return tuple(checked((first or 0) + Fraction(total, self._scale)) for first in self.start)

    def world(self, values: Values) -> World:
        """A world with these values, in which compiled formulas can read them."""
        world = World(State(frozenset()), self._static)
        if self._scaled and self._scale > 1:
            values = tuple([_unscaled(value, self._scale) for value in values])
        world.values = {**self._first, **dict(zip(self.fluents, values, strict=True))}  # type: ignore[arg-type]
        return world

    def after(self, world: World, values: Values, updates: Sequence[Any]) -> Values | None:
        """The values after `updates`, or None if those have no meaning."""
        if self._scaled:
            shifted: list[Any] = [*values]
            for place, amount in updates:
                shifted[place] += amount
            return tuple(shifted)
        assignments = []
        for operator, fluent, value, frame, _ in updates:
            if (number := value(world, frame)) is None:
                return None
            assignments.append((operator, fluent, number))
        try:
            settled = world.settle(assignments)
        except EffectError:
            return None
        new, places = [*values], self._places
        for fluent, number in settled.items():
            if fluent in places:
                new[places[fluent]] = number
        return tuple(new)

    def of_state(self, values: Values) -> frozenset[tuple[Fact, Number]]:
        return frozenset(item for item in self.world(values).values.items() if item[1] is not None)

    def packed(self, values: Set[tuple[Fact, Number]], tallies: Set[str]) -> Values | None:
        """A state's values for a node; None unless the others, tallies aside, are as at first."""
        if values == self._initial:
            return self.start
        given, places = dict(values), self._places
        for fluent, _ in values ^ self._initial:
            if fluent not in places and not (fluent[0] in tallies and fluent in given):
                return None
        if not self._first.keys() <= given.keys() <= self._first.keys() | places.keys():
            return None
        found = tuple(map(given.get, self.fluents))
        return None if self._scaled and None in found else self._kept(found)

    def _kept(self, values: Values) -> Values:
        return tuple(checked((v or 0) * self._scale) for v in values) if self._scaled else values

    def _amount(self, update: GroundUpdate) -> Number | None:
        amount = update.value(self.first_world, update.frame)
        if amount is None or update.fluent not in self._first:
            return None
        return amount if update.operator == "increase" else -amount


@lru_cache(maxsize=2**14)
def _unscaled(value: int, scale: int) -> Number:
    return checked(Fraction(value, scale))


def _only_shifts(task: Task) -> bool:
    """Whether every update adds or takes away an amount that never changes."""
    return all(
        one.operator in ("increase", "decrease") and is_constant(task.domain, one.value)
        for effects in updates(task.domain).values()
        for one in effects
    )
