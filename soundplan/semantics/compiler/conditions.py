"""Conditions. Negation is pushed down to the leaves, so that a comparison with an undefined side
is satisfied neither as it stands nor negated. The same goes for a fact derived from one.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction

from soundplan.pddl.formulas import (
    And,
    Atom,
    Compare,
    Equal,
    Exists,
    Forall,
    Formula,
    Imply,
    Not,
    Or,
    Preference,
    Typed,
)
from soundplan.pddl.numbers import Number
from soundplan.pddl.task import Domain, memoised
from soundplan.pddl.trees import Signed, required, walk
from soundplan.semantics.compiler.expressions import compile_expression
from soundplan.semantics.compiler.joins import Stage, alternatives, plan_join
from soundplan.semantics.compiler.rules import Derivation, possibly
from soundplan.semantics.compiler.scope import Frame, Scope, Test
from soundplan.semantics.world import World

COMPARE: dict[str, Callable[[Number, Number], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}

Solver = Callable[[World, Frame], list[tuple[str, ...]]]


def compile_condition(formula: Formula, scope: Scope, surely: bool = True) -> Test:
    """The test of whether `formula` holds: `surely`, or else for all that is known."""
    return _compile(formula, scope, positive=True, undefined_fails=surely)


def compile_search(
    variables: Sequence[Typed],
    formula: Formula,
    scope: Scope,
    then: Callable[[Scope, range], Test],
    weight: int = 0,
) -> Test:
    """Runs `then`'s closure for each binding that satisfies `formula`, until it gives true."""
    return _search(variables, required(formula), scope, True, then, weight)


def compile_solver(
    variables: Sequence[Typed], formula: Formula, scope: Scope, satisfied: bool = True
) -> Solver:
    """Lists the bindings of `variables` under which `formula` is, or is not, satisfied."""

    def collect(inner: Scope, slots: range) -> Test:
        start, stop = slots.start, slots.stop
        return lambda world, frame: frame[-1].append(tuple(frame[start:stop]))

    search = _search(variables, required(formula, satisfied), scope, satisfied, collect)

    def solve(world: World, frame: Frame) -> list[tuple[str, ...]]:
        found: list[tuple[str, ...]] = []
        search(world, [*frame, found])
        return found

    return solve


def _compile(formula: Formula, scope: Scope, positive: bool, undefined_fails: bool) -> Test:
    """An undefined comparison fails a test, except in a search for failures, where it passes."""
    match formula:
        case Atom():
            return _atom(formula, scope, positive, undefined_fails)
        case Equal(left, right):
            first, second = scope.slot(left), scope.slot(right)
            return lambda world, frame: (frame[first] == frame[second]) == positive
        case Compare():
            return _comparison(formula, scope, positive, undefined_fails)
        case Not(body):
            return _compile(body, scope, not positive, undefined_fails)
        case Imply(premise, body):
            return _compile(Or((Not(premise), body)), scope, positive, undefined_fails)
        case And(parts) | Or(parts):
            tests = [_compile(part, scope, positive, undefined_fails) for part in parts]
            return _all(tests) if isinstance(formula, And) == positive else _any(tests)
        case Exists(variables, body) | Forall(variables, body):
            # Each is a search: for a witness, or else for a counterexample.
            wanted = isinstance(formula, Exists) == positive
            ways = alternatives(
                variables, required(body, isinstance(formula, Exists)), scope.domain
            )
            found = _any([_search(*way, scope, undefined_fails == wanted) for way in ways])
            return found if wanted else lambda world, frame: not found(world, frame)
        case Preference():
            return _all([]) if positive else _any([])
    raise TypeError(f"not a condition: {formula!r}")


def _atom(atom: Atom, scope: Scope, positive: bool, undefined_fails: bool) -> Test:
    fact = scope.fact(atom.fact)
    if atom.predicate in scope.domain.derived:
        derive = _derivation(scope.domain)
        if positive == undefined_fails:
            return lambda world, frame: derive(world, fact(frame)) == positive
        doubted = scope.fact(possibly(atom.fact))
        return lambda world, frame: (
            positive
            == (
                derive(world, fact(frame))
                or (world.met_undefined and derive(world, doubted(frame)))
            )
        )
    if positive:
        return lambda world, frame: fact(frame) in world.facts
    return lambda world, frame: fact(frame) not in world.facts


@memoised
def _derivation(domain: Domain) -> Derivation:
    return Derivation(domain, compile_condition)


def _comparison(comparison: Compare, scope: Scope, positive: bool, undefined_fails: bool) -> Test:
    compare = COMPARE[comparison.operator]
    left = compile_expression(comparison.left, scope)
    right = compile_expression(comparison.right, scope)

    def test(world: World, frame: Frame) -> bool:
        first, second = left(world, frame), right(world, frame)
        if first is None or second is None:
            world.met_undefined = not world.static.lenient
            return not undefined_fails
        if type(first) is Fraction is type(second):  # whose own comparison takes twice as long
            (a, b), (c, d) = first.as_integer_ratio(), second.as_integer_ratio()
            return compare(a * d, c * b) == positive
        return compare(first, second) == positive

    return test


def _all(tests: list[Test]) -> Test:
    if len(tests) == 1:
        return tests[0]

    def test(world: World, frame: Frame) -> bool:
        for part in tests:  # noqa: SIM110 - a generator would take twice as long
            if not part(world, frame):
                return False
        return True

    return test


def _any(tests: list[Test]) -> Test:
    if len(tests) == 1:
        return tests[0]

    def test(world: World, frame: Frame) -> bool:
        for part in tests:  # noqa: SIM110
            if part(world, frame):
                return True
        return False

    return test


def _search(
    variables: Sequence[Typed],
    parts: list[Signed],
    scope: Scope,
    undefined_fails: bool,
    then: Callable[[Scope, range], Test] | None = None,
    weight: int = 0,
) -> Test:
    inner, slots = scope.bind(variables)
    ready, stages = plan_join(variables, slots, parts, inner)

    def guarded(parts: list[Signed], rest: list[Test]) -> Test:
        return _all([_compile(part, inner, sign, undefined_fails) for part, sign in parts] + rest)

    rest = [then(inner, slots)] if then else []
    for stage in reversed(stages):
        # A binding with a long formula to test counts for more, so the limit bounds the time.
        weight += sum(1 for part, _ in stage.parts for _ in walk(part))
        rest, weight = [_loop(stage, guarded(stage.parts, rest), 1 + weight // 4)], 0
    return guarded(ready, rest)


def _loop(stage: Stage, body: Test, weight: int) -> Test:
    slot, (lookup, key), live, _ = stage

    def test(world: World, frame: Frame) -> bool:
        candidates = world.static[lookup].get(key(frame), ())
        # An index of the changing facts costs a pass over the state, so it waits until that pays.
        if live and len(candidates) > 2 and world.work > len(world.facts):
            candidates = min(candidates, world.index(live.lookup).get(live.key(frame), ()), key=len)
        world.spend(len(candidates) * weight)
        for frame[slot] in candidates:  # noqa: SIM110
            if body(world, frame):
                return True
        return False

    return test
