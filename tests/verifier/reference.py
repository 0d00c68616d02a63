"""A plain interpreter of sequential plans, and exhaustive searches on top of it.

It follows docs/pddl.md and the definitions of PDDL 2.1, 2.2 and 3. It takes the parser's trees from
soundplan and nothing else, tries every binding, and works out each state afresh.
"""

import operator
from collections import Counter
from fractions import Fraction
from functools import reduce
from heapq import heappop, heappush
from itertools import count, product
from math import inf, prod
from typing import NamedTuple

from soundplan.pddl import Step
from soundplan.pddl import formulas as f

FALSE, UNKNOWN, TRUE = 0, 0.5, 1  # Kleene's values: `and` is min, `or` is max, `not` is 1 - x
COST = ("total-cost",)
OPERATORS = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt,
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": Fraction,
}  # fmt: skip


class State(NamedTuple):
    facts: frozenset
    values: frozenset  # of pairs, each a fluent and its number


class Outcome(NamedTuple):
    """`fault` is the number of the step that fails, "constraint", "goal", or None."""

    fault: int | str | None
    value: int | Fraction | None = None


def every(truths):
    least = TRUE
    for truth in truths:
        if truth == FALSE:
            return FALSE
        least = min(least, truth)
    return least


def some(truths):
    return 1 - every(1 - truth for truth in truths)


def ground(name, terms, binding):
    return (name, *[binding.get(term, term) for term in terms])


class Interpreter:
    def __init__(self, task):
        self.domain, self.problem = task.domain, task.problem
        self.lenient = task.lenient
        self.members = {}
        for name, types in self.domain.constants + self.problem.objects:
            for kind in ancestors(self.domain, types):
                self.members.setdefault(kind, {})[name] = None
        self.strata = strata(self.domain.rules)
        self.steps = {
            Step(action.name, tuple(binding.values())): (action, binding)
            for action in self.domain.actions
            for binding in self.bindings(action.parameters, {})
        }
        self.needs = {step: needs(*schema) for step, schema in self.steps.items()}
        values = {COST: 0} if (*COST, ()) in self.domain.functions else {}
        values |= self.problem.values
        self.start = State(frozenset(self.problem.facts), frozenset(values.items()))

    def decided(self, truth):
        """How a rule, an effect, a constraint and a preference read a condition."""
        return FALSE if self.lenient and truth == UNKNOWN else truth

    def bindings(self, variables, outer):
        names = [name for name, _ in variables]
        ranges = [
            {name: None for kind in types for name in self.members.get(kind, ())}
            for _, types in variables
        ]
        return [outer | dict(zip(names, objects, strict=True)) for objects in product(*ranges)]

    def successors(self, state):
        """Each step that can be taken, with the state after it."""
        now = Moment(self, state)
        atoms = set(now.atoms)
        hopeful = [step for step, needed in self.needs.items() if needed <= atoms]
        return {step: after for step in hopeful if (after := now.after(step))}

    def is_goal(self, state):
        return Moment(self, state).truth(self.problem.goal, {}) == TRUE

    def judge(self, plan):
        """The plan's first fault or, if it has none, its value."""
        moments, violated = [Moment(self, self.start)], Counter()
        for number, step in enumerate(plan, 1):
            now = moments[-1]
            if (state := now.after(step)) is None:
                return Outcome(number)
            action, binding = self.steps[step]
            violated.update(now.violated(action.precondition, now.completed(action, binding)))
            moments.append(Moment(self, state))
        last, constraints = moments[-1], f.And((self.domain.constraints, self.problem.constraints))
        run = Trajectory(self, moments)
        if run.truth(constraints, {}) != TRUE:
            return Outcome("constraint")
        if last.truth(self.problem.goal, {}) != TRUE:
            return Outcome("goal")
        if self.problem.metric is None:
            return Outcome(None, len(plan))
        violated.update(last.violated(self.problem.goal, {}) + run.violated(constraints, {}))
        measures = Counter()
        for (name, _), n in violated.items():
            measures[f.Measure("is-violated", name)] = None if violated[name, UNKNOWN] else n
        measures[f.TOTAL_TIME] = len(plan)
        return Outcome(None, last.number(self.problem.metric.expression, {}, measures))

    def breadth_first(self):
        """Each reachable state once, with a shortest plan to it and its successors.

        States that differ only in total-cost count as one, so no condition may read it.
        Constraints play no part.
        """
        queue, seen = [(self.start, ())], {without_cost(self.start)}
        for state, plan in queue:
            successors = self.successors(state)
            yield state, plan, successors
            for step, after in successors.items():
                if without_cost(after) not in seen:
                    seen.add(without_cost(after))
                    queue.append((after, (*plan, step)))


class Logic:
    """The connectives, over whatever a subclass's `basic` decides."""

    def truth(self, formula, binding):
        match formula:
            case f.And(parts):
                return every(self.truth(part, binding) for part in parts)
            case f.Not(body):
                return 1 - self.truth(body, binding)
            case f.Or(parts):
                return some(self.truth(part, binding) for part in parts)
            case f.Imply(premise, body):
                return max(1 - self.truth(premise, binding), self.truth(body, binding))
            case f.Forall(variables, body):
                return every(self.truth(body, b) for b in self.task.bindings(variables, binding))
            case f.Exists(variables, body):
                return some(self.truth(body, b) for b in self.task.bindings(variables, binding))
            case f.Preference():
                return TRUE
        return self.basic(formula, binding)

    def violated(self, formula, binding):
        """The name and truth of each preference that is not met, once for each binding of it."""
        match formula:
            case f.And(parts):
                return [name for part in parts for name in self.violated(part, binding)]
            case f.Forall(variables, body):
                inner = self.task.bindings(variables, binding)
                return [name for b in inner for name in self.violated(body, b)]
            case f.Preference(name, body):
                truth = self.task.decided(self.truth(body, binding))
                return [] if truth == TRUE else [(name, truth)]
        return []


class Moment(Logic):
    """A state, with all that its rules derive."""

    def __init__(self, task, state):
        self.task, self.state = task, state
        self.values, self.atoms = dict(state.values), dict.fromkeys(state.facts, TRUE)
        for rules in task.strata:
            before = None
            while before != self.atoms:
                before = dict(self.atoms)
                for name, parameters, body in rules:
                    for binding in task.bindings(parameters, {}):
                        head = (name, *binding.values())
                        truth = task.decided(self.truth(body, binding))
                        if truth > self.atoms.get(head, FALSE):
                            self.atoms[head] = truth

    def basic(self, formula, binding):
        match formula:
            case f.Atom(predicate, terms):
                return self.atoms.get(ground(predicate, terms, binding), FALSE)
            case f.Equal(left, right):
                return int(binding.get(left, left) == binding.get(right, right))
            case f.Compare(sign, left, right):
                sides = self.number(left, binding), self.number(right, binding)
                return UNKNOWN if None in sides else int(OPERATORS[sign](*sides))
        raise NotImplementedError(formula)

    def number(self, expression, binding, measures=None):
        """The value of `expression`, or None if it has none."""
        match expression:
            case f.Fluent(function, terms):
                return self.values.get(ground(function, terms, binding))
            case f.Measure():
                return measures[expression]
            case f.Arithmetic(sign, operands):
                numbers = [self.number(operand, binding, measures) for operand in operands]
                if None in numbers or (sign == "/" and 0 in numbers[1:]):
                    return None
                if sign == "-" and len(numbers) == 1:
                    return -numbers[0]
                return reduce(OPERATORS[sign], numbers)
        return expression

    def completed(self, action, binding):
        """`binding` with the action's :vars, if the precondition holds in exactly one way."""
        ways = self.task.bindings(action.locals, binding) if action.locals else [binding]
        truths = [self.task.decided(self.truth(action.precondition, way)) for way in ways]
        return ways[truths.index(TRUE)] if [*filter(None, truths)] == [TRUE] else None

    def effects(self, effect, binding, given=TRUE):
        """The adds, deletes and updates that may take place, each with its binding and truth."""
        match effect:
            case f.And(parts):
                return [one for part in parts for one in self.effects(part, binding, given)]
            case f.Forall(variables, body):
                inner = self.task.bindings(variables, binding)
                return [one for b in inner for one in self.effects(body, b, given)]
            case f.When(condition, body):
                fires = min(given, self.task.decided(self.truth(condition, binding)))
                return self.effects(body, binding, fires) if fires else []
        return [(effect, binding, given)]

    def after(self, step):
        """The state after `step`, or None if it cannot be taken."""
        if step not in self.task.steps:
            return None
        action, binding = self.task.steps[step]
        if (binding := self.completed(action, binding)) is None:
            return None
        adds, deletes, updates = set(), set(), {}
        for effect, inner, truth in self.effects(action.effect, binding):
            if truth == UNKNOWN:
                return None
            match effect:
                case f.Atom(predicate, terms):
                    adds.add(ground(predicate, terms, inner))
                case f.Not(f.Atom(predicate, terms)):
                    deletes.add(ground(predicate, terms, inner))
                case f.Update(how, f.Fluent(function, terms), amount):
                    fluent = ground(function, terms, inner)
                    updates.setdefault(fluent, []).append((how, self.number(amount, inner)))
                case _:
                    raise NotImplementedError(effect)
        new = {fluent: updated(self.values.get(fluent), each) for fluent, each in updates.items()}
        if None in new.values():
            return None
        return State((self.state.facts - deletes) | adds, frozenset((self.values | new).items()))


class Trajectory(Logic):
    """The states of a run. State i is in force from time i, and the last one for ever."""

    def __init__(self, task, moments):
        self.task, self.moments = task, moments

    def basic(self, formula, binding):
        decided = self.task.decided
        p, *rest = [[decided(m.truth(c, binding)) for m in self.moments] for c in formula.parts]
        q, times = rest[0] if rest else None, range(len(p))

        def in_force(time):
            return p[min(int(time), len(p) - 1)]

        def answered(delay):
            return every(
                max(1 - p[i], some(q[j] for j in times if i <= j <= i + delay)) for i in times
            )

        def held(start, end):
            return every([in_force(start), *(p[i] for i in times if start <= i < end)])

        match formula.operator, *formula.times:
            case ["at end"]:
                return p[-1]
            case ["always"]:
                return every(p)
            case ["sometime"]:
                return some(p)
            case ["within", deadline]:
                return some(p[i] for i in times if i <= deadline)
            case ["at-most-once"]:
                # An unknown condition may change any number of times within one state.
                return 1 - some(min(some(p[: i + 1]), 1 - p[i], some(p[i:])) for i in times)
            case ["sometime-before"]:
                return every(max(1 - p[i], some(q[:i])) for i in times)
            case ["sometime-after"]:
                return answered(inf)
            case ["always-within", delay]:
                return answered(delay)
            case ["hold-during", start, end]:
                return held(start, end)
            case ["hold-after", start]:
                return held(start, inf)
        raise NotImplementedError(formula)


def needs(action, binding):
    """Atoms without which a step cannot be taken. They only spare the searches some time."""
    is_plain = isinstance(action.precondition, f.And) and not action.locals
    parts = action.precondition.parts if is_plain else ()
    return {ground(p.predicate, p.terms, binding) for p in parts if isinstance(p, f.Atom)}


def updated(old, updates):
    """A fluent's value after one step's updates to it, or None if they have no meaning."""
    ways, amounts = zip(*updates, strict=True)
    if ways == ("assign",):
        return amounts[0]
    if old is None or None in amounts or ("scale-down", 0) in updates:
        return None
    if {*ways} <= {"increase", "decrease"}:
        return old + sum(n if how == "increase" else -n for how, n in updates)
    if {*ways} <= {"scale-up", "scale-down"}:
        return old * prod(n if how == "scale-up" else Fraction(1, n) for how, n in updates)
    return None


def ancestors(domain, types):
    found = {"object", *types}
    for _ in domain.types:
        found |= {parent for name, parents in domain.types if name in found for parent in parents}
    return found


def strata(rules):
    """The rules in groups. One comes after those that it negates, and not before any it reads."""

    def reads(formula, negated):
        match formula:
            case f.Atom(predicate) if predicate in level:
                return [(predicate, negated)]
            case f.Not(body):
                return reads(body, not negated)
            case f.Imply(premise, body):
                return reads(premise, not negated) + reads(body, negated)
            case f.And(parts) | f.Or(parts):
                return [one for part in parts for one in reads(part, negated)]
            case f.Forall(_, body) | f.Exists(_, body):
                return reads(body, negated)
        return []

    level = {rule.predicate: 0 for rule in rules}
    for _, (name, _, body) in product(level, rules):
        for other, negated in reads(body, False):
            level[name] = max(level[name], level[other] + negated)
    return [
        [rule for rule in rules if level[rule.predicate] == n] for n in sorted({*level.values()})
    ]


def without_cost(state):
    return State(state.facts, frozenset(item for item in state.values if item[0] != COST))


def least_cost(task):
    """The least total-cost of a plan or, with no metric, its fewest steps; None if there is none.

    This is Dijkstra's algorithm. Constraints play no part.
    """
    plain, arrival, closed = Interpreter(task), count(1), set()
    frontier = [(dict(plain.start.values)[COST] if task.problem.metric else 0, 0, plain.start)]
    while frontier:
        cost, _, state = heappop(frontier)
        if without_cost(state) in closed:
            continue
        closed.add(without_cost(state))
        if plain.is_goal(state):
            return cost
        for after in plain.successors(state).values():
            total = dict(after.values)[COST] if task.problem.metric else cost + 1
            heappush(frontier, (total, next(arrival), after))
    return None
