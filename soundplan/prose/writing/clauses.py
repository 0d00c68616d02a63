"""Conditions, effects and numeric expressions in English."""

from collections.abc import Iterable, Sequence
from typing import Protocol

from soundplan.pddl.formulas import (
    And,
    Arithmetic,
    Atom,
    Compare,
    Continuous,
    Equal,
    Exists,
    Expression,
    Fact,
    Fluent,
    Forall,
    Formula,
    Imply,
    Measure,
    Modal,
    Not,
    Or,
    Preference,
    Timed,
    Typed,
    Update,
    When,
)
from soundplan.pddl.numbers import Number, write_number
from soundplan.pddl.trees import moments, walk

DENIAL = "it is false that "
VIOLATIONS = "the number of violations of preference"
PLAN_TIME = "the time that the plan takes"

COMPARISONS = {
    "<": "is less than",
    "<=": "is no more than",
    "=": "equals",
    ">=": "is no less than",
    ">": "is more than",
}
OPERATORS = {
    "+": " plus ",
    "-": " minus ",
    "*": " times ",
    "/": " divided by ",
    "^": " to the power of ",
}
PREFIXES = {
    "-": "minus ",
    "abs": "the absolute value of ",
    "sin": "the sine of ",
    "cos": "the cosine of ",
}
UPDATES = {
    "assign": "becomes",
    "increase": "rises by",
    "decrease": "falls by",
    "scale-up": "is multiplied by",
    "scale-down": "is divided by",
}
MOMENTS = {"at start": "when it starts", "over all": "while it runs", "at end": "when it ends"}
_MODALITIES = {  # the times come first, then the conditions
    "at end": "when the plan ends, {0}",
    "always": "throughout the plan, {0}",
    "sometime": "sooner or later, {0}",
    "within": "by time {0}, {1}",
    "at-most-once": "during no more than one unbroken period, {0}",
    "sometime-after": "whenever {0}, then or later {1}",
    "sometime-before": "whenever {0}, it was true strictly earlier that {1}",
    "always-within": "whenever {1}, no more than {0} time units later {2}",
    "hold-during": "from time {0} until just before time {1}, {2}",
    "hold-after": "after time {0}, {1}",
}


class Names(Protocol):
    """The English for what a task declares."""

    def fact(self, fact: Fact) -> str: ...

    def fluent(self, fluent: Fact) -> str: ...

    def term(self, name: str) -> str: ...


def clause(formula: Formula, names: Names) -> str:
    """Parentheses mark the reach of each nested part, which English alone leaves in doubt."""

    def inner(part: Formula) -> str:
        simple = isinstance(part, Atom | Equal | Compare | Update | Continuous)
        return clause(part, names) if simple else f"({clause(part, names)})"

    match formula:
        case Atom():
            return names.fact(formula.fact)
        case Equal(left, right):
            return f"{names.term(left)} is the same as {names.term(right)}"
        case Not(Equal(left, right)):
            return f"{names.term(left)} is not the same as {names.term(right)}"
        case Not(body):
            return DENIAL + inner(body)
        case Compare(operator, left, right):
            return f"{amount(left, names)} {COMPARISONS[operator]} {amount(right, names)}"
        case And((only,)) | Or((only,)):
            return clause(only, names)
        case And(parts):
            return " and ".join(map(inner, parts)) or "true"
        case Or(parts):
            return " or ".join(map(inner, parts)) or "false"
        case Imply(premise, body):
            return f"if {inner(premise)}, then {inner(body)}"
        case When(condition, body):
            opening = "for as long as" if is_lasting(formula) else "if beforehand"
            return f"{opening} {inner(condition)}, then {inner(body)}"
        case Forall(variables, body):
            return f"for every {typed(variables)}, {inner(body)}"
        case Exists(variables, body):
            return f"for some {typed(variables)}, {inner(body)}"
        case Update(operator, fluent, value):
            return f"{amount(fluent, names)} {UPDATES[operator]} {amount(value, names)}"
        case Continuous(operator, fluent, rate):
            way = "rises" if operator == "increase" else "falls"
            return f"{amount(fluent, names)} {way} by {amount(rate, names)} per unit of time"
        case Timed(moment, body):
            return f"{MOMENTS[moment]}, {inner(body)}"
        case Modal(operator, times, parts):
            return _MODALITIES[operator].format(*map(figure, times), *map(inner, parts))
        case Preference(name, body):
            return f"preferably{f' (preference {name})' if name else ''}, {inner(body)}"


def is_lasting(effect: When) -> bool:
    """A process's effect lasts while its condition does, and follows no step."""
    return not moments(effect.condition) and Continuous in map(type, walk(effect.body))


def amount(expression: Expression, names: Names) -> str:
    match expression:
        case Fluent():
            return names.fluent(expression.fact)
        case Arithmetic(operator, (only,)) if operator in PREFIXES:
            return f"({PREFIXES[operator]}{amount(only, names)})"
        case Arithmetic(operator, operands):
            return f"({OPERATORS[operator].join(amount(part, names) for part in operands)})"
        case Measure("?duration"):
            return "its duration"
        case Measure("total-time"):
            return PLAN_TIME
        case Measure(_, preference):
            return f"{VIOLATIONS} {preference}"
        case _:
            return figure(expression)


def figure(number: Number) -> str:
    """Exact: a decimal, or else a fraction such as 1/3."""
    text = write_number(number)
    return str(number) if text[0] == "(" else text


def typed(variables: Iterable[Typed]) -> str:
    return series([name + of_type(types) for name, types in variables])


def of_type(types: tuple[str, ...]) -> str:
    return "" if types == ("object",) else f" of type {' or '.join(types)}"


def series(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
