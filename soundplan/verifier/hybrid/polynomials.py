"""Polynomials in time, as their coefficients from the constant up. The last is never an exact 0."""

from functools import reduce
from itertools import dropwhile, zip_longest

from soundplan.pddl.numbers import quotient
from soundplan.semantics.inexact import Real, is_zero

Polynomial = tuple[Real, ...]


def trimmed(coefficients: list[Real]) -> Polynomial:
    while coefficients and is_zero(coefficients[-1]):
        coefficients.pop()
    return tuple(coefficients)


def deflated(polynomial: Polynomial) -> Polynomial:
    """Without its roots at 0."""
    return tuple(dropwhile(is_zero, polynomial))


def at(polynomial: Polynomial, time: Real) -> Real:
    if not polynomial:
        return 0
    return reduce(lambda total, coefficient: total * time + coefficient, reversed(polynomial))


def plus(first: Polynomial, second: Polynomial) -> Polynomial:
    return trimmed([a + b for a, b in zip(first, second, strict=False)] + _rest(first, second))


def minus(first: Polynomial, second: Polynomial) -> Polynomial:
    return trimmed([a if is_zero(b) else a - b for a, b in zip_longest(first, second, fillvalue=0)])


def times(first: Polynomial, second: Polynomial) -> Polynomial:
    product: list[Real] = [0] * (len(first) + len(second))
    for power, a in enumerate(first):
        for place, b in enumerate(second, power):
            product[place] += a * b
    return trimmed(product)


def derivative(polynomial: Polynomial) -> Polynomial:
    return tuple([power * coefficient for power, coefficient in enumerate(polynomial[1:], 1)])


def divided(dividend: Polynomial, divisor: Polynomial) -> tuple[Polynomial, Polynomial]:
    """The quotient and the remainder."""
    rest, factors = list(dividend), list[Real]()
    while len(rest) >= len(divisor):
        factors.append(factor := quotient(rest.pop(), divisor[-1]))
        for place, coefficient in enumerate(divisor[:-1], len(rest) - len(divisor) + 1):
            rest[place] -= factor * coefficient
    return trimmed(factors[::-1]), trimmed(rest)


def common_factor(first: Polynomial, second: Polynomial) -> Polynomial:
    while second:
        first, second = second, divided(first, second)[1]
    return first


def _rest(first: Polynomial, second: Polynomial) -> list[Real]:
    return [*first[len(second) :], *second[len(first) :]]
