"""Conditions: plain ones, goals with preferences, timed ones and trajectory constraints."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from soundplan.pddl.formulas import (
    COMPARISONS,
    DURATION,
    MODALITIES,
    TRUE,
    And,
    Atom,
    Compare,
    Equal,
    Exists,
    Forall,
    Formula,
    Imply,
    Modal,
    Not,
    Or,
    Preference,
    Timed,
)
from soundplan.pddl.reader.declarations import read_name
from soundplan.pddl.reader.object_fluents import lower_condition
from soundplan.pddl.reader.reporter import SkippedGroup
from soundplan.pddl.reader.symbols import Symbols, Variables
from soundplan.pddl.sexpr import Group, Item
from soundplan.pddl.trees import conjuncts
from soundplan.wording import did_you_mean, quote

_MOMENTS = {("at", "start"): "at start", ("over", "all"): "over all", ("at", "end"): "at end"}

Leaf = Callable[[Symbols, Group, Variables], Formula]
"""Reads a formula that is no `and`, `forall` or `preference`."""


def read_formula(
    symbols: Symbols,
    item: Item,
    parent: Group,
    variables: Variables,
    leaf: Leaf,
    preferences: bool = False,
) -> Formula:
    """Any nest of `and` and `forall` around leaves, which is the outline of every formula."""
    report = symbols.report
    try:
        group = item if type(item) is Group else report.group(item, parent, "a formula")
        match group.head:
            case "" if not group:
                return TRUE
            case "and":
                parts = [
                    read_formula(symbols, part, group, variables, leaf, preferences)
                    for part in group[1:]
                ]
                return And(tuple(parts))
            case "forall":
                report.shape(group, 3, "(forall (VARIABLES) CONDITION)")
                if leaf is plain:
                    report.needs.setdefault(":universal-preconditions", group)
                bound = symbols.variables(group[1], group)
                inner = {**variables, **dict(bound)}
                return Forall(
                    bound, read_formula(symbols, group[2], group, inner, leaf, preferences)
                )
            case "preference" if isinstance(group[-1], Group):
                if not preferences:
                    report.fail("a preference can stand only under 'and' and 'forall'", group)
                return _preference(symbols, group, variables, leaf)
        return leaf(symbols, group, variables)
    except SkippedGroup:
        return TRUE  # never judged: the fault is on record, so the task is refused
    except RecursionError:  # the caller's own stack is deep already
        report.past_limit("past the nesting depth limit that Python's stack leaves", parent)


def read_demand(
    symbols: Symbols, item: Item, parent: Group, variables: Variables, leaf: Leaf
) -> Formula:
    """A precondition or a goal, which may have preferences."""
    with _signed(symbols, True):
        return read_formula(symbols, item, parent, variables, leaf, preferences=True)


def plain(symbols: Symbols, group: Group, variables: Variables) -> Formula:
    """A condition on one state."""
    report = symbols.report
    match group.head:
        case "not":
            report.shape(group, 2, "(not CONDITION)")
            body = _negated(symbols, group[1], group, variables)
            if isinstance(body, Atom):
                report.needs.setdefault(":negative-preconditions", group)
            return Not(body)
        case "or" | "imply":
            report.needs.setdefault(":disjunctive-preconditions", group)
            if group.head == "or":
                parts = [read_formula(symbols, part, group, variables, plain) for part in group[1:]]
                return Or(tuple(parts))
            report.shape(group, 3, "(imply CONDITION CONDITION)")
            premise = _negated(symbols, group[1], group, variables)
            return Imply(premise, read_formula(symbols, group[2], group, variables, plain))
        case "exists":
            report.needs.setdefault(":existential-preconditions", group)
            report.shape(group, 3, "(exists (VARIABLES) CONDITION)")
            bound = symbols.variables(group[1], group)
            inner = {**variables, **dict(bound)}
            return Exists(bound, read_formula(symbols, group[2], group, inner, plain))
        case "when":
            report.fail("'when' belongs in effects; in a condition, use 'imply'", group)
    read = _comparison if group.head in COMPARISONS else Symbols.atom
    if symbols.domain.object_functions:
        if group.head in symbols.domain.object_functions:
            form = f"(= ({group.head} ...) OBJECT)"
            report.fail(f"{quote(group.head)} is a function; compare its value: {form}", group)
        leaf, terms = symbols.with_object_terms(read, group, variables)
        leaf = lower_condition(leaf, terms, symbols.positive) if terms else leaf
    else:
        leaf = read(symbols, group, variables)
    if symbols.borrowed is None and not variables:  # `check` may point at a problem's goal
        report.places.setdefault(conjuncts(leaf)[0], group)
    return leaf


def timed(symbols: Symbols, group: Group, variables: Variables) -> Formula:
    """A condition of a durative action."""
    if not (when := moment(group)):
        message = (
            "a durative action's condition needs (at start ...), (over all ...) or (at end ...)"
        )
        symbols.report.fail(message, group)
    return Timed(when, read_formula(symbols, group[2], group, variables, plain))


def duration(symbols: Symbols, group: Group, variables: Variables) -> Formula:
    """A constraint on ?duration."""
    if moment(group) in ("at start", "at end"):
        body = symbols.report.group(group[2], group, "a duration constraint")
        return Timed(moment(group), read_formula(symbols, body, group, variables, _bound))
    return _bound(symbols, group, variables)


def _bound(symbols: Symbols, group: Group, variables: Variables) -> Formula:
    if group.head not in COMPARISONS or len(group) != 3 or group[1] != "?duration":
        symbols.report.fail("expected (= ?duration VALUE), or the same with <= or >=", group)
    if group.head != "=":
        symbols.report.needs.setdefault(":duration-inequalities", group)
    return Compare(group.head, DURATION, symbols.expression(group[2], group, variables))


def constraint(symbols: Symbols, group: Group, variables: Variables) -> Formula:
    """A constraint on the whole sequence of states."""
    report = symbols.report
    operator, start = ("at end", 2) if group[:2] == ["at", "end"] else (group.head, 1)
    if operator not in MODALITIES:
        hint = did_you_mean(operator, MODALITIES)
        report.fail(f"expected a constraint such as (always ...) or (at end ...){hint}", group)
    time_count, part_count = MODALITIES[operator]
    form = f"({operator}{' TIME' * time_count}{' CONDITION' * part_count})"
    report.shape(group, start + time_count + part_count, form)
    times = []
    for item in group[start : start + time_count]:
        if (time := report.number(item, group)) is None:
            report.fail(f"expected a number, as in {form}", group, item)
        times.append(time)
    parts = [read_formula(symbols, part, group, variables, plain) for part in group[-part_count:]]
    return Modal(operator, tuple(times), tuple(parts))


def read_constraints(symbols: Symbols, sections: list[Group]) -> Formula:
    if not sections:
        return TRUE
    parts = []
    for section in sections:
        symbols.report.needs.setdefault(":constraints", section)
        parts += [
            read_formula(symbols, part, section, {}, constraint, True) for part in section[1:]
        ]
    return parts[0] if len(parts) == 1 else And(tuple(parts))


def moment(group: Group) -> str:
    """The moment of (at start X), (over all X) or (at end X). A predicate may be `at`, too."""
    if len(group) == 3 and isinstance(group[2], Group) and isinstance(group[1], str):
        return _MOMENTS.get((group.head, group[1]), "")
    return ""


def _negated(symbols: Symbols, item: Item, parent: Group, variables: Variables) -> Formula:
    if symbols.positive is None:
        return read_formula(symbols, item, parent, variables, plain)
    with _signed(symbols, not symbols.positive):
        return read_formula(symbols, item, parent, variables, plain)


@contextmanager
def _signed(symbols: Symbols, positive: bool | None) -> Iterator[None]:
    """Only functions whose values are objects need a sign."""
    outer, symbols.positive = (
        symbols.positive,
        positive if symbols.domain.object_functions else None,
    )
    try:
        yield
    finally:
        symbols.positive = outer


def _preference(symbols: Symbols, group: Group, variables: Variables, leaf: Leaf) -> Formula:
    symbols.report.needs.setdefault(":preferences", group)
    name = ""
    if len(group) > 2:
        symbols.report.shape(group, 3, "(preference NAME CONDITION)")
        name = read_name(symbols.report, group[1], group, "a preference's name")
        symbols.preferences.add(name)
    with _signed(symbols, None):
        return Preference(name, read_formula(symbols, group[-1], group, variables, leaf))


def _comparison(symbols: Symbols, group: Group, variables: Variables) -> Formula:
    report = symbols.report
    report.shape(group, 3, f"({group.head} LEFT RIGHT)")
    sides = group[1:]
    if group.head == "=" and any(map(symbols.is_object_term, sides)):
        return Equal(*[symbols.object_value(side, group, variables) for side in sides])
    if group.head == "=" and all(_is_term(symbols, side, group, variables) for side in sides):
        report.needs.setdefault(":equality", group)
        return Equal(*[symbols.term(side, group, variables) for side in sides])
    report.needs.setdefault(":numeric-fluents", group)
    return Compare(group.head, *[symbols.expression(side, group, variables) for side in sides])


def _is_term(symbols: Symbols, item: Item, parent: Group, variables: Variables) -> bool:
    if isinstance(item, Group) or variables.get(item) == ():
        return False
    numeric = item in symbols.functions or symbols.report.number(item, parent) is not None
    return item in symbols.objects or not numeric
