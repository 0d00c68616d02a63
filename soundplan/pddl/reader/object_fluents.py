"""Functions whose values are objects, lowered to predicates with one more place.

An undefined value acts as a numeric one does: a condition that reads it is unknown, and an effect
that needs it makes the step invalid. No such function ever has a number, so a numeric comparison or
update of it is how a lowered formula does that, with the verifier's own words for why.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from soundplan.pddl.formulas import (
    TRUE,
    And,
    Atom,
    Becomes,
    Compare,
    Equal,
    Exists,
    Fluent,
    Forall,
    Formula,
    Lowered,
    Not,
    ObjectTerms,
    Or,
    Timed,
    Typed,
    Update,
    When,
)
from soundplan.pddl.trees import substitute

_OLD = "?#0"


def lower_condition(leaf: Formula, terms: ObjectTerms, positive: bool | None) -> Formula:
    """An atom or comparison.

    Where a condition must hold, unknown is as bad as false. There `positive` says that the leaf
    stands under an even number of negations, or an odd one, and facts alone decide it.
    """
    fluents = dict(terms)
    body = leaf
    if isinstance(leaf, Equal):
        # Most are plain tests of a value, which need no search for it.
        tested, other = sorted((leaf.left, leaf.right), key=lambda term: not fluents.get(term))
        if (fluent := fluents.get(tested)) and not fluents.get(other):
            del fluents[tested]
            if other in fluents:
                body = _undefined(fluent)
            else:
                body = _has(fluent, other)
                body = body if positive else Or((body, _unknown(fluent, positive)))
    for variable, fluent in reversed(fluents.items()):
        if fluent:
            body = Exists((Typed(variable),), And((_has(fluent, variable), body)))
            body = body if positive else Or((body, _unknown(fluent, positive)))
    return Lowered((body,), leaf, terms)


def lower_effect(leaf: Formula, terms: ObjectTerms) -> Formula:
    """An add, a delete, a numeric update or the assignment of an object."""
    fluents = dict(terms)
    body = leaf
    if isinstance(leaf, Becomes) and (target := fluents.pop(leaf.left)):
        old = _has(target, _OLD)
        new = (_has(target, leaf.right),) if fluents.get(leaf.right, True) else ()
        body = And((Forall((Typed(_OLD),), When(old, Not(old))), *new))
    for variable, fluent in reversed(fluents.items()):
        if fluent:
            found = Forall((Typed(variable),), When(_has(fluent, variable), body))
            body = And((found, When(_undefined(fluent), Update("assign", fluent, fluent))))
    return Lowered((body,), leaf, terms)


def guard_assignments(effect: Formula) -> Formula:
    """A whole effect, made to fail where it would give a function two different objects at once."""
    copies = [enumerate(_assignments(effect, suffix, {}, ())) for suffix in ("#a", "#b")]
    guards = [
        guard
        for (i, first), (j, second) in product(*copies)
        if i < j or (i == j and Forall in map(type, first.around))
        if (guard := _clash(first, second))
    ]
    return Lowered((effect, *guards), effect) if guards else effect


class _ObjectAssignment(NamedTuple):
    around: tuple[Forall | When | Timed, ...]  # what it stands under, from the outside in
    target: Fluent
    value: str | None


def _assignments(
    effect: Formula,
    suffix: str,
    names: Mapping[str, str],
    around: tuple[Forall | When | Timed, ...],
) -> Iterator[_ObjectAssignment]:
    """Each assignment of an object, with `suffix` on its quantified variables."""
    match effect:
        case Lowered(_, Becomes(target, value), terms):
            names = {**names, **{variable: variable + suffix for variable, _ in terms}}
            fluents = {names[v]: fluent and substitute(fluent, names) for v, fluent in terms}
            assigned, value = fluents.pop(names[target]), names.get(value, value)
            for variable, fluent in fluents.items():
                if fluent:
                    around += (Forall((Typed(variable),), TRUE), When(_has(fluent, variable), TRUE))
            assert assigned is not None
            yield _ObjectAssignment(around, assigned, value if fluents.get(value, True) else None)
        case And(parts):
            for part in parts:
                yield from _assignments(part, suffix, names, around)
        case Forall(variables, body):
            inner = {**names, **{name: name + suffix for name, _ in variables}}
            renamed = Forall(tuple(Typed(inner[name], types) for name, types in variables), TRUE)
            yield from _assignments(body, suffix, inner, (*around, renamed))
        case When(condition, body):
            given = When(substitute(condition, names), TRUE)
            yield from _assignments(body, suffix, names, (*around, given))
        case Timed(moment, body):
            yield from _assignments(body, suffix, names, (*around, Timed(moment, TRUE)))


def _clash(first: _ObjectAssignment, second: _ObjectAssignment) -> Formula | None:
    """An effect that fails when both happen, to one fluent, with different values."""
    (outer, moment, inner), (outer2, moment2, inner2) = _by_moment(first), _by_moment(second)
    if (first.target.function, moment) != (second.target.function, moment2):
        return None
    pairs = [(a, b) for a, b in zip(first.target.terms, second.target.terms, strict=True) if a != b]
    if first.value == second.value or any("?" not in (a[0], b[0]) for a, b in pairs):
        return None
    same: list[Formula] = [Equal(a, b) for a, b in pairs]
    if first.value and second.value:
        same.append(Not(Equal(first.value, second.value)))
    twice = And(tuple(Update("assign", first.target, number) for number in (0, 1)))
    guard: Formula = When(And(tuple(same)), twice)
    for wrapper in reversed((*outer, *outer2, *moment, *inner, *inner2)):
        guard = replace(wrapper, body=guard)
    return guard


def _by_moment(assignment: _ObjectAssignment) -> list[tuple[Forall | When | Timed, ...]]:
    """What stands outside its (at start ...) or (at end ...), that itself, and what is inside."""
    around = assignment.around
    place = next((i for i, node in enumerate(around) if isinstance(node, Timed)), len(around))
    return [around[:place], around[place : place + 1], around[place + 1 :]]


def _has(fluent: Fluent, value: str) -> Atom:
    return Atom(fluent.function, (*fluent.terms, value))


def _undefined(fluent: Fluent) -> Formula:
    return Not(Exists((Typed(_OLD),), _has(fluent, _OLD)))


def _unknown(fluent: Fluent, positive: bool | None) -> Formula:
    """False while `fluent` has a value. Otherwise unknown or, under a known negation, true."""
    undefined = _undefined(fluent)
    return And((undefined, Compare("=", fluent, fluent))) if positive is None else undefined
