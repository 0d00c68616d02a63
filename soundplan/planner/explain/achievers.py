"""The steps and rules that would make a literal true, and that come nearest to being possible."""

from collections.abc import Sequence
from typing import NamedTuple

from soundplan.pddl.formulas import And, Atom, Formula, Not, Typed, Update
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Action, Domain, Task, memoised
from soundplan.pddl.trees import binding_of, branches, required, substitute
from soundplan.semantics.compiler.conditions import compile_search
from soundplan.semantics.compiler.scope import Frame, Scope, Test
from soundplan.semantics.world import World
from soundplan.space.grounding import relaxed
from soundplan.space.grounding.relaxed import RelaxedWorld

_MOST_BINDINGS = 20  # for each part of a condition that is left out
Binding = dict[str, str]


class Achiever(NamedTuple):
    """An effect of `action` or, without one, the head of a rule."""

    action: Action | None
    variables: tuple[Typed, ...]
    condition: And
    literal: Formula

    def step(self, binding: Binding) -> Step | None:
        if self.action is None:
            return None
        return Step(self.action.name, tuple(binding[name] for name, _ in self.action.parameters))

    def match(self, task: Task, wanted: Formula) -> Binding | None:
        """The objects for which it gives the ground literal `wanted`."""
        match self.literal, wanted:
            case (Atom() as own, Atom() as other) | (Not(Atom() as own), Not(Atom() as other)):
                if own.predicate != other.predicate:
                    return None
            case _:
                return None
        types, fits = dict(self.variables), task.domain.hierarchy.fits
        pairs = zip(own.terms, other.terms, strict=True)
        binding = {term: name for term, name in pairs if term in types}
        fit = all(fits(task.objects[name], types[term]) for term, name in binding.items())
        return binding if fit and substitute(own, binding) == other else None


@memoised
def achievers(domain: Domain) -> list[Achiever]:
    found = []
    for action in domain.actions:
        always, *others = branches(action.effect)
        for branch in (always, *others):
            updates = [u for u in (*always.leaves, *branch.leaves) if isinstance(u, Update)]
            read = [atom for update in updates for atom in relaxed.valued(update)]
            condition = And((action.precondition, branch.condition, *dict.fromkeys(read)))
            variables = action.parameters + action.locals + branch.variables
            literals: list[Formula] = [*relaxed.gives(branch)]
            literals += [leaf for leaf in branch.leaves if isinstance(leaf, Not)]
            found += [Achiever(action, variables, condition, literal) for literal in literals]
    for name, parameters, body in domain.rules:
        head = Atom(name, tuple(variable for variable, _ in parameters))
        found.append(Achiever(None, parameters, And((body,)), head))
    return found


def near_misses(
    domain: Domain, world: RelaxedWorld, achiever: Achiever, given: Binding
) -> list[Binding]:
    """Some bindings that extend `given`, and under which nearly all of the condition may hold.

    First come those with which all of it may, then those that miss one part, for each part. If
    there are none of either, those that meet as many parts as a greedy choice finds.
    """
    free = [variable for variable in achiever.variables if variable.name not in given]
    signed = [part if sign else Not(part) for part, sign in required(achiever.condition)]
    # What never changes goes first, since it says which steps the domain's author meant to exist.
    signed.sort(key=lambda part: not (isinstance(part, Atom) and part.predicate in domain.static))
    parts = [needs for part in signed if (needs := relaxed.necessary(domain, part))]

    def meeting(some: Sequence[list[Formula]]) -> list[Binding]:
        condition = And(tuple(need for part in some for need in part))
        return _bindings(domain, world, free, condition, given)

    found = meeting(parts)
    for place, part in enumerate(parts):
        if free and not _is_type(domain, world, part, free):
            found += meeting(parts[:place] + parts[place + 1 :])
    if not found:
        kept: list[list[Formula]] = []
        for part in parts:
            kept += [part] if meeting([*kept, part]) else []
        found = meeting(kept)
    return found


def _is_type(domain: Domain, world: RelaxedWorld, part: list[Formula], free: list[Typed]) -> bool:
    """Whether `part` is one such as (truck ?t), which stands for a type in an untyped domain."""
    match part:
        case [Atom(name, (term,))] if name in domain.static and Typed(term) in free:
            return bool(world.by_predicate[name])
    return False


def _bindings(
    domain: Domain, world: RelaxedWorld, free: list[Typed], condition: And, given: Binding
) -> list[Binding]:
    scope, search = _search(domain, tuple(given), tuple(free), condition)
    found: list[tuple[str, ...]] = []
    search(world, [*scope.frame(tuple(given.values())), found])
    return [given | binding_of(free, objects) for objects in found]


@memoised
def _search(
    domain: Domain, given: tuple[str, ...], free: tuple[Typed, ...], condition: And
) -> tuple[Scope, Test]:
    def collect(inner: Scope, slots: range) -> Test:
        def test(world: World, frame: Frame) -> bool:
            frame[-1].append(tuple(frame[slots.start : slots.stop]))
            return len(frame[-1]) >= _MOST_BINDINGS

        return test

    scope = Scope(relaxed.relaxed_domain(domain)).bind(map(Typed, given))[0]
    return scope, compile_search(free, condition, scope, collect)
