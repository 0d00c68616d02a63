"""Literals by number: the atoms of a ground task, then the facts that a condition negates."""

from collections.abc import Iterable, Iterator, Sequence

from soundplan.space.grounding.ground import Condition, Effect, Grounding


class Literals:
    def __init__(self, grounding: Grounding) -> None:
        forbidden = {atom for condition in conditions(grounding) for atom in condition.forbids}
        facts = sorted(atom for atom in forbidden if atom < len(grounding.numbers))
        self.negations = {fact: number for number, fact in enumerate(facts, grounding.atoms)}
        self.size = grounding.atoms + len(facts)

    def holding(self, facts: Sequence[int]) -> Sequence[int]:
        """Those that hold where just `facts` do, derived ones aside."""
        if not self.negations:
            return facts
        held = set(facts)
        return [*facts, *(number for fact, number in self.negations.items() if fact not in held)]

    def needs(self, condition: Condition) -> tuple[int, ...]:
        return self._signed(condition.needs, condition.forbids)

    def gives(self, effect: Effect) -> tuple[int, ...]:
        return self._signed(effect.adds, effect.deletes)

    def takes(self, effect: Effect) -> tuple[int, ...]:
        return self._signed(effect.deletes, effect.adds)

    def _signed(self, true: tuple[int, ...], false: Iterable[int]) -> tuple[int, ...]:
        if not (negations := self.negations):
            return true
        return (*true, *[negations[fact] for fact in false if fact in negations])


def conditions(grounding: Grounding) -> Iterator[Condition]:
    """Every condition of the task, and every option within one."""
    found = [e.condition for move in grounding.moves for e in (move.effect, *move.conditional)]
    found += [body for rules in grounding.strata for _, body in rules]
    found += [grounding.goal] if grounding.goal else []
    for condition in found:
        yield condition
        for choice in condition.choices:
            found += choice
