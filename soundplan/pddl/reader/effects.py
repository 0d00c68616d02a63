"""Effects, of actions, durative actions, processes and events."""

from soundplan.pddl.formulas import (
    COMPARISONS,
    TOTAL_COST,
    UPDATES,
    Arithmetic,
    Atom,
    Becomes,
    Continuous,
    Expression,
    Formula,
    Not,
    Timed,
    Update,
    When,
)
from soundplan.pddl.reader import conditions
from soundplan.pddl.reader.conditions import moment, read_formula
from soundplan.pddl.reader.dialects import refuse_dialect
from soundplan.pddl.reader.object_fluents import lower_effect
from soundplan.pddl.reader.symbols import Symbols, Variables
from soundplan.pddl.sexpr import Group, Item
from soundplan.pddl.trees import effect_leaves, moments
from soundplan.wording import quote


def plain(symbols: Symbols, group: Group, variables: Variables) -> Formula:
    """An effect that happens in one instant."""
    report = symbols.report
    match group.head:
        case "when":
            report.needs.setdefault(":conditional-effects", group)
            report.shape(group, 3, "(when CONDITION EFFECT)")
            condition = read_formula(symbols, group[1], group, variables, conditions.plain)
            return When(condition, read_formula(symbols, group[2], group, variables, plain))
        case "or" | "exists" | "imply":
            report.fail(f"an effect is definite, so it cannot use {quote(group.head)}", group)
        case word if word in COMPARISONS:
            report.fail("a comparison is no effect; to set a value, use 'assign'", group)
    read = _update if group.head in UPDATES and not _is_atom(symbols, group) else literal
    if not symbols.domain.object_functions:
        return read(symbols, group, variables)
    leaf, terms = symbols.with_object_terms(read, group, variables)
    return lower_effect(leaf, terms) if terms else leaf


def timed(symbols: Symbols, group: Group, variables: Variables) -> Formula:
    """An effect of a durative action."""
    report = symbols.report
    if (when := moment(group)) in ("at start", "at end"):
        return Timed(when, read_formula(symbols, group[2], group, variables, plain))
    if group.head == "when":
        report.needs.setdefault(":conditional-effects", group)
        report.shape(group, 3, "(when CONDITION EFFECT)")
        condition = read_formula(symbols, group[1], group, variables, conditions.timed)
        effect = read_formula(symbols, group[2], group, variables, timed)
        if moments(condition) - {"at start"} and "at start" in moments(effect):
            report.fail("an effect at the start cannot depend on a later condition", group)
        if moments(condition) - {"at start"} and Continuous in map(type, effect_leaves(effect)):
            report.fail("a continuous effect can depend only on an (at start ...) condition", group)
        return When(condition, effect)
    if when == "over all" and _has_time(group):
        return read_formula(symbols, group[2], group, variables, _continuous)
    if group.head in UPDATES and _has_time(group):
        return _continuous(symbols, group, variables)
    refuse_dialect(report, group)
    report.fail("a durative action's effect needs (at start ...) or (at end ...)", group)


def of_process(symbols: Symbols, group: Group, variables: Variables) -> Formula:
    """An effect of a process."""
    if group.head != "when":
        return _continuous(symbols, group, variables)
    symbols.report.needs.setdefault(":conditional-effects", group)
    symbols.report.shape(group, 3, "(when CONDITION EFFECT)")
    condition = read_formula(symbols, group[1], group, variables, conditions.plain)
    return When(condition, read_formula(symbols, group[2], group, variables, of_process))


def literal(symbols: Symbols, group: Group, variables: Variables) -> Atom | Not:
    """An atom or its negation, to be made true."""
    if group.head == "not":
        symbols.report.shape(group, 2, "(not ATOM)")
        return Not(
            _basic_atom(symbols, symbols.report.group(group[1], group, "an atom"), variables)
        )
    return _basic_atom(symbols, group, variables)


def refuse_derived(symbols: Symbols, group: Group) -> None:
    if group.head in symbols.domain.derived:
        message = f"{quote(group.head)} is a derived predicate, so only its rules can set it"
        symbols.report.fail(message, group)


def _update(symbols: Symbols, group: Group, variables: Variables) -> Formula:
    symbols.report.shape(group, 3, f"({group.head} FLUENT VALUE)")
    if group.head == "assign" and symbols.is_object_term(group[1]):
        target = symbols.term(group[1], group, variables)
        return Becomes(target, symbols.object_value(group[2], group, variables, target))
    fluent = symbols.fluent(group[1], group, variables)
    is_cost = group.head == "increase" and fluent == TOTAL_COST
    symbols.report.needs.setdefault(":action-costs" if is_cost else ":numeric-fluents", group)
    return Update(group.head, fluent, symbols.expression(group[2], group, variables))


def _continuous(symbols: Symbols, group: Group, variables: Variables) -> Formula:
    report = symbols.report
    if group.head not in ("increase", "decrease") or len(group) != 3 or not _has_time(group[2]):
        form = "(increase FLUENT (* #t RATE)), or the same with decrease"
        report.fail(f"expected a continuous effect: {form}", group)
    report.needs.setdefault(":continuous-effects", group)
    fluent = symbols.fluent(group[1], group, variables)
    return Continuous(group.head, fluent, _rate(symbols, group[2], group, variables))


def _rate(symbols: Symbols, item: Item, parent: Group, variables: Variables) -> Expression:
    """What #t is multiplied by in `item`, which must be proportional to it."""
    if item in ("#t", ["#t"]):
        return 1
    group = symbols.report.group(item, parent, "(* #t RATE)")
    timed = [_has_time(part) for part in group[1:]]
    proportional = {"*": sum(timed) == 1, "/": timed == [True, False], "+": all(timed)}
    proportional["-"] = timed in ([True], [True, True])
    if not proportional.get(group.head):
        symbols.report.fail("a continuous change must be #t times a rate: (* #t RATE)", group)
    operands = [
        (_rate if has_time else Symbols.expression)(symbols, part, group, variables)
        for part, has_time in zip(group[1:], timed, strict=True)
        if not (group.head == "*" and part == "#t" and len(group) > 2)
    ]
    if group.head == "*" and len(operands) == 1:
        return operands[0]
    return Arithmetic(group.head, tuple(operands))


def _has_time(item: Item) -> bool:
    return item == "#t" if isinstance(item, str) else any(map(_has_time, item))


def _basic_atom(symbols: Symbols, group: Group, variables: Variables) -> Atom:
    head, domain = group.head, symbols.domain
    if domain.rules:
        refuse_derived(symbols, group)
    if head in domain.object_functions:
        symbols.report.fail(f"{quote(head)} is a function, so only 'assign' sets it", group)
    return Atom(head, symbols.terms(group, symbols.predicates, variables))


def _is_atom(symbols: Symbols, group: Group) -> bool:
    """A predicate may be called `assign` or `increase`, too."""
    return group.head in symbols.predicates and all(isinstance(item, str) for item in group)
