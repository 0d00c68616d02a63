"""Merging the variables of a joint task that always agree, or always disagree.

All that could agree are first taken to. A group is split wherever its members are changed or
defined differently, given the groups so far. What is never split agrees by induction on the steps.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TypeVar

from soundplan.authoring.comparing.proof.joint import Joint, JointMove
from soundplan.authoring.comparing.proof.logic import Proposition, Term, replaced, rewritten

K = TypeVar("K")


def merged(joint: Joint, check: Callable[[], None]) -> Joint:
    """`joint` with one variable for each group. `check` may raise to stop that."""
    facts, tests = len(joint.start), len(joint.start) + len(joint.rules)
    gives: dict[int, list[tuple[int, Proposition]]] = defaultdict(list)
    updates: dict[str, list[tuple[int, Term]]] = defaultdict(list)
    for number, move in enumerate(joint.moves):
        for literal, when in move.gives.items():
            gives[literal].append((number, when))
        for fluent, change in move.updates.items():
            updates[fluent].append((number, change))
    # A derived fact leads its group only from the lowest stratum, so the rules stay stratified.
    derived = sorted(range(facts, tests), key=lambda variable: joint.rules[variable - facts][0])
    order = [*range(facts), *derived, *range(tests, joint.size)]
    leaders = _leaders({variable: (variable < facts, variable < tests) for variable in order})
    fluents = _leaders({fluent: joint.values[fluent] for fluent in updates})

    def value(fluent: str) -> Term:
        return fluents[fluent] if fluent in fluents else joint.values[fluent]

    def definition(variable: int) -> Hashable:
        check()
        if variable >= tests:
            return rewritten(joint.tests[variable - tests], literals, value)
        if variable >= facts:
            return replaced(joint.rules[variable - facts][1], literals)
        changed = 2 * variable + joint.start[variable]  # the literal that is false at first
        return tuple(
            tuple([(number, replaced(when, literals)) for number, when in gives[literal]])
            for literal in (changed, changed ^ 1)
        )

    def history(fluent: str) -> Hashable:
        check()
        return tuple([(n, rewritten(change, literals, value)) for n, change in updates[fluent]])

    while True:
        literals = _literals(joint, leaders, range(joint.size))
        finer = (
            _leaders({variable: (leaders[variable], definition(variable)) for variable in order}),
            _leaders({fluent: (fluents[fluent], history(fluent)) for fluent in fluents}),
        )
        if finer == (leaders, fluents):
            return _quotient(joint, leaders, value, check)
        leaders, fluents = finer


def _leaders(keys: Mapping[K, Hashable]) -> dict[K, K]:
    """For each one, the first that has its key."""
    first: dict[Hashable, K] = {}
    return {one: first.setdefault(key, one) for one, key in keys.items()}


def _literals(
    joint: Joint, leaders: Mapping[int, int], places: Sequence[int] | Mapping[int, int]
) -> list[int]:
    """Each literal as one of its leader, which `places` numbers."""
    found, start = [], joint.start
    for variable in range(joint.size):
        leader = leaders[variable]
        literal = 2 * places[leader] + (variable < len(start) and start[variable] != start[leader])
        found += [literal, literal ^ 1]
    return found


def _quotient(
    joint: Joint, leaders: dict[int, int], value: Callable[[str], Term], check: Callable[[], None]
) -> Joint:
    places = {variable: place for place, variable in enumerate(sorted({*leaders.values()}))}
    literals, facts = _literals(joint, leaders, places), len(joint.start)

    def pair(two: tuple[Proposition, Proposition]) -> tuple[Proposition, Proposition]:
        return replaced(two[0], literals), replaced(two[1], literals)

    def term(one: Term) -> Term:
        return rewritten(one, literals, value)

    def move(old: JointMove) -> JointMove:
        check()
        gives = {
            literals[n]: replaced(w, literals) for n, w in old.gives.items() if n // 2 in places
        }
        updates = {name: term(new) for name, new in old.updates.items() if value(name) == name}
        return JointMove(old.step, pair(old.allowed), gives, updates)

    rules, tests = enumerate(joint.rules, facts), enumerate(joint.tests, facts + len(joint.rules))
    return Joint(
        [holds for variable, holds in enumerate(joint.start) if variable in places],
        [(stratum, replaced(body, literals)) for n, (stratum, body) in rules if n in places],
        [term(test) for variable, test in tests if variable in places],
        joint.values,
        [*map(move, joint.moves)],
        pair(joint.goals),
        (term(joint.costs[0]), term(joint.costs[1])),
    )
