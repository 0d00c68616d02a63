"""Two ground tasks as one, in which each step is taken in both."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from soundplan.authoring.comparing.proof.logic import (
    FALSE,
    TRUE,
    Applied,
    Holds,
    Proposition,
    Term,
    applied,
    both,
    joined,
    negated,
)
from soundplan.pddl.formulas import TOTAL_TIME, Arithmetic, Compare, Fact, Fluent, Imply, Node, Not
from soundplan.pddl.numbers import Number
from soundplan.pddl.plans import Step
from soundplan.semantics.compiled import compile_task
from soundplan.space.grounding.ground import Condition, Grounding, Move

_STEPS = "steps"  # a fluent that counts them
_OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}
_Update = tuple[Proposition, str, Term]  # when it happens, its operator and its amount


class JointMove(NamedTuple):
    step: Step
    allowed: tuple[Proposition, Proposition]  # by each task
    gives: dict[int, Proposition]  # when each literal is made true; never with its opposite
    updates: dict[str, Term]  # all that happens to each fluent


@dataclass(frozen=True)
class Joint:
    """The variables are the facts, then the derived facts, then the tests.

    A test is true or false according to its term alone, which the proof never looks into.
    """

    start: Sequence[bool]  # of each fact
    rules: Sequence[tuple[int, Proposition]]  # the stratum and the body of each derived fact
    tests: Sequence[Term]
    values: dict[str, Number | None]  # of each fluent at first
    moves: Sequence[JointMove]
    goals: tuple[Proposition, Proposition]
    costs: tuple[Term, Term]

    @property
    def size(self) -> int:
        return len(self.start) + len(self.rules) + len(self.tests)


def joint_of(
    groundings: Sequence[Grounding], back: Callable[[Step], Step], reserve: Callable[[int], None]
) -> Joint:
    """`back` gives a step of the second task in the names of the first."""
    first, second = groundings
    facts, tests = len(first.numbers) + len(second.numbers), _Tests(first.atoms + second.atoms)
    one = _Side(first, "1", 0, facts, tests)
    other = _Side(second, "2", len(first.numbers), facts + len(first.derived), tests)
    ways: dict[Step, tuple[list[Move], list[Move]]] = defaultdict(lambda: ([], []))
    for move in first.moves:
        ways[move.step][0].append(move)
    for move in second.moves:
        ways[back(move.step)][1].append(move)
    moves, count = [], applied("each", _update(TRUE, "increase", 1))
    for step, (ours, theirs) in ways.items():
        (may, gives, updates), (can, more, others) = one.move(ours), other.move(theirs)
        reserve(1500 + 200 * (len(gives) + len(more)))
        if ours and theirs:
            moves.append(
                JointMove(step, (may, can), gives | more, updates | others | {_STEPS: count})
            )
        else:
            moves.append(JointMove(step, (may, can), {}, {}))
    rules = one.rules(reserve) + other.rules(reserve)
    goals, costs = (one.goal(), other.goal()), (one.cost(), other.cost())
    values = {_STEPS: 0, **one.values, **other.values}
    return Joint(one.start() + other.start(), rules, [*tests], values, moves, goals, costs)


class _Tests(dict[Term, int]):
    """The literal of each test."""

    def __init__(self, first: int) -> None:
        self._first = first

    def __missing__(self, term: Term) -> int:
        return self.setdefault(term, 2 * (self._first + len(self)))


class _Side:
    """One task, with its facts and its derived facts numbered from `facts` and `derived`."""

    def __init__(
        self, grounding: Grounding, mark: str, facts: int, derived: int, tests: _Tests
    ) -> None:
        self._grounding, self._mark, self._tests = grounding, mark, tests
        variables = [*range(facts, facts + len(grounding.numbers))]
        variables += range(derived, derived + len(grounding.derived))
        self._literals = [2 * variable for variable in variables]
        self._initial = dict(compile_task(grounding.task).initial.values)
        effects = [e for move in grounding.moves for e in (move.effect, *move.conditional)]
        changing = {update.fluent for effect in effects for update in effect.updates}
        self._fluents = {fluent: " ".join((mark, *fluent)) for fluent in sorted(changing)}
        self.values = {name: self._initial.get(fluent) for fluent, name in self._fluents.items()}

    def start(self) -> list[bool]:
        held = set(self._grounding.start)
        return [fact in held for fact in range(len(self._grounding.numbers))]

    def rules(self, reserve: Callable[[int], None]) -> list[tuple[int, Proposition]]:
        grounding, strata, bodies = self._grounding, {}, defaultdict(list)
        for stratum, rules in enumerate(grounding.strata):
            for head, body in rules:
                reserve(500)
                strata[head] = stratum
                bodies[head].append(self._condition(body))
        heads = range(len(grounding.numbers), grounding.atoms)
        return [(strata.get(head, 0), joined(False, bodies[head])) for head in heads]

    def goal(self) -> Proposition:
        return FALSE if self._grounding.goal is None else self._condition(self._grounding.goal)

    def cost(self) -> Term:
        if (metric := self._grounding.task.problem.metric) is None:
            return _STEPS
        term = self._term(metric.expression)
        return term if metric.direction == "minimize" else applied("*", -1, term)

    def move(
        self, ways: Sequence[Move]
    ) -> tuple[Proposition, dict[int, Proposition], dict[str, Term]]:
        """When a step is allowed, and what it does. With :vars, just one of its ways must hold."""
        conditions = [self._condition(way.effect.condition) for way in ways]
        needs = [joined(False, conditions)]
        if len(ways) > 1:
            needs.append(self._tests[applied("only", applied("each", *map(Holds, conditions)))])
        causes: dict[int, list[Proposition]] = defaultdict(list)
        updates: dict[Fact, list[_Update]] = defaultdict(list)
        for way, condition in zip(ways, conditions, strict=True):
            chosen = condition if len(ways) > 1 else TRUE
            effects = [(chosen, way.effect)]
            effects += [(both(chosen, self._condition(e.condition)), e) for e in way.conditional]
            for when, effect in effects:
                for literal in self._signed(effect.adds, effect.deletes):
                    causes[literal].append(when)
                for update in effect.updates:
                    amount = self._term(update.source(update.frame))
                    updates[update.fluent].append((when, update.operator, amount))
        gives = {one: w[0] if len(w) == 1 else joined(False, w) for one, w in causes.items()}
        for literal in gives:
            if literal & 1 and literal ^ 1 in gives:  # adds win over deletes
                gives[literal] = both(gives[literal], negated(gives[literal ^ 1]))
        changes = {}
        for fluent, each in updates.items():
            name, change = self._fluents[fluent], _change(each)
            if self._may_fail(name, each):
                needs.append(self._tests[applied("possible", name, change)])
            if change != applied("each"):
                changes[name] = change
        return both(*needs), {one: when for one, when in gives.items() if when != FALSE}, changes

    def _signed(self, true: Sequence[int], false: Sequence[int]) -> list[int]:
        literals = self._literals
        return [literals[atom] for atom in true] + [literals[atom] + 1 for atom in false]

    def _condition(self, condition: Condition) -> Proposition:
        parts: list[Proposition] = [*self._signed(condition.needs, condition.forbids)]
        parts += [joined(False, map(self._condition, choice)) for choice in condition.choices]
        parts += [self._test(source(frame)) for _, frame, source in condition.comparisons]
        return joined(True, parts)

    def _test(self, node: Node, surely: bool = True) -> int:
        """Unless it must hold `surely`, a comparison also passes where a side has no value."""
        match node:
            case Imply(_, body):
                return self._test(body, surely=False)
            case Not(Compare(operator, left, right)):
                return self._test(Compare(_OPPOSITE[operator], left, right), surely)
            case Compare(operator, left, right) if not surely:
                return self._test(Compare(_OPPOSITE[operator], left, right)) ^ 1
            case Compare(">" | ">=" as operator, left, right):
                return self._test(Compare(operator.replace(">", "<"), right, left))
            case Compare(operator, left, right):
                sides = self._term(left), self._term(right)
                if operator in ("<=", "!=") and all(map(self._is_defined, sides)):
                    return self._test(node, surely=False)
                return self._tests[applied(operator, *sides)]
        raise TypeError(f"not a comparison: {node!r}")

    def _term(self, node: Node) -> Term:
        match node:
            case int() | Fraction():
                return node
            case Fluent():
                return self._fluents.get(node.fact) or self._initial.get(node.fact)
            case Arithmetic("-", operands):
                first, *rest = map(self._term, operands if operands[1:] else (0, *operands))
                return applied("+", first, *[applied("*", -1, term) for term in rest])
            case Arithmetic("/", operands):
                return reduce(lambda a, b: applied("/", a, b), map(self._term, operands))
            case Arithmetic(operator, operands):
                return applied(operator, *map(self._term, operands))
        # A count of violated preferences, say, equals nothing in the other task.
        return _STEPS if node == TOTAL_TIME else Applied(f"{self._mark} {node}", ())

    def _may_fail(self, fluent: str, updates: Sequence[_Update]) -> bool:
        operators = [operator for _, operator, _ in updates]
        shifts = {*operators} <= {"increase", "decrease"}
        if operators != ["assign"] and not (shifts and self._is_defined(fluent)):
            return True
        return not all(self._is_defined(amount) for _, _, amount in updates)

    def _is_defined(self, term: Term) -> bool:
        """Whether it surely has a value in every state."""
        match term:
            case str():
                return self.values[term] is not None
            case Applied("+" | "*", operands):
                return all(map(self._is_defined, operands))
            case Applied("/", (dividend, int() | Fraction() as divisor)):
                return divisor != 0 and self._is_defined(dividend)
        return isinstance(term, int | Fraction)


def _change(updates: Sequence[_Update]) -> Term:
    """All of a step's updates to one fluent. Known amounts that are always added count as one."""
    each = [
        (when, "increase", applied("*", -1, amount)) if how == "decrease" else (when, how, amount)
        for when, how, amount in updates
    ]
    if all(u[:2] == (TRUE, "increase") and isinstance(u[2], int | Fraction) for u in each):
        total = applied("+", *[amount for _, _, amount in each])
        each = [(TRUE, "increase", total)] if total else []
    return applied("each", *[_update(*update) for update in each])


def _update(when: Proposition, operator: str, amount: Term) -> Term:
    return applied(operator, Holds(when), amount)
