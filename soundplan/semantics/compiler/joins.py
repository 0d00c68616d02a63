"""The order in which a quantifier binds its variables.

Trying every combination is hopeless in competition domains. So each part of the condition is
tested as soon as its variables are bound, and facts supply the candidates where they can.
"""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from soundplan.pddl.formulas import (
    And,
    Atom,
    Exists,
    Forall,
    Or,
    Typed,
)
from soundplan.pddl.task import Domain
from soundplan.pddl.trees import Signed, free_variables, required
from soundplan.semantics.compiler.scope import Frame, Scope
from soundplan.semantics.world import Lookup


class CandidateSource(NamedTuple):
    """The candidates that `lookup` has under the frame's `key`."""

    lookup: Lookup
    key: Callable[[Frame], Any]


class Stage(NamedTuple):
    """Bind `slot` to each candidate of either source, then test `parts`."""

    slot: int
    static: CandidateSource
    live: CandidateSource | None  # from facts that change
    parts: list[Signed]


def alternatives(
    variables: tuple[Typed, ...], parts: list[Signed], domain: Domain
) -> list[tuple[tuple[Typed, ...], list[Signed]]]:
    """Searches of which one succeeds exactly if some binding satisfies `parts`.

    Directly nested quantifiers become one. A disjunction among literals is split where each of its
    branches has a static atom to narrow its search.
    """
    match parts:
        case [(Exists(inner, body), True) | (Forall(inner, body), False)]:
            return alternatives(variables + inner, required(body, parts[0][1]), domain)
    literals = [signed for signed in parts if isinstance(signed[0], Atom)]
    match [signed for signed in parts if not isinstance(signed[0], Atom)]:
        case [(Or(options), True as sign) | (And(options), False as sign)]:
            branches = [required(option, sign) for option in options]
            if all(domain.static.intersection(a.predicate for a in _atoms(b)) for b in branches):
                return [(variables, literals + branch) for branch in branches]
    return [(variables, parts)]


def plan_join(
    variables: Sequence[Typed], slots: range, parts: list[Signed], scope: Scope
) -> tuple[list[Signed], list[Stage]]:
    """The parts that can be tested at once, and a stage for each variable."""
    unbound = {slot: variable.types for slot, variable in zip(slots, variables, strict=True)}
    waiting = [
        (part, {*map(scope.slot, free_variables(part[0]))} & unbound.keys()) for part in parts
    ]
    domain = scope.domain
    atoms = [(atom.predicate, [*map(scope.slot, atom.terms)]) for atom in _atoms(parts)]
    static = [atom for atom in atoms if atom[0] in domain.static]
    live = [
        atom for atom in atoms if atom[0] not in domain.static and atom[0] not in domain.derived
    ]

    def narrowest(slot: int, atoms: list[tuple[str, list[int]]]) -> CandidateSource:
        best = CandidateSource(Lookup(unbound[slot]), _nothing)
        for predicate, terms in atoms:
            known = {place: term for place, term in enumerate(terms, 1) if term not in unbound}
            if slot in terms and len(known) >= len(best.lookup.known):
                lookup = Lookup(unbound[slot], predicate, terms.index(slot) + 1, tuple(known))
                best = CandidateSource(lookup, itemgetter(*known.values()) if known else _nothing)
        return best

    def selectivity(slot: int) -> tuple[int, int, int]:
        narrowed = len(narrowest(slot, static).lookup.known)
        completed = sum(needs == {slot} for _, needs in waiting)
        return narrowed, completed, sum(slot in needs for _, needs in waiting)

    def take_ready() -> list[Signed]:
        ready = [part for part, needs in waiting if not needs]
        waiting[:] = [(part, needs) for part, needs in waiting if needs]
        return ready

    at_once, stages = take_ready(), []
    while unbound:
        # Choosing is quadratic, and not worth it for an absurd number of variables.
        slot = max(unbound, key=selectivity) if 1 < len(unbound) < 40 else next(iter(unbound))
        fixed, changing = narrowest(slot, static), narrowest(slot, live)
        del unbound[slot]
        for _, needs in waiting:
            needs.discard(slot)
        stages.append(
            Stage(slot, fixed, changing if changing.lookup.predicate else None, take_ready())
        )
    return at_once, stages


def _atoms(parts: list[Signed]) -> list[Atom]:
    """The atoms that must be true."""
    return [atom for atom, positive in parts if positive and isinstance(atom, Atom)]


def _nothing(frame: Frame) -> tuple[()]:
    return ()
