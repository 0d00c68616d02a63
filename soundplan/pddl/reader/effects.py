"""Effects, of plain and of durative actions."""

from soundplan.pddl.formulas import (
    COMPARISONS,
    TOTAL_COST,
    UPDATES,
    Atom,
    Formula,
    Not,
    Timed,
    Update,
    When,
)
from soundplan.pddl.reader import conditions
from soundplan.pddl.reader.conditions import moment, read_formula
from soundplan.pddl.reader.scope import Scope, Variables
from soundplan.pddl.sexpr import Group
from soundplan.pddl.trees import moments
from soundplan.wording import quote


def plain(scope: Scope, group: Group, variables: Variables) -> Formula:
    """An effect that happens in one instant."""
    report = scope.report
    match group.head:
        case "when":
            report.needs.setdefault(":conditional-effects", group)
            report.shape(group, 3, "(when CONDITION EFFECT)")
            condition = read_formula(scope, group[1], group, variables, conditions.plain)
            return When(condition, read_formula(scope, group[2], group, variables, plain))
        case word if word in UPDATES and not _is_atom(scope, group):
            report.shape(group, 3, f"({word} FLUENT VALUE)")
            fluent = scope.fluent(group[1], group, variables)
            is_cost = word == "increase" and fluent == TOTAL_COST
            report.needs.setdefault(":action-costs" if is_cost else ":numeric-fluents", group)
            return Update(word, fluent, scope.expression(group[2], group, variables))
        case "or" | "exists" | "imply":
            report.fail(f"an effect is definite, so it cannot use {quote(group.head)}", group)
        case word if word in COMPARISONS:
            report.fail("a comparison is no effect; to set a value, use 'assign'", group)
    return literal(scope, group, variables)


def timed(scope: Scope, group: Group, variables: Variables) -> Formula:
    """An effect of a durative action."""
    report = scope.report
    if moment(group) in ("at start", "at end"):
        return Timed(moment(group), read_formula(scope, group[2], group, variables, plain))
    if group.head == "when":
        report.needs.setdefault(":conditional-effects", group)
        report.shape(group, 3, "(when CONDITION EFFECT)")
        condition = read_formula(scope, group[1], group, variables, conditions.timed)
        effect = read_formula(scope, group[2], group, variables, timed)
        if moments(condition) - {"at start"} and "at start" in moments(effect):
            report.fail("an effect at the start cannot depend on a later condition", group)
        return When(condition, effect)
    if group.head in UPDATES:
        plain(scope, group, variables)  # which refuses a continuous effect by name
    report.fail("a durative action's effect needs (at start ...) or (at end ...)", group)


def literal(scope: Scope, group: Group, variables: Variables) -> Atom | Not:
    """An atom or its negation, to be made true."""
    if group.head == "not":
        scope.report.shape(group, 2, "(not ATOM)")
        return Not(_basic_atom(scope, scope.report.group(group[1], group, "an atom"), variables))
    return _basic_atom(scope, group, variables)


def refuse_derived(scope: Scope, group: Group) -> None:
    if group.head in scope.domain.derived:
        message = f"{quote(group.head)} is a derived predicate, so only its rules can set it"
        scope.report.fail(message, group)


def _basic_atom(scope: Scope, group: Group, variables: Variables) -> Atom:
    refuse_derived(scope, group)
    return scope.atom(group, variables)


def _is_atom(scope: Scope, group: Group) -> bool:
    """A predicate may be called `assign` or `increase`, too."""
    return group.head in scope.predicates and all(isinstance(item, str) for item in group)
