"""From a task to its grounding: each formula with objects for its variables.

The compiler's joins bind the variables, and its closures decide whatever never changes.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from soundplan.pddl.formulas import (
    And,
    Atom,
    Compare,
    Exists,
    Fact,
    Forall,
    Formula,
    Imply,
    Node,
    Not,
    Or,
    Typed,
    Update,
)
from soundplan.pddl.plans import Step
from soundplan.pddl.strata import rules_by_predicate, stratify
from soundplan.pddl.task import Action, Domain, Rule, Task, memoised
from soundplan.pddl.trees import EffectBranch, branches, required, substitute
from soundplan.semantics.compiler.conditions import compile_condition, compile_search
from soundplan.semantics.compiler.expressions import compile_amount
from soundplan.semantics.compiler.rules import POSSIBLY, possibly
from soundplan.semantics.compiler.scope import Frame, Scope, Test
from soundplan.semantics.constancy import is_constant
from soundplan.semantics.unknowns import deciders, has_unknowns, known, may_be_unknown
from soundplan.semantics.world import Lookup
from soundplan.space.grounding import relaxed
from soundplan.space.grounding.ground import (
    ALWAYS,
    Condition,
    Effect,
    Grounding,
    GroundUpdate,
    Move,
    Source,
    all_of,
    any_of,
    options,
)
from soundplan.space.grounding.relaxed import Charge, RelaxedWorld, explore

T = TypeVar("T")
Instance = Callable[["_Numbering", Frame], T]


class _Numbering:
    """The number of each fact that may hold. A derived fact gets one when it is first named."""

    def __init__(self, task: Task, world: RelaxedWorld) -> None:
        self.world, self.lenient, domain = world, task.lenient, task.domain
        self._place = {name: place for place, name in enumerate(task.objects)}.__getitem__
        changing = [name for name, _ in domain.predicates if name not in domain.static]
        facts = [fact for name in changing for fact in self.reached(name)]
        self.facts = {fact: number for number, fact in enumerate(facts)}
        self.derived: dict[Fact, int] = {}
        self.named: list[Fact] = []  # the derived facts, in a list that grows as it is read

    def reached(self, predicate: str) -> list[Fact]:
        """As the objects are declared, not by name, so that a renaming changes no search."""
        place = self._place
        return sorted(self.world.by_predicate[predicate], key=lambda fact: [*map(place, fact[1:])])

    def of_derived(self, fact: Fact) -> int:
        if fact not in self.derived:
            self.derived[fact] = len(self.facts) + len(self.named)
            self.named.append(fact)
        return self.derived[fact]


def ground(task: Task, charge: Charge) -> Grounding:
    """The grounding of `task`, which must have step-by-step states."""
    domain, world = task.domain, explore(task, charge)
    numbering = _Numbering(task, world)
    moves: list[Move] = []
    for action, move_of in zip(domain.actions, _actions(domain, has_unknowns(task)), strict=True):
        steps = numbering.reached(relaxed.taken(action).predicate)
        moves += filter(None, (move_of(numbering, step[1:]) for step in steps))
    scope = Scope(relaxed.relaxed_domain(domain))
    goal = _condition(domain, task.problem.goal, scope)(numbering, scope.frame())
    stratum = stratify(domain.rules)
    strata: list[list[tuple[int, Condition]]] = [[] for _ in {*stratum.values()}]
    for fact in numbering.named:
        name = fact[0].removeprefix(POSSIBLY)
        rules = _rules(domain, name, name == fact[0])
        body = any_of(body_of(numbering, fact[1:]) for body_of in rules)
        strata[stratum[name]] += [(numbering.derived[fact], way) for way in options(body)]
        world.charge(1, 300 * (1 + len(options(body))))
    return Grounding(task, numbering.facts, numbering.derived, moves, strata, goal)


_Grounder = Callable[[_Numbering, tuple[str, ...]], T | None]


@memoised
def _actions(domain: Domain, unknowns: bool) -> list[_Grounder[Move]]:
    return [_action(domain, action, unknowns) for action in domain.actions]


@memoised
def _rules(domain: Domain, name: str, surely: bool) -> list[_Grounder[Condition]]:
    return [_rule(domain, rule, surely) for rule in rules_by_predicate(domain)[name]]


def _action(domain: Domain, action: Action, unknowns: bool) -> _Grounder[Move]:
    scope = Scope(relaxed.relaxed_domain(domain)).bind(action.parameters + action.locals)[0]
    always, *others = branches(action.effect)
    # A step was found only if the constant parts of its precondition hold.
    parts = [part if sign else Not(part) for part, sign in required(action.precondition)]
    parts = [part for part in parts if not is_constant(domain, part)]
    if unknowns:
        choosing = deciders(domain, action.locals, action.precondition, action.effect)
        parts += [Forall(one.variables, known(one.body)) for one in choosing]
    effect_of = _effect(domain, always._replace(condition=And(tuple(parts))), scope)
    conditional = [_effects(domain, branch, scope) for branch in others if branch.leaves]
    arity = len(action.parameters)

    def move(numbering: _Numbering, arguments: tuple[str, ...]) -> Move | None:
        frame = scope.frame(arguments)
        numbering.world.charge(1, 0)
        if (effect := effect_of(numbering, frame)) is None:
            return None
        effects = [one for each in conditional for one in each(numbering, frame) if one]
        return Move(Step(action.name, arguments[:arity]), effect, tuple(effects))

    return move


def _rule(domain: Domain, rule: Rule, surely: bool) -> _Grounder[Condition]:
    scope = Scope(relaxed.relaxed_domain(domain)).bind(rule.parameters)[0]
    body_of = _condition(domain, rule.body, scope, surely)
    lookups = [Lookup(types) for _, types in rule.parameters]

    def body(numbering: _Numbering, objects: tuple[str, ...]) -> Condition | None:
        members = [numbering.world.static[lookup][()] for lookup in lookups]
        fits = all(map(dict.__contains__, members, objects))
        return body_of(numbering, scope.frame(objects)) if fits else None

    return body


def _effects(domain: Domain, branch: EffectBranch, scope: Scope) -> Instance[list[Effect | None]]:
    possible = relaxed.necessary(domain, branch.condition)
    return _each(branch.variables, possible, scope, lambda inner: _effect(domain, branch, inner))


def _effect(domain: Domain, branch: EffectBranch, scope: Scope) -> Instance[Effect | None]:
    condition_of = _condition(domain, branch.condition, scope)
    adds, deletes, updates = [], [], []
    for leaf in branch.leaves:
        match leaf:
            case Atom():
                adds.append(scope.fact(leaf.fact))
            case Not(Atom() as atom):
                deletes.append(scope.fact(atom.fact))
            case Update(operator, fluent, value):
                amount, source = compile_amount(value, scope), _source(value, scope)
                updates.append((operator, scope.fact(fluent.fact), amount, source))

    def effect(numbering: _Numbering, frame: Frame) -> Effect | None:
        if (condition := condition_of(numbering, frame)) is None:
            return None
        # Only an effect that reads a fluent with no value, and so fails, adds an unknown fact.
        number = numbering.facts.get
        added: set[Any] = {number(fact(frame)) for fact in adds} - {None}
        deleted: set[Any] = {number(fact(frame)) for fact in deletes} - {None} - added
        bound = [GroundUpdate(op, f(frame), v, frame.copy(), s) for op, f, v, s in updates]
        return Effect(condition, tuple(added), tuple(deleted), tuple(bound))

    return effect


def _condition(
    domain: Domain, formula: Formula, scope: Scope, surely: bool = True
) -> Instance[Condition | None]:
    """That `formula` holds: `surely`, or else for all that is known."""
    atoms, others = [], []
    for part, positive in required(formula):
        basic = isinstance(part, Atom) and part.predicate not in domain.static | domain.derived
        if isinstance(part, Atom) and basic and positive:
            atoms.append(scope.fact(part.fact))
        else:
            others.append(_part(domain, part, positive, scope, surely))

    def condition(numbering: _Numbering, frame: Frame) -> Condition | None:
        number = numbering.facts.get
        needs: set[Any] = {number(fact(frame)) for fact in atoms}
        if None in needs:
            return None
        plain = Condition(tuple(needs))
        return all_of([plain, *[part(numbering, frame) for part in others]]) if others else plain

    return condition


def _part(
    domain: Domain, part: Formula, positive: bool, scope: Scope, surely: bool
) -> Instance[Condition | None]:
    """One of the parts that `required` gives, other than a plain atom that must hold."""

    def signed(formula: Formula) -> Formula:
        return formula if positive else Not(formula)

    if is_constant(domain, part):
        test = compile_condition(signed(part), scope, surely)
        return lambda numbering, frame: ALWAYS if test(numbering.world, frame) else None
    match part:
        case Atom():
            doubted = positive != surely and may_be_unknown(domain, part)
            derived = part.predicate in domain.derived
            return _literal(scope.fact(part.fact), positive, derived, doubted)
        case Compare():
            test = compile_condition(signed(part), scope, surely)
            source = _source(signed(part) if surely else Imply(known(part), signed(part)), scope)
            return lambda numbering, frame: Condition(comparisons=((test, frame.copy(), source),))
        case Imply(premise, body):
            return _part(domain, Or((Not(premise), body)), positive, scope, surely)
        case And(parts) | Or(parts):
            ways = [_condition(domain, signed(way), scope, surely) for way in parts]
            return lambda numbering, frame: any_of(way(numbering, frame) for way in ways)
        case Exists(variables, body) | Forall(variables, body):
            # Only the possible witnesses matter, or else the possible counterexamples. A
            # comparison with no value rules a binding out only where a sure one is sought.
            some = isinstance(part, Exists) == positive
            sought = signed(body) if some else Not(signed(body))
            possible = relaxed.necessary(domain, sought, numbers=some == surely)
            each = _each(
                variables, possible, scope, lambda s: _condition(domain, signed(body), s, surely)
            )
            join = any_of if some else all_of
            return lambda numbering, frame: join(each(numbering, frame))
    return lambda numbering, frame: None  # a negated preference


def _source(node: Node, scope: Scope) -> Source:
    return lambda frame: substitute(node, {name: frame[n] for name, n in scope.variables.items()})


def _literal(
    fact: Callable[[Frame], Fact], positive: bool, derived: bool, doubted: bool
) -> Instance[Condition | None]:
    def literal(numbering: _Numbering, frame: Frame) -> Condition | None:
        named = possibly(fact(frame)) if doubted and not numbering.lenient else fact(frame)
        number = (numbering.of_derived if derived else numbering.facts.get)(named)
        if number is None:
            return None if positive else ALWAYS
        return Condition((number,)) if positive else Condition((), (number,))

    return literal


def _each(
    variables: Sequence[Typed],
    possible: list[Formula],
    scope: Scope,
    compile_body: Callable[[Scope], Instance[T]],
) -> Instance[list[T]]:
    """The body's instance for each binding of `variables` under which `possible` holds."""

    def collect(inner: Scope, slots: range) -> Test:
        body = compile_body(inner)
        return lambda world, frame: frame[-1].append(body(frame[-2], frame))

    search = compile_search(variables, And(tuple(possible)), scope, collect)

    def each(numbering: _Numbering, frame: Frame) -> list[T]:
        found: list[T] = []
        search(numbering.world, [*frame, numbering, found])
        numbering.world.charge(len(found), 250 * len(found))
        return found

    return each
