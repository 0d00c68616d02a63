"""The facts that hold in place of a missing one: where the robot is, if not where it should be."""

from collections import defaultdict
from collections.abc import Set
from functools import partial

from soundplan.pddl.cache import Cache
from soundplan.pddl.formulas import Atom, Fact, Not
from soundplan.pddl.task import Domain, memoised
from soundplan.pddl.trees import effect_leaves

_MOST = 3


def holding_instead(domain: Domain, missing: Fact, facts: Set[Fact]) -> tuple[Fact, ...]:
    """Facts that differ only in the last object, or else those that adding `missing` would delete.

    A longer list than a few says nothing about the missing fact, and is left out.
    """
    name, start = missing[0], missing[:-1]
    found = [f for f in facts if f[0] == name and f[:-1] == start] if len(missing) > 2 else []
    if not found and (patterns := _displacements(domain)[missing]):
        found = [
            fact
            for fact in facts
            for pattern in patterns.get(fact[0], ())
            if all(word in (own, None) for word, own in zip(pattern, fact[1:], strict=False))
        ]
    return tuple(sorted(set(found))) if len(set(found)) <= _MOST else ()


@memoised
def _displacements(domain: Domain) -> Cache[Fact, dict[str, list[list[str | None]]]]:
    return Cache(partial(_displaced, domain), lambda fact: 100 + len(str(fact)), capacity=2**18)


def _displaced(domain: Domain, missing: Fact) -> dict[str, list[list[str | None]]]:
    """By predicate, the objects in the atoms that give way to `missing`; None stands for any."""
    patterns: dict[str, list[list[str | None]]] = {}
    for added, deleted in _exchanges(domain).get(missing[0], ()):
        binding = dict(zip(added.terms, missing[1:], strict=False))
        if any(term[0] != "?" and term != name for term, name in binding.items()):
            continue
        for atom in deleted:
            if not binding or not binding.keys().isdisjoint(atom.terms):
                objects = [binding.get(term) if term[0] == "?" else term for term in atom.terms]
                patterns.setdefault(atom.predicate, []).append(objects)
    return patterns


@memoised
def _exchanges(domain: Domain) -> dict[str, list[tuple[Atom, list[Atom]]]]:
    """By predicate, each atom that an action adds, with the atoms that the action deletes."""
    found = defaultdict[str, list[tuple[Atom, list[Atom]]]](list)
    for action in domain.actions:
        leaves = list(effect_leaves(action.effect))
        deleted = [n.body for n in leaves if isinstance(n, Not) and isinstance(n.body, Atom)]
        lasting = [atom for atom in deleted if atom not in leaves]  # a lock is taken and returned
        for leaf in leaves:
            if isinstance(leaf, Atom) and leaf not in deleted:
                found[leaf.predicate].append((leaf, lasting))
    return found
