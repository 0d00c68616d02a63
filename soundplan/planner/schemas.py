"""A domain's actions, relaxed: each allows at least the steps and effects of the real one."""

from collections.abc import Callable
from dataclasses import replace

from soundplan.pddl.formulas import And, Atom, Fluent, Forall, Formula, Node, Not, Update, When
from soundplan.pddl.task import Action, Domain, memoised
from soundplan.pddl.trees import conjuncts, effect_leaves, walk
from soundplan.verifier.compiler.conditions import compile_search
from soundplan.verifier.compiler.joins import required
from soundplan.verifier.compiler.scope import Scope, Test
from soundplan.verifier.operators import Schema
from soundplan.verifier.world import World


class RelaxedSchema:
    """An action that needs only its atoms and what never changes, and has all its effects."""

    def __init__(self, domain: Domain, action: Action) -> None:
        condition, effect = action.precondition, action.effect
        if action.locals:
            condition, effect = And(), Forall(action.locals, When(condition, effect))
        self.action = action
        self.effect = Schema(domain, action.parameters, And(), _relax_effect(domain, effect))
        self.exact = self.effect.run is None and only_literals(domain, condition)
        # With no actions every predicate counts as static, so every atom narrows the join.
        self._scope = Scope(replace(domain, actions=()))
        condition = relax_condition(domain, condition)
        self._search = compile_search(action.parameters, condition, self._scope, _report)

    def visit(self, world: World, found: Callable[[tuple[str, ...]], None]) -> None:
        """Call `found` with the arguments of each step that `world.static` allows."""
        self._search(world, [*self._scope.frame(), found])


@memoised
def relaxed_schemas(domain: Domain) -> list[RelaxedSchema]:
    return [RelaxedSchema(domain, action) for action in domain.actions]


def relax_condition(domain: Domain, condition: Formula, *, atoms: bool = True) -> Formula:
    """The parts that never change and, with `atoms`, the atoms that must hold."""
    return And(
        tuple(
            part if positive else Not(part)
            for part, positive in required(condition)
            if is_constant(domain, part) or (atoms and positive and _is_basic(domain, part))
        )
    )


def only_literals(domain: Domain, condition: Formula) -> bool:
    """Whether all that can change in `condition` is a conjunction of literals."""
    parts = required(condition)
    return all(_is_basic(domain, part) or is_constant(domain, part) for part, _ in parts)


def is_constant(domain: Domain, node: Node) -> bool:
    """Whether `node` has the same value in every state."""
    changing = updates(domain)
    return not any(
        (isinstance(part, Atom) and part.predicate not in domain.static)
        or (isinstance(part, Fluent) and part.function in changing)
        for part in walk(node)
    )


@memoised
def updates(domain: Domain) -> dict[str, list[Update]]:
    """The effects on each function that has any."""
    found: dict[str, list[Update]] = {}
    for leaf in effect_leaves(And(tuple(action.effect for action in domain.actions))):
        if isinstance(leaf, Update):
            found.setdefault(leaf.fluent.function, []).append(leaf)
    return found


def _is_basic(domain: Domain, part: Formula) -> bool:
    return isinstance(part, Atom) and part.predicate not in domain.derived


def _relax_effect(domain: Domain, effect: Formula) -> Formula:
    match effect:
        case When(condition, body):
            return When(
                relax_condition(domain, condition, atoms=False), _relax_effect(domain, body)
            )
        case Forall(variables, body):
            return Forall(variables, _relax_effect(domain, body))
        case And():
            return And(tuple(_relax_effect(domain, part) for part in conjuncts(effect)))
        case Update():
            return And()
    return effect


def _report(scope: Scope, slots: range) -> Test:
    return lambda world, frame: frame[-1](tuple(frame[slots.start : slots.stop]))
