"""Powers, sines and cosines, of numbers and of quantities that change with time.

A result is exact where it is seen to be rational, and None where it is undefined.
"""

from collections.abc import Callable
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import checked, quotient
from soundplan.semantics.inexact import (
    DIGITS,
    Inexact,
    Real,
    TooClose,
    bounded,
    digits,
    is_zero,
    sign,
    simplified,
)

MOST_GROWTH = 10**12  # of an exponent of e, beyond which a `Decimal` would soon overflow
_REAL = (int, Fraction, Inexact)
_HALVINGS = 100


class Function(NamedTuple):
    """A smooth function of one number. A quantity that changes goes `through` it."""

    value: Callable[[Real], Real | None]
    slope: Callable[[Any, Any], Any]  # from the argument and the result
    has_edge: bool = False  # it is not smooth at 0, and is undefined below

    def __call__(self, argument: Any) -> Any:
        if isinstance(argument, _REAL):
            return self.value(simplified(argument))
        return argument.through(self)


def at_the_edge() -> LimitError:
    return LimitError("a power whose exponent is not whole cannot be followed from a base of 0")


def power(base: Any, exponent: Any) -> Any:
    """As in ENHSP, 0 to the power of 0 is 1."""
    exponent = simplified(exponent)
    if isinstance(exponent, int | Fraction) and exponent.denominator == 1:
        if exponent < 0 and not base:
            return None
        return _whole_power(base if exponent >= 0 else quotient(1, base), abs(int(exponent)))
    if isinstance(exponent, _REAL):
        root = partial(_real_power, exponent)
        return Function(root, lambda x, result: result * exponent / x, True)(base)
    if not base:
        raise at_the_edge()
    return None if (rate := _logarithm(base)) is None else exponential(exponent * rate)


def _whole_power(base: Any, exponent: int) -> Any:
    result: Any = 1
    for bit in f"{exponent:b}":
        result = result * result * base if bit == "1" else result * result
        result = _sized(result) if isinstance(result, Inexact) else checked(result)
    return result


def _real_power(exponent: Real, base: Real) -> Real | None:
    if (side := sign(base)) <= 0:
        return 0 if side == 0 and exponent > 0 else None
    if not isinstance(base, Inexact) and isinstance(exponent, Fraction):
        degree, share = exponent.denominator, DIGITS.divide(1, exponent.denominator)
        top, bottom = (round(DIGITS.power(n, share)) for n in base.as_integer_ratio())
        if degree <= 100 and Fraction(top, bottom) ** degree == base:
            return power(Fraction(top, bottom), exponent.numerator)  # type: ignore[no-any-return]
    return _exponential(exponent * _logarithm(base))


def _exponential(number: Real) -> Real:
    if is_zero(number):
        return 1
    if digits(number).copy_abs() > 2 * MOST_GROWTH:
        raise _out_of_range()
    return _sized(_image(DIGITS.exp, number, lambda seed: seed + 1))


def _natural_logarithm(number: Real) -> Real | None:
    if sign(number) <= 0:
        return None
    return 0 if is_zero(number - 1) else _image(DIGITS.ln, number, lambda seed: seed + 2)


def _circular(place: int, angle: Real) -> Real:
    """The sine at `place` 0, and the cosine at 1."""
    if is_zero(angle):
        return place
    if not isinstance(angle, Inexact):
        angle = Inexact.of(angle, set())
    if angle.error > Decimal("0.001"):  # its shadow could come full circle
        raise TooClose

    def residue(seed: int) -> Fraction:  # a point of the unit circle, so that the squares sum to 1
        return Fraction((2 * seed, 1 - seed**2)[place], 1 + seed**2)

    return _image(lambda value: _sine_and_cosine(value)[place], angle, residue)


def _sine_and_cosine(angle: Decimal) -> tuple[Decimal, Decimal]:
    """From those of a tiny part of the angle, doubled again and again."""
    with localcontext(Context(prec=70, Emin=DIGITS.Emin, Emax=DIGITS.Emax)):
        part = angle / 2**_HALVINGS
        sine, cosine = part - part**3 / 6, 1 - part**2 / 2 + part**4 / 24
        for _ in range(_HALVINGS):
            sine, cosine = 2 * sine * cosine, cosine * cosine - sine * sine
    return DIGITS.plus(sine), DIGITS.plus(cosine)


def _image(
    function: Callable[[Decimal], Decimal], number: Real, residue: Callable[[int], int | Fraction]
) -> Inexact:
    """The residue follows from that of `number` alone, so equal arguments give equal results."""
    given = number if isinstance(number, Inexact) else Inexact.of(number, set())
    known = Inexact.of(residue(hash((given.residue,)) ** 3), given.zeros)
    return Inexact(function(given.value), function(given.shadow), known.residue, given.zeros)


def _sized(number: Inexact) -> Real:
    if number.value.adjusted() < -2 * MOST_GROWTH:
        raise _out_of_range()
    return bounded(number, number.zeros)


def _out_of_range() -> LimitError:
    return LimitError("a power is past the number size limit")


exponential = Function(_exponential, lambda x, result: result)
_logarithm = Function(_natural_logarithm, lambda x, result: 1 / x, True)
sine: Function = Function(partial(_circular, 0), lambda x, result: cosine(x))
cosine: Function = Function(partial(_circular, 1), lambda x, result: sine(x) * -1)
