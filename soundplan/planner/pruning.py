"""Leaving out the moves that no plan needs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from soundplan.planner.grounding import Grounding
from soundplan.planner.resources import Resources

_MOST_PAIRED = 1000  # literals; past this, the pairs cost more time than they save


def relevant(grounding: Grounding) -> Grounding:
    """Only the moves that lead towards the goal. The grounding must be exact."""
    givers = defaultdict(list)
    for number, move in enumerate(grounding.moves):
        for literal in move.gives:
            if literal not in move.needs:
                givers[literal].append(number)
    kept: set[int] = set()
    wanted = list(grounding.goal)
    while wanted:
        for number in givers.pop(wanted.pop(), ()):
            if number not in kept:
                kept.add(number)
                wanted += grounding.moves[number].needs
    return replace(grounding, moves=[grounding.moves[number] for number in sorted(kept)])


def consistent(grounding: Grounding, resources: Resources) -> Grounding | None:
    """Only the moves whose needs can hold together, pair by pair; None if the goal's cannot.

    This is reachability under h², with each set of literals as the bits of a number.
    """
    if grounding.size > _MOST_PAIRED:
        return grounding
    start = grounding.literals(grounding.start)
    reached = _bits(start)
    partners = [reached if reached >> literal & 1 else 0 for literal in range(grounding.size)]

    def beside(literals: Iterable[int]) -> int:
        """The literals that may hold together with each of `literals`."""
        others = reached
        for literal in literals:
            others &= partners[literal]
        return others

    masks = [(m, _bits(m.needs), _bits(m.gives), ~_bits(m.takes)) for m in grounding.moves]
    grown = True
    while grown:
        grown = False
        for move, needs, gives, spared in masks:
            resources.check_time()
            if needs & ~(before := beside(move.needs)):
                continue
            reached |= gives
            after = before & spared | gives
            for literal in move.gives:
                if new := after & ~partners[literal]:
                    grown = True
                    partners[literal] |= new
                    while new:
                        other = new.bit_length() - 1
                        partners[other] |= 1 << literal
                        new ^= 1 << other
    if _bits(grounding.goal) & ~beside(grounding.goal):
        return None
    moves = [move for move, needs, _, _ in masks if not needs & ~beside(move.needs)]
    return replace(grounding, moves=moves)


def _bits(literals: Iterable[int]) -> int:
    return sum(1 << literal for literal in literals)
