"""A durative action in parts: its start, its invariant, its continuous effects and its end."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from soundplan.pddl.formulas import (
    DURATION,
    TRUE,
    And,
    Compare,
    Continuous,
    Forall,
    Formula,
    Preference,
    Timed,
    Typed,
    Update,
    When,
)
from soundplan.pddl.plans import Step
from soundplan.pddl.task import Action, Domain, memoised
from soundplan.pddl.trees import (
    binding_of,
    conjuncts,
    free_variables,
    moments,
    rebuild,
    substitute,
    walk,
)
from soundplan.semantics.compiled import CompiledTask
from soundplan.semantics.compiler.expressions import Value, compile_expression
from soundplan.semantics.compiler.scope import Scope
from soundplan.semantics.operators import Operator, Schema
from soundplan.semantics.world import World
from soundplan.verifier.incremental.mentions import Mention, mentions
from soundplan.verifier.time.timeline import DURING, END, START


@dataclass(slots=True, eq=False)
class Watch:
    """A ground condition that is followed through the step, with what depends on it."""

    condition: Formula
    effect: Formula = TRUE  # happens at the end if the condition was met
    flow: Formula = TRUE  # goes on through the step if it was met at the start
    preference: str = ""  # is violated if it was not met
    met: bool = True  # so far as is known
    doubt: str = ""  # if it was unknown at some moment, why


class Conjunct(NamedTuple):
    """A part of an invariant that is no plain literal, with only the parameters that it uses."""

    schema: Schema
    mentions: list[Mention]
    reads_duration: bool


class Durative:
    def __init__(self, action: Action, domain: Domain) -> None:
        self.action, self._domain = action, domain
        conditions, effects = _by_moment(action.precondition), _by_moment(action.effect)
        self.schemas = {
            moment: Schema(domain, action.parameters, conditions[moment], effects[moment])
            for moment in (START, DURING, END)
        }
        self.scope = Scope(domain).bind(action.parameters)[0]
        self.bounds: dict[str, list[tuple[Compare, Value]]] = {START: [], END: []}
        for part in conjuncts(action.duration or TRUE):
            moment, body = (part.moment, part.body) if isinstance(part, Timed) else (START, part)
            for bound in conjuncts(body):
                assert isinstance(bound, Compare), "the reader allows nothing else here"
                self.bounds[moment].append((bound, compile_expression(bound.right, self.scope)))
        self._whole = And((action.precondition, action.effect))
        self._watched = _is_watched(self._whole)

    @cached_property
    def conjuncts(self) -> list[tuple[Conjunct, list[int]]]:
        """Those of the invariant, each with the places of its arguments among the step's."""
        found, parameters = [], self.action.parameters
        for part in conjuncts(self.schemas[DURING].rest):
            used = free_variables(part)
            places = [place for place, (name, _) in enumerate(parameters) if name in used]
            found.append((conjunct(self._domain, [parameters[p] for p in places], part), places))
        return found

    @cached_property
    def flow(self) -> Schema | None:
        """The continuous effects that have no condition, as updates by their rates."""
        effect = _unconditional_flow(self.action.effect)
        if effect == TRUE:
            return None
        return Schema(self._domain, self.action.parameters, TRUE, as_updates(effect))

    def watches(
        self, arguments: tuple[str, ...], compiled: CompiledTask, world: World
    ) -> list[Watch]:
        """A step's preferences, and its effects that depend on an earlier condition."""

        def find(formula: Formula, binding: Mapping[str, str], given: Formula) -> Iterator[Watch]:
            for part in conjuncts(formula):
                match part:
                    case Forall(variables, body):
                        for inner in compiled.bindings(variables, binding, world):
                            yield from find(body, inner, given)
                    case When(condition, body):
                        yield from find(body, binding, And((given, substitute(condition, binding))))
                    case Timed("at end", body) if moments(given) - {END}:
                        yield Watch(given, effect=substitute(body, binding))
                    case Continuous() if given != TRUE:
                        yield Watch(given, flow=as_updates(substitute(part, binding)))
                    case Preference(name, body):
                        yield Watch(substitute(body, binding), preference=name)

        if not self._watched:
            return []
        return list(find(self._whole, binding_of(self.action.parameters, arguments), TRUE))


@dataclass(slots=True, eq=False)
class Running:
    """A durative step that has started and not ended."""

    number: int
    step: Step
    durative: Durative
    watches: list[Watch]

    def flows(self, compiled: CompiledTask) -> list[Operator]:
        """Its continuous effects, as updates by their rates."""
        flow = self.durative.flow
        met = [watch.flow for watch in self.watches if watch.met and watch.flow != TRUE]
        operators = [Operator(Schema(compiled.domain, (), TRUE, effect)) for effect in met]
        return [compiled.grounded[flow, self.step.arguments], *operators] if flow else operators


def durative_of(action: Action, domain: Domain) -> Durative:
    return _durative(domain, action.key)


@memoised
def _durative(domain: Domain, key: tuple[str, int]) -> Durative:
    return Durative(domain.actions_by_key[key], domain)


def conjunct(domain: Domain, parameters: list[Typed], condition: Formula) -> Conjunct:
    schema = Schema(domain, parameters, condition)
    return Conjunct(schema, mentions(domain, [condition]), DURATION in walk(condition))


def project(formula: Formula, moment: str) -> Formula:
    """The part of a durative condition or effect that belongs to `moment` alone."""
    match formula:
        case Timed(when, body) if when == moment:
            return body
        case And(parts):
            kept = [p for part in parts if (p := project(part, moment)) is not TRUE]
            return And(tuple(kept)) if kept else TRUE
        case Forall(variables, body) if (inner := project(body, moment)) != TRUE:
            return Forall(variables, inner)
        case When(condition, body) if moments(condition) <= {moment}:
            if (inner := project(body, moment)) != TRUE:
                return When(project(condition, moment), inner)
    return TRUE


def _by_moment(formula: Formula) -> dict[str, Formula]:
    """As `project` gives them, but in one pass over the usual parts."""
    parts: dict[str, list[Formula]] = {START: [], DURING: [], END: []}
    for part in conjuncts(formula):
        if isinstance(part, Timed):
            parts[part.moment].append(part.body)
        else:
            for moment, found in parts.items():
                found += conjuncts(project(part, moment))
    return {moment: And(tuple(found)) if found else TRUE for moment, found in parts.items()}


def as_updates(effect: Formula) -> Formula:
    """`effect` with each continuous change as the update that its rate makes in a unit of time."""
    if isinstance(effect, Continuous):
        return Update(effect.operator, effect.fluent, effect.rate)
    return rebuild(effect, as_updates)


def _unconditional_flow(effect: Formula) -> Formula:
    match effect:
        case Continuous():
            return effect
        case And(parts):
            return And(tuple(p for part in parts if (p := _unconditional_flow(part)) != TRUE))
        case Forall(variables, body) if (inner := _unconditional_flow(body)) != TRUE:
            return Forall(variables, inner)
    return TRUE


def _is_watched(formula: Formula) -> bool:
    """Whether it has a preference, or an effect that spans time. Neither can be under a moment."""
    return any(
        isinstance(node, Preference) or (isinstance(node, When) and _spans(node))
        for part in conjuncts(formula)
        if not isinstance(part, Timed)
        for node in walk(part)
    )


def _spans(node: When) -> bool:
    """Whether a conditional effect lasts or comes after a moment of its condition."""
    later = END in moments(node.body) and bool(moments(node.condition) - {END})
    return later or Continuous in map(type, walk(node.body))
