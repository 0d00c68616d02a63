"""Formulas over numbered variables, and numeric terms, in forms that make most equal ones alike."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from math import prod
from typing import NamedTuple

from soundplan.pddl.numbers import Number, checked, quotient


class Junction(NamedTuple):
    every: bool  # whether all the parts must hold, or any one
    parts: frozenset["Proposition"]


Proposition = int | Junction
"""A number is a literal: twice its variable, and one more if that is negated."""

TRUE, FALSE = Junction(True, frozenset()), Junction(False, frozenset())


def joined(every: bool, parts: Iterable[Proposition]) -> Proposition:
    found: set[Proposition] = set()
    for part in parts:
        if isinstance(part, int) or (part.parts and part.every != every):
            found.add(part)
        elif part.every == every:
            found |= part.parts
        else:
            return part
    # The dual would be unsound: in a rule, "p or not p" may be what p itself rests on.
    if every and any(isinstance(part, int) and part ^ 1 in found for part in found):
        return FALSE
    return found.pop() if len(found) == 1 else Junction(every, frozenset(found))


def both(*parts: Proposition) -> Proposition:
    return joined(True, parts)


def negated(one: Proposition) -> Proposition:
    return one ^ 1 if isinstance(one, int) else joined(not one.every, map(negated, one.parts))


def conjuncts(one: Proposition) -> frozenset[Proposition]:
    return one.parts if isinstance(one, Junction) and one.every else frozenset([one])


def replaced(one: Proposition, literals: Sequence[int]) -> Proposition:
    if isinstance(one, int):
        return literals[one]
    return joined(one.every, [replaced(part, literals) for part in one.parts]) if one.parts else one


class Applied(NamedTuple):
    operator: str
    operands: tuple["Term", ...]


class Holds(NamedTuple):
    condition: Proposition


Term = Number | str | Applied | Holds | None
"""A string is a fluent that changes, and None is the undefined value."""

_UNORDERED = ("+", "*", "=", "!=", "each")


def applied(operator: str, *operands: Term) -> Term:
    """Only what is constant is worked out, since even 0 times x has no value if x has none."""
    numbers = [operand for operand in operands if isinstance(operand, int | Fraction)]
    if len(numbers) == len(operands):
        match operator, *numbers:
            case "+", *_:
                return checked(sum(numbers))
            case "*", *_:
                return checked(prod(numbers))
            case "/", int() | Fraction() as dividend, divisor:
                return checked(quotient(dividend, divisor)) if divisor else None
    if operator in ("+", "*") and len(operands) == 1:
        return operands[0]
    ordered = sorted(operands, key=hash) if operator in _UNORDERED else operands
    return Applied(operator, tuple(ordered))


def rewritten(term: Term, literals: Sequence[int], fluent: Callable[[str], Term]) -> Term:
    match term:
        case str():
            return fluent(term)
        case Applied(operator, operands):
            return applied(operator, *[rewritten(one, literals, fluent) for one in operands])
        case Holds(condition):
            return Holds(replaced(condition, literals))
    return term
