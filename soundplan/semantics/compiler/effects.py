"""Effects. A compiled one changes nothing: it fills the `Change` in the frame's last slot."""

from collections.abc import Sequence

from soundplan.pddl.formulas import TRUE, And, Atom, Forall, Formula, Not, Typed, Update, When
from soundplan.pddl.trees import conjuncts, substitute, walk
from soundplan.pddl.writer import write_formula
from soundplan.semantics.compiler.conditions import compile_search, compile_solver
from soundplan.semantics.compiler.expressions import compile_amount
from soundplan.semantics.compiler.scope import Frame, Scope, Test
from soundplan.semantics.world import EffectError, World


def compile_effect(effect: Formula, scope: Scope) -> Test:
    """The closure gives nothing back, so a search that calls it goes on to every binding."""
    match effect:
        case Atom():
            added = scope.fact(effect.fact)
            return lambda world, frame: frame[-1].adds.add(added(frame))
        case Not(Atom() as atom):
            deleted = scope.fact(atom.fact)
            return lambda world, frame: frame[-1].deletes.add(deleted(frame))
        case Update():
            return _update(effect, scope)
        case Forall(variables, When(condition, body)):
            return _each(variables, condition, body, scope)
        case Forall(variables, body):
            if len(parts := conjuncts(body)) > 1:  # apart, each `when` can narrow its own search
                return compile_effect(And(tuple(Forall(variables, part) for part in parts)), scope)
            return _each(variables, TRUE, body, scope)
        case When(condition, body):
            return _each((), condition, body, scope)
        case And():
            return _together([compile_effect(part, scope) for part in conjuncts(effect)])
    raise TypeError(f"not an effect: {effect!r}")


def compile_local_effect(
    variables: Sequence[Typed], precondition: Formula, effect: Formula, scope: Scope
) -> Test:
    """The effect of an action with :vars, which its precondition must bind in just one way."""
    solve = compile_solver(variables, precondition, scope)
    run = _each(variables, precondition, effect, scope)
    names = ", ".join(name for name, _ in variables)

    def local(world: World, frame: Frame) -> None:
        if len(solve(world, frame)) > 1:
            raise EffectError(f"is ambiguous: its precondition allows several choices of {names}")
        run(world, frame)

    return local


def _each(variables: Sequence[Typed], condition: Formula, body: Formula, scope: Scope) -> Test:
    size = sum(1 for _ in walk(body))
    return compile_search(
        variables, condition, scope, lambda inner, _: compile_effect(body, inner), weight=size
    )


def _together(effects: list[Test]) -> Test:
    if len(effects) == 1:
        return effects[0]

    def together(world: World, frame: Frame) -> None:
        for effect in effects:
            effect(world, frame)

    return together


def _update(update: Update, scope: Scope) -> Test:
    operator, fluent = update.operator, scope.fact(update.fluent.fact)
    value = compile_amount(update.value, scope)

    def assign(world: World, frame: Frame) -> None:
        if (number := value(world, frame)) is None:
            ground = substitute(update, {name: frame[i] for name, i in scope.variables.items()})
            raise EffectError(
                f"cannot {operator} {write_formula(ground.fluent)}: "
                f"{write_formula(ground.value)} has no value"
            )
        frame[-1].assignments.append((operator, fluent(frame), number))

    return assign
