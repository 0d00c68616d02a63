"""A domain in which nothing is deleted, so that whatever can ever hold comes to hold.

Two kinds of atom are added to it: that a step can be taken, and that a fluent has a value.
"""

from collections.abc import Iterator
from typing import NamedTuple

from soundplan.pddl.formulas import (
    And,
    Atom,
    Compare,
    Fluent,
    Forall,
    Formula,
    Node,
    Not,
    Typed,
    Update,
    When,
)
from soundplan.pddl.task import Action, Domain, Signature, memoised
from soundplan.pddl.trees import conjuncts, substitute, walk
from soundplan.semantics.compiler.joins import required
from soundplan.space.grounding.constancy import is_constant

TAKEN, VALUED = "(", "="  # before the name of an action or function; no predicate starts so


class EffectBranch(NamedTuple):
    """The adds, deletes and updates that happen for each binding that satisfies a condition."""

    variables: tuple[Typed, ...]
    condition: And
    leaves: tuple[Formula, ...]


def branches(
    effect: Formula, variables: tuple[Typed, ...] = (), given: tuple[Formula, ...] = ()
) -> Iterator[EffectBranch]:
    """`effect` without nesting. The first branch is what always happens."""
    parts = conjuncts(effect)
    yield EffectBranch(
        variables, And(given), tuple(p for p in parts if not isinstance(p, Forall | When))
    )
    for part in parts:
        if isinstance(part, When):
            yield from branches(part.body, variables, (*given, part.condition))
        elif isinstance(part, Forall):
            # The spaces keep a variable apart from any outer one of the same name.
            names = {name: f"{name}{' ' * (len(variables) + 1)}" for name, _ in part.variables}
            inner = tuple(Typed(names[name], types) for name, types in part.variables)
            yield from branches(substitute(part.body, names), variables + inner, given)


def necessary(domain: Domain, condition: Formula, *, numbers: bool = True) -> list[Formula]:
    """What must hold in the relaxed domain wherever `condition` holds in the real one."""
    found: list[Formula] = []
    for part, positive in required(condition):
        if isinstance(part, Compare) and numbers:
            found += valued(part)
        if isinstance(part, Atom) and positive and part.predicate not in domain.derived:
            found.append(part)
        elif is_constant(domain, part) and (numbers or not _compares(part)):
            found.append(part if positive else Not(part))
    return found


def valued(node: Node) -> list[Formula]:
    """That each fluent which a comparison or an update reads has a value."""
    read = node.value if isinstance(node, Update) and node.operator == "assign" else node
    return [has_value(part) for part in walk(read) if isinstance(part, Fluent)]


def has_value(fluent: Fluent) -> Atom:
    return Atom(VALUED + fluent.function, fluent.terms)


def taken(action: Action) -> Atom:
    variables = tuple(name for name, _ in action.parameters + action.locals)
    return Atom(f"{TAKEN}{action.name} {len(action.parameters)}", variables)


def needs(domain: Domain, branch: EffectBranch) -> list[Formula]:
    """What must hold in the relaxed domain for `branch` to happen."""
    read = [atom for leaf in branch.leaves if isinstance(leaf, Update) for atom in valued(leaf)]
    return [*dict.fromkeys(necessary(domain, branch.condition) + read)]


def gives(branch: EffectBranch) -> list[Atom]:
    """What `branch` makes true in the relaxed domain."""
    updates = [leaf for leaf in branch.leaves if isinstance(leaf, Update)]
    assigned = [has_value(update.fluent) for update in updates if update.operator == "assign"]
    return [leaf for leaf in branch.leaves if isinstance(leaf, Atom)] + assigned


@memoised
def relaxed_domain(domain: Domain) -> Domain:
    """With no actions every predicate counts as static, so every atom narrows a join."""
    names = [name for name, _ in domain.predicates]
    names += [taken(action).predicate for action in domain.actions]
    names += [VALUED + name for name, _ in domain.functions]
    return Domain(domain.name, predicates=tuple(map(Signature, names)))


def _compares(formula: Formula) -> bool:
    return any(isinstance(part, Compare) for part in walk(formula))
