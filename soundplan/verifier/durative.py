"""A durative action as three instantaneous ones: its start, its invariant and its end."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from soundplan.pddl.formulas import TRUE, And, Compare, Forall, Formula, Preference, Timed, When
from soundplan.pddl.task import Action, Domain
from soundplan.pddl.trees import binding_of, conjuncts, moments, substitute, walk
from soundplan.verifier.compiler.expressions import Value, compile_expression
from soundplan.verifier.compiler.scope import Scope
from soundplan.verifier.machine import Machine
from soundplan.verifier.operators import Schema
from soundplan.verifier.world import World

START, DURING, END = "at start", "over all", "at end"


class Watch(NamedTuple):
    """A ground condition that is followed through the step, to be settled at its end."""

    condition: Formula
    effect: Formula = TRUE  # happens at the end if the condition was met
    preference: str = ""  # is violated if it was not


class Durative:
    def __init__(self, action: Action, domain: Domain) -> None:
        self.action = action
        self.schemas = {
            moment: Schema(
                domain,
                action.parameters,
                project(action.precondition, moment),
                project(action.effect, moment),
            )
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
        self._watched = any(isinstance(n, Preference) or _spans(n) for n in walk(self._whole))

    def watches(self, arguments: tuple[str, ...], machine: Machine, world: World) -> list[Watch]:
        """A step's preferences, and its effects at the end that depend on an earlier condition."""

        def find(formula: Formula, binding: Mapping[str, str], given: Formula) -> Iterator[Watch]:
            for part in conjuncts(formula):
                match part:
                    case Forall(variables, body):
                        for inner in machine.bindings(variables, binding, world):
                            yield from find(body, inner, given)
                    case When(condition, body):
                        yield from find(body, binding, And((given, substitute(condition, binding))))
                    case Timed("at end", body) if moments(given) - {END}:
                        yield Watch(given, effect=substitute(body, binding))
                    case Preference(name, body):
                        yield Watch(substitute(body, binding), preference=name)

        if not self._watched:
            return []
        return list(find(self._whole, binding_of(self.action.parameters, arguments), TRUE))


def durative_of(action: Action, domain: Domain) -> Durative:
    compiled: dict[str, Durative] = domain.memo.setdefault("duratives", {})
    if action.name not in compiled:
        compiled[action.name] = Durative(action, domain)
    return compiled[action.name]


def project(formula: Formula, moment: str) -> Formula:
    """The part of a durative condition or effect that belongs to `moment` alone."""
    match formula:
        case Timed(when, body) if when == moment:
            return body
        case And(parts):
            return And(tuple(p for part in parts if (p := project(part, moment)) != TRUE))
        case Forall(variables, body) if (inner := project(body, moment)) != TRUE:
            return Forall(variables, inner)
        case When(condition, body) if moments(condition) <= {moment}:
            if (inner := project(body, moment)) != TRUE:
                return When(project(condition, moment), inner)
    return TRUE


def _spans(node: object) -> bool:
    return (
        isinstance(node, When)
        and END in moments(node.body)
        and bool(moments(node.condition) - {END})
    )
