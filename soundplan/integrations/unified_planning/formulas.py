"""Expressions and effects of unified-planning as our formulas."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from soundplan.integrations.unified_planning.names import PddlNames, fresh, legal
from soundplan.pddl.errors import InputError
from soundplan.pddl.formulas import (
    TRUE,
    And,
    Arithmetic,
    Atom,
    Compare,
    Continuous,
    Equal,
    Exists,
    Expression,
    Fluent,
    Forall,
    Formula,
    Imply,
    Modal,
    Not,
    Or,
    Typed,
    Update,
    When,
)
from soundplan.pddl.numbers import exact
from soundplan.wording import shorten

_SYMBOLS = {"PLUS": "+", "MINUS": "-", "TIMES": "*", "DIV": "/"}
_RELATIONS = {"LE": "<=", "LT": "<", "EQUALS": "="}
_CONTINUOUS = {"CONTINUOUS_INCREASE": "increase", "CONTINUOUS_DECREASE": "decrease"}
_MODALITIES = ("ALWAYS", "SOMETIME", "SOMETIME_BEFORE", "SOMETIME_AFTER", "AT_MOST_ONCE")


def inexact(what: str) -> InputError:
    return InputError(f"soundplan has no exact counterpart of {shorten(what, 300)}")


@dataclass(frozen=True)
class Translator:
    """Within a scope: `variables` names the parameters and quantified variables."""

    names: PddlNames
    variables: Mapping[Any, str] = field(default_factory=dict)

    def bind(self, variables: Iterable[Any]) -> tuple[Self, tuple[Typed, ...]]:
        known, declared = dict(self.variables), []
        for variable in variables:
            if not variable.type.is_user_type():
                raise inexact(f"the parameter {variable}, which is not an object")
            known[variable] = fresh(f"?{legal(variable.name)}", known.values())
            declared.append(Typed(known[variable], (self.names[variable.type],)))
        return replace(self, variables=known), tuple(declared)

    def conjunction(self, nodes: Iterable[Any]) -> Formula:
        return And(tuple(map(self.condition, nodes)))

    def condition(self, node: Any) -> Formula:
        match kind := node.node_type.name:
            case "BOOL_CONSTANT":
                return TRUE if node.is_true() else Or()
            case "FLUENT_EXP":
                return Atom(*self._applied(node))
            case "AND" | "OR":
                return (And if kind == "AND" else Or)(tuple(map(self.condition, node.args)))
            case "NOT":
                return Not(self.condition(node.arg(0)))
            case "IMPLIES":
                return Imply(*map(self.condition, node.args))
            case "IFF":
                left, right = map(self.condition, node.args)
                return And((Imply(left, right), Imply(right, left)))
            case "EXISTS" | "FORALL":
                inner, bound = self.bind(node.variables())
                return (Exists if kind == "EXISTS" else Forall)(bound, inner.condition(node.arg(0)))
            case "EQUALS" if node.arg(0).type.is_user_type():
                return Equal(*map(self._term, node.args))
            case "EQUALS" | "LE" | "LT":
                return Compare(_RELATIONS[kind], *map(self.expression, node.args))
        raise inexact(f"the condition {node}")

    def constraint(self, node: Any) -> Formula:
        match kind := node.node_type.name:
            case "AND":
                return And(tuple(map(self.constraint, node.args)))
            case "FORALL":
                inner, bound = self.bind(node.variables())
                return Forall(bound, inner.constraint(node.arg(0)))
            case "BOOL_CONSTANT":  # what is left of one that was simplified as it was added
                return Modal("always", (), (self.condition(node),))
            case _ if kind in _MODALITIES:
                operator = kind.lower().replace("_", "-")
                return Modal(operator, (), tuple(map(self.condition, node.args)))
        raise inexact(f"the constraint {node}")

    def expression(self, node: Any) -> Expression:
        match kind := node.node_type.name:
            case "INT_CONSTANT" | "REAL_CONSTANT":
                return exact(node.constant_value())
            case "FLUENT_EXP":
                return Fluent(*self._applied(node))
            case _ if kind in _SYMBOLS:
                return Arithmetic(_SYMBOLS[kind], tuple(map(self.expression, node.args)))
        raise inexact(f"the expression {node}")

    def effect(self, effect: Any) -> Formula:
        inner, bound = self.bind(effect.forall)
        guard = [inner.condition(effect.condition)] if effect.is_conditional() else []
        parts = [
            When(And((*guard, *more)), change) if guard or more else change
            for more, change in inner._changes(effect)
        ]
        whole = parts[0] if len(parts) == 1 else And(tuple(parts))
        return Forall(bound, whole) if bound else whole

    def _changes(self, effect: Any) -> list[tuple[list[Formula], Formula]]:
        """Each with the conditions that it has beyond the effect's own."""
        if operator := _CONTINUOUS.get(effect.kind.name):
            moved = Fluent(*self._applied(effect.fluent))
            return [([], Continuous(operator, moved, self.expression(effect.value)))]
        if effect.kind.name not in ("ASSIGN", "INCREASE", "DECREASE"):
            raise inexact(f"the effect {effect}")
        if not effect.fluent.type.is_bool_type():
            fluent = Fluent(*self._applied(effect.fluent))
            return [([], Update(effect.kind.name.lower(), fluent, self.expression(effect.value)))]
        atom = Atom(*self._applied(effect.fluent))
        if effect.value.is_bool_constant():
            return [([], atom if effect.value.is_true() else Not(atom))]
        value = self.condition(effect.value)
        return [([value], atom), ([Not(value)], Not(atom))]

    def _applied(self, node: Any) -> tuple[str, tuple[str, ...]]:
        return self.names[node.fluent()], tuple(map(self._term, node.args))

    def _term(self, node: Any) -> str:
        if node.is_object_exp():
            return self.names[node.object()]
        if node.is_parameter_exp() and node.parameter() in self.variables:
            return self.variables[node.parameter()]
        if node.is_variable_exp() and node.variable() in self.variables:
            return self.variables[node.variable()]
        raise inexact(f"the term {node}, which is neither an object nor a bound variable")
