"""Which literals may hold together, two by two, after steps from the start.

This is reachability under h², with each set of literals as the bits of a number.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from soundplan.space.grounding.ground import Condition, Grounding, Literals, atoms_of, bits_of

_MOST_PAIRED = 1000  # literals; past this, the pairs cost more time than they save


class Pairs:
    """`each_round` is called as the pairs grow, and may raise to stop that."""

    def __init__(self, grounding: Grounding, each_round: Callable[[], None] = lambda: None) -> None:
        self._grounding, self._literals = grounding, Literals(grounding)
        size = self._literals.size
        paired = len(grounding.numbers) + len(self._literals.negations) <= _MOST_PAIRED
        self._reached = bits_of(self._literals.holding(grounding.start)) if paired else -1
        self._partners = [self._reached * (self._reached >> one & 1) for one in range(size)]
        if paired:
            self._grow(each_round)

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

    def _grow(self, each_round: Callable[[], None]) -> None:
        literals, partners, masks = self._literals, self._partners, []
        for _, effect, conditional in self._grounding.moves:
            needs = self._needs(effect.condition)
            gives = [literal for one in (effect, *conditional) for literal in literals.gives(one)]
            spared = ~bits_of(literals.takes(effect))
            masks.append((needs, gives, bits_of(needs), bits_of(gives), spared))
        grown = True
        while grown:
            grown = False
            for needs, gives, needed, given, spared in masks:
                if needed & ~(before := self._beside(needs)):
                    continue
                self._reached |= given
                after = before & spared | given
                for literal in gives:
                    if new := after & ~partners[literal]:
                        grown = True
                        partners[literal] |= new
                        for other in atoms_of(new):
                            partners[other] |= 1 << literal
            each_round()
