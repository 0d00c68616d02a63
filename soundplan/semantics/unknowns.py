"""Conditions that are neither true nor false, because a number that they compare has no value.

Truth follows Kleene: `(or A B)` is true if A is, whatever B may be. A compiled condition tells
whether it surely holds, so an unknown one fails both as it stands and negated.
"""

from collections import Counter
from collections.abc import Iterator
from math import prod

from soundplan.pddl.formulas import (
    And,
    Arithmetic,
    Atom,
    Compare,
    Exists,
    Fluent,
    Forall,
    Formula,
    Not,
    Or,
    Typed,
)
from soundplan.pddl.strata import rules_by_predicate
from soundplan.pddl.task import Domain, Task, memoised
from soundplan.pddl.trees import binding_of, branches, children, substitute, walk
from soundplan.pddl.writer import write_formula
from soundplan.semantics.compiler.conditions import compile_solver
from soundplan.semantics.compiler.scope import Scope
from soundplan.semantics.world import World
from soundplan.wording import shorten


def known(condition: Formula) -> Formula:
    """Holds exactly where `condition` is true or false."""
    return Or((condition, Not(condition)))


def may_be_unknown(domain: Domain, formula: Formula) -> bool:
    """Whether `formula` compares numbers, itself or through rules."""
    comparing = _comparing(domain)
    return any(
        isinstance(node, Compare) or (isinstance(node, Atom) and node.predicate in comparing)
        for node in walk(formula)
    )


def has_unknowns(task: Task) -> bool:
    """Whether an action or a rule can meet an unknown, in a state that steps lead to."""
    domain, given = task.domain, Counter(fluent[0] for fluent in dict(task.problem.values))
    parts = [part for action in domain.actions for part in (action.precondition, action.effect)]
    nodes = walk(And((*parts, *(rule.body for rule in domain.rules))))
    compared = [inner for node in nodes if isinstance(node, Compare) for inner in walk(node)]
    read = {node.function for node in compared if isinstance(node, Fluent)}
    has_gaps = not read.isdisjoint(domain.object_functions) or any(
        name in read and given[name] < prod(len(task.members(types)) for _, types in parameters)
        for name, parameters in domain.functions
    )
    operators = {node.operator for node in compared if isinstance(node, Arithmetic)}
    return not task.lenient and (has_gaps or not operators <= {"+", "-", "*"})


def deciders(
    domain: Domain, local: tuple[Typed, ...], precondition: Formula, effect: Formula
) -> list[Forall]:
    """The conditions that choose a step's effects. It can be taken only if they are all known.

    They are those of each `when` and, if it binds :vars, the precondition.
    """
    first, *others = branches(effect, local, (precondition,) if local else ())
    return [
        Forall(variables, condition)
        for variables, condition, _ in (first, *(branch for branch in others if branch.leaves))
        if may_be_unknown(domain, condition)
    ]


def unknown_comparison(domain: Domain, condition: Formula, world: World) -> Compare | None:
    """If a ground condition is unknown, a comparison that makes it so."""
    if not world.met_undefined:
        return None
    stack, seen = [condition], {condition}
    while stack:
        if not _unknown_bindings(domain, (), part := stack.pop(), world):
            continue
        if isinstance(part, Compare):
            return part
        inner = [one for one in _parts(domain, part, world) if one not in seen]
        seen.update(inner)
        stack += reversed(inner)
    return None


def why_unknown(domain: Domain, condition: Formula, world: World) -> str:
    """If a ground condition is unknown, words that can follow "depends on". Otherwise none."""
    if (comparison := unknown_comparison(domain, condition, world)) is None:
        return ""
    fluents = (node for node in walk(comparison) if isinstance(node, Fluent))
    unset = next((write_formula(one) for one in fluents if one.fact not in world.values), None)
    has_power = any(isinstance(n, Arithmetic) and n.operator == "^" for n in walk(comparison))
    fault = "a power or quotient in it has no value" if has_power else "it divides by zero"
    if isinstance(comparison.left, Fluent) and comparison.left.function in domain.object_functions:
        return f"{unset}, which is undefined"
    reason = f"{unset} is undefined" if unset else fault
    return f"{shorten(write_formula(comparison), 400)}, but {reason}"


def _parts(domain: Domain, formula: Formula, world: World) -> Iterator[Formula]:
    match formula:
        case Atom(predicate, terms):
            for _, parameters, body in rules_by_predicate(domain)[predicate]:
                members = [world.static.members(types) for _, types in parameters]
                if all(map(dict.__contains__, members, terms)):
                    yield substitute(body, binding_of(parameters, terms))
        case Exists(variables, body) | Forall(variables, body):
            for objects in _unknown_bindings(domain, variables, body, world):
                yield substitute(body, binding_of(variables, objects))
        case _:
            yield from children(formula)  # type: ignore[misc]


def _unknown_bindings(
    domain: Domain, variables: tuple[Typed, ...], condition: Formula, world: World
) -> list[tuple[str, ...]]:
    scope, world.work = Scope(domain), 0
    return compile_solver(variables, known(condition), scope, satisfied=False)(world, scope.frame())


@memoised
def _comparing(domain: Domain) -> set[str]:
    """The derived predicates that rest on a comparison."""
    users: dict[str, set[str]] = {}
    for name, _, body in domain.rules:
        for node in walk(body):
            if isinstance(node, Atom | Compare):
                users.setdefault(node.predicate if isinstance(node, Atom) else "", set()).add(name)
    found, agenda = set[str](), [""]
    while agenda:
        new = users.get(agenda.pop(), set()) - found
        found |= new
        agenda += new
    return found
