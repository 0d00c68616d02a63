"""Schemas, compiled once, and the operators that steps ground them to."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import repeat
from operator import call

from soundplan.pddl.cache import Cache
from soundplan.pddl.formulas import TRUE, And, Atom, Exists, Fact, Forall, Formula, Not, Typed
from soundplan.pddl.task import Domain, memoised
from soundplan.pddl.trees import binding_of, conjuncts, required, substitute
from soundplan.semantics.compiler.conditions import Solver, compile_condition, compile_solver
from soundplan.semantics.compiler.effects import compile_effect, compile_local_effect
from soundplan.semantics.compiler.scope import Frame, Scope
from soundplan.semantics.unknowns import deciders, known, why_unknown
from soundplan.semantics.world import Change, EffectError, World

_NONE = frozenset[Fact]()
_NO_CHANGE = Change()


class Schema:
    """A condition with an instantaneous effect: an action, an end of a durative one, or a goal.

    Plain literals are kept apart from the rest, so that a STRIPS step is four set operations.
    """

    def __init__(
        self,
        domain: Domain,
        parameters: Sequence[Typed],
        condition: Formula,
        effect: Formula = TRUE,
        local: tuple[Typed, ...] = (),
    ) -> None:
        self.parameters = parameters
        self.condition = Exists(local, condition) if local else condition
        self.effect = effect
        self._whole = local, condition, effect
        self.scope = scope = Scope(domain).bind(parameters)[0]
        self.literals: list[tuple[Callable[[Frame], Fact], bool]] = []
        self.needs: list[Callable[[Frame], Fact]] = []
        self.forbids: list[Callable[[Frame], Fact]] = []
        others = []
        for part, positive in required(self.condition):
            if isinstance(part, Atom) and part.predicate not in domain.derived:
                self.literals.append((fact := scope.fact(part.fact), positive))
                (self.needs if positive else self.forbids).append(fact)
            else:
                others.append(part if positive else Not(part))
        self.rest = And(tuple(others)) if others else TRUE
        self.test = compile_condition(self.rest, scope) if others else None
        self.adds, self.deletes, others = [], [], []
        for part in () if local else conjuncts(effect):
            if isinstance(part, Atom):
                self.adds.append(scope.fact(part.fact))
            elif isinstance(part, Not) and isinstance(part.body, Atom):
                self.deletes.append(scope.fact(part.body.fact))
            else:
                others.append(part)
        self.run = compile_effect(And(tuple(others)), scope) if others else None
        if local:
            self.run = compile_local_effect(local, condition, effect, scope)

    def take(self, world: World, arguments: tuple[str, ...]) -> bool:
        """Take a step if it is allowed, and keep no operator. May raise `EffectError`."""
        if self.test or self.run:
            if allowed := (operator := Operator(self, arguments)).allowed(world):
                world.apply(operator.change(world))
            return allowed
        facts, frames = world.facts, repeat(self.scope.frame(arguments))
        if not facts.issuperset(map(call, self.needs, frames)):
            return False
        if self.forbids and not facts.isdisjoint(map(call, self.forbids, frames)):
            return False
        facts.difference_update(map(call, self.deletes, frames))
        facts.update(map(call, self.adds, frames))
        return True

    def candidates(self, world: World) -> list[tuple[str, ...]]:
        """The arguments that satisfy the condition in `world`."""
        scope, solve = self._solver
        return solve(world, scope.frame())

    def require_known(self, world: World, arguments: tuple[str, ...]) -> None:
        """Raises `EffectError` if it is unknown which effects take place."""
        scope, searches = self._deciders
        for decider, solve in searches:
            for objects in solve(world, scope.frame(arguments)):
                binding = binding_of((*self.parameters, *decider.variables), arguments + objects)
                why = why_unknown(scope.domain, substitute(decider.body, binding), world)
                raise EffectError(f"has an effect that depends on {why}")

    @cached_property
    def _deciders(self) -> tuple[Scope, list[tuple[Forall, Solver]]]:
        """Each with a search for the bindings under which it is unknown."""
        scope = Scope(self.scope.domain).bind(self.parameters)[0]
        return scope, [
            (one, compile_solver(one.variables, known(one.body), scope, satisfied=False))
            for one in deciders(scope.domain, *self._whole)
        ]

    @cached_property
    def _solver(self) -> tuple[Scope, Solver]:
        scope = Scope(self.scope.domain)
        return scope, compile_solver(self.parameters, self.condition, scope)


class Operator:
    """A schema with objects for its parameters."""

    __slots__ = (
        "arguments",
        "fixed",
        "forbids",
        "frame",
        "is_strips",
        "needs",
        "run",
        "schema",
        "test",
    )

    def __init__(self, schema: Schema, arguments: tuple[str, ...] = ()) -> None:
        self.schema, self.arguments = schema, arguments
        self.test, self.run = schema.test, schema.run
        self.frame = schema.scope.frame(arguments)
        frames = repeat(self.frame)
        self.needs = frozenset(map(call, schema.needs, frames)) if schema.needs else _NONE
        self.forbids = frozenset(map(call, schema.forbids, frames)) if schema.forbids else _NONE
        self.fixed = _NO_CHANGE
        if schema.adds or schema.deletes:
            adds, deletes = map(call, schema.adds, frames), map(call, schema.deletes, frames)
            self.fixed = Change(frozenset(adds), frozenset(deletes))
        self.is_strips = not (self.test or self.run or self.forbids)

    def allowed(self, world: World) -> bool:
        """Whether the condition holds."""
        if not self.needs <= world.facts:
            return False
        if self.forbids and not world.facts.isdisjoint(self.forbids):
            return False
        # Quantifiers write to the frame, and other threads share this one.
        return self.test is None or bool(self.test(world, self.frame.copy()))

    def change(self, world: World) -> Change:
        """The operator's effects, all read from the state before it. May raise `EffectError`."""
        if self.run is None:
            return self.fixed
        change = Change(set(self.fixed.adds), set(self.fixed.deletes), [])
        self.run(world, [*self.frame, change])
        if world.met_undefined:
            self.schema.require_known(world, self.arguments)
        return change

    @property
    def binding(self) -> dict[str, str]:
        return binding_of(self.schema.parameters, self.arguments)

    @property
    def condition(self) -> Formula:
        return substitute(self.schema.condition, self.binding)


@memoised
def grounding(domain: Domain) -> Cache[tuple[Schema, tuple[str, ...]], Operator]:
    """An operator depends on no problem, so all the problems of a domain share it."""
    return Cache(lambda key: Operator(*key), _weight, capacity=2**20)


def _weight(key: tuple[Schema, tuple[str, ...]]) -> int:
    return 16 + len(key[0].scope.template)
