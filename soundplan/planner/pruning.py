"""Leaving out the moves that no plan needs."""

from collections import defaultdict
from dataclasses import replace

from soundplan.semantics.constancy import tallies_of, updates
from soundplan.space.grounding.ground import (
    Grounding,
    Literals,
    conditions,
)


def relevant(grounding: Grounding) -> Grounding:
    """Only the moves that lead towards the goal, if literals alone tell which those are."""
    if not (grounding.goal and is_strips(grounding)):
        return grounding
    literals, givers = Literals(grounding), defaultdict(list)
    needs = [literals.needs(move.effect.condition) for move in grounding.moves]
    for number, move in enumerate(grounding.moves):
        for literal in literals.gives(move.effect):
            if literal not in needs[number]:
                givers[literal].append(number)
    kept: set[int] = set()
    wanted = list(literals.needs(grounding.goal))
    while wanted:
        for number in givers.pop(wanted.pop(), ()):
            if number not in kept:
                kept.add(number)
                wanted += needs[number]
    return replace(grounding, moves=[grounding.moves[number] for number in sorted(kept)])


def is_strips(grounding: Grounding) -> bool:
    domain = grounding.task.domain
    return (
        not grounding.derived
        and updates(domain).keys() <= tallies_of(grounding.task)
        and not any(action.locals for action in domain.actions)
        and not any(move.conditional for move in grounding.moves)
        and not any(condition.choices for condition in conditions(grounding))
    )
