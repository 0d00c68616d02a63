"""The ways in which two tasks might part, and ruling them out. With none left they are the same."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from soundplan.authoring.comparing.proof.invariants import Invariants
from soundplan.authoring.comparing.proof.joint import Joint
from soundplan.authoring.comparing.proof.logic import FALSE, Proposition, both, conjuncts, negated
from soundplan.authoring.comparing.proof.mirrors import merged
from soundplan.pddl.plans import Step


class Doubt(NamedTuple):
    """In a state that meets `condition` the tasks may differ: on `step`, on the goal or on cost."""

    kind: str  # as a witness has it
    condition: Proposition
    step: Step | None = None


def doubts_of(joint: Joint) -> list[Doubt]:
    found = [Doubt("goal", condition) for _, condition in _partings(*joint.goals)]
    for move in joint.moves:
        found += [Doubt(kind, condition, move.step) for kind, condition in _partings(*move.allowed)]
    if joint.costs[0] != joint.costs[1]:
        found.append(Doubt("cost", both(*joint.goals)))
    return [doubt for doubt in found if doubt.condition != FALSE]


def unresolved(joint: Joint, check: Callable[[], None]) -> tuple[Joint, list[Doubt]]:
    """The doubts that invariants do not rule out, with the simpler task that they speak of."""
    while True:
        invariants = Invariants(joint, check)
        doubts = [d for d in doubts_of(joint) if not invariants.rules_out(d.condition, traps=False)]
        # Traps are slow, and one doubt that stands is enough to spoil the proof.
        while doubts and invariants.rules_out(doubts[-1].condition, traps=True):
            doubts.pop()
        doubted = {doubt.step for doubt in doubts}
        moves = [
            move._replace(gives={}, updates={}) if never else move
            for move in joint.moves
            if not (never := invariants.clash(both(*move.allowed))) or move.step in doubted
        ]
        # Variables may agree once the steps that are never taken are left out.
        if not doubts or moves == joint.moves:
            return joint, doubts
        if (simpler := merged(replace(joint, moves=moves), check)).size == joint.size:
            costed = simpler.costs[0] != simpler.costs[1]
            return simpler, [doubt for doubt in doubts if costed or doubt.kind != "cost"]
        joint = simpler


def _partings(first: Proposition, second: Proposition) -> list[tuple[str, Proposition]]:
    """Each way for one to hold and not the other."""
    if first == second:
        return []
    return [
        (kind, both(one, negated(part)))
        for kind, one, other in (("forbids", first, second), ("allows", second, first))
        for part in conjuncts(other) - conjuncts(one)
    ]
