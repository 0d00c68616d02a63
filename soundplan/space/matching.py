"""Ground conditions as masks over the bits of a state, and finding those that hold."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from soundplan.pddl.cache import Cache
from soundplan.semantics.world import World
from soundplan.space.grounding.ground import Condition, bits_of, literal_masks

T = TypeVar("T")
Check = Callable[[int, World], bool]
"""Whether something holds, given the atoms as bits and the numbers in a world."""

_FEW = 6  # conditions; so few are sooner tested than told apart


def check_of(condition: Condition) -> Check:
    mask, wanted = literal_masks(condition)
    if rest := rest_of(condition):
        return lambda bits, world: bits & mask == wanted and rest(bits, world)
    return lambda bits, world: bits & mask == wanted


def rest_of(condition: Condition) -> Check | None:
    """The check of all that `condition` asks beyond its literals, if it asks more."""
    if not (condition.choices or condition.comparisons):
        return None
    choices, comparisons = [*map(_choice, condition.choices)], condition.comparisons

    def check(bits: int, world: World) -> bool:
        for true, false, others in choices:
            if not bits & true and bits & false == false:
                for mask, wanted, rest in others:
                    if bits & mask == wanted and (not rest or rest(bits, world)):
                        break
                else:
                    return False
        for test, frame, _ in comparisons:  # noqa: SIM110 - a generator would take twice as long
            if not test(world, frame):
                return False
        return True

    return check


def _choice(options: Sequence[Condition]) -> tuple[int, int, list[tuple[int, int, Check | None]]]:
    """The atoms of which any may hold, those of which any may fail, and the other options."""
    true, false, others = 0, 0, []
    for option in options:
        match option:
            case Condition((atom,), (), (), ()):
                true |= 1 << atom
            case Condition((), (atom,), (), ()):
                false |= 1 << atom
            case _:
                others.append((*literal_masks(option), rest_of(option)))
    return true, false, others


_Fork = tuple[list[tuple[int, int, Any]], int, dict[int, Any]]
"""Masks to test, each with its item; the atoms that lead further; and where each one leads."""


class Matcher(Generic[T]):
    """Indexes each condition by the atom of its needs that holds least often, then the next.

    A fork is built, and `make` is called for the numbers of its conditions, when a state first
    leads there. So a search pays only for the steps that it comes near.
    """

    def __init__(
        self, conditions: Sequence[Condition], make: Callable[[int], T], rank: Sequence[float]
    ) -> None:
        self._conditions, self._make, self._rank = conditions, make, rank.__getitem__
        self._root = self._fork(range(len(conditions)), 0)

    def matching(self, bits: int) -> list[T]:
        """The item of each condition whose literals hold."""
        found, forks = [], [self._root]
        for tests, keys, further in forks:
            for mask, wanted, item in tests:
                if bits & mask == wanted:
                    found.append(item)
            if keys:
                held = bits & keys
                while held:
                    bit, fork = further[held.bit_length()]
                    held ^= bit
                    forks.append(fork)
        return found

    def _fork(self, numbers: Sequence[int], depth: int) -> _Fork:
        tests, indexed = [], defaultdict(list)
        for number in numbers:
            condition = self._conditions[number]
            if len(numbers) > _FEW and len(condition.needs) > depth:
                indexed[sorted(condition.needs, key=self._rank)[depth]].append(number)
            else:
                tests.append((*literal_masks(condition), self._make(number)))

        def further(length: int) -> tuple[int, _Fork]:
            return 1 << length - 1, self._fork(indexed[length - 1], depth + 1)

        return tests, bits_of(indexed), Cache(further, lambda length: 0, capacity=0)
