"""Which literals may hold together, two by two, after steps from the start.

This is reachability under h², with each set of literals as the bits of a number.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from soundplan.space.grounding.ground import Condition, Grounding, Literals, Move, atoms_of, bits_of

_MOST_PAIRED = 1000  # literals; past this, the pairs cost more time than they save


class Transition(NamedTuple):
    """A move, by the literals that it needs, that it may give, and that it surely takes away."""

    needs: Sequence[int]
    gives: Sequence[int]
    takes: Sequence[int]


def partners_of(
    size: int, start: Sequence[int], moves: Iterable[Transition], check: Callable[[], None]
) -> list[int]:
    """For each of `size` literals, those that may hold beside it; none if it never holds.

    `check` is called as the pairs grow, and may raise to stop that.
    """
    reached = bits_of(start)
    partners = [reached * (reached >> one & 1) for one in range(size)]
    masks = [(n, g, bits_of(n), bits_of(g), ~bits_of(takes)) for n, g, takes in moves]
    grown = True
    while grown:
        grown = False
        for needs, gives, needed, given, spared in masks:
            before = reached
            for literal in needs:
                before &= partners[literal]
            if needed & ~before:
                continue
            reached |= given
            after, new = before & spared | given, 0
            for literal in gives:
                if more := after & ~partners[literal]:
                    partners[literal] |= more
                    new |= more
            if new:
                grown = True
                check()
                for other in atoms_of(new):
                    partners[other] |= given
    return partners


class Pairs:
    """`each_round` is called as the pairs grow, and may raise to stop that."""

    def __init__(self, grounding: Grounding, each_round: Callable[[], None] = lambda: None) -> None:
        self._grounding, self._literals = grounding, Literals(grounding)
        literals, self._reached = self._literals, -1
        if len(grounding.numbers) + len(literals.negations) <= _MOST_PAIRED:
            start, moves = literals.holding(grounding.start), map(self._transition, grounding.moves)
            self._partners = partners_of(literals.size, start, moves, each_round)
            self._reached = bits_of(one for one, others in enumerate(self._partners) if others)

    def possible(self) -> Grounding:
        """Only the moves whose needs can hold together."""
        if self._reached < 0:
            return self._grounding
        moves = [move for move in self._grounding.moves if not self.clash(move.effect.condition)]
        return replace(self._grounding, moves=moves)

    def clash(self, condition: Condition) -> list[tuple[int, bool]]:
        """One or two of its facts, each with its sign, that are never so at once; or none."""
        needs = self._needs(condition)
        if self._reached < 0 or not bits_of(needs) & ~self._beside(needs):
            return []
        pairs = [(one, one) for one in needs] + [(one, other) for one in needs for other in needs]
        pair = next(pair for pair in pairs if not self._partners[pair[0]] >> pair[1] & 1)
        negated = {number: fact for fact, number in self._literals.negations.items()}
        return [(negated.get(one, one), one not in negated) for one in sorted({*pair})]

    def _needs(self, condition: Condition) -> list[int]:
        derived = range(len(self._grounding.numbers), self._grounding.atoms)
        return [literal for literal in self._literals.needs(condition) if literal not in derived]

    def _beside(self, literals: Iterable[int]) -> int:
        """The literals that may hold together with each of `literals`."""
        others = self._reached
        for literal in literals:
            others &= self._partners[literal]
        return others

    def _transition(self, move: Move) -> Transition:
        literals, effect = self._literals, move.effect
        gives = [literal for one in (effect, *move.conditional) for literal in literals.gives(one)]
        return Transition(self._needs(effect.condition), gives, literals.takes(effect))
