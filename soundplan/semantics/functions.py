"""Powers, sines and cosines, of numbers and of quantities that change with time.

A result is exact where it is seen to be rational, and None where it is undefined. For any other,
`inexact` gives the kind of number that the run goes on with: an `Interval` or an `Inexact`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any

from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import Number, checked, quotient
from soundplan.semantics.inexact import (
    DIGITS,
    Inexact,
    TooClose,
    bounded,
    digits,
    is_zero,
    simplified,
)
from soundplan.semantics.intervals import Interval, enclose

MOST_GROWTH = 10**12  # of an exponent of e, beyond which a `Decimal` would soon overflow
_EXACT, _NUMBERS = (int, Fraction), (int, Fraction, Inexact, Interval)
_HALVINGS, _WIDEST_ANGLE = 100, 10**17
_FINE = Context(prec=70, Emin=DIGITS.Emin, Emax=DIGITS.Emax)

StandIn = Callable[[Number], Any]


@dataclass(frozen=True, eq=False)
class Function:
    """A smooth function of one number. A quantity that changes goes `through` it."""

    value: Callable[[Any, StandIn], Any]
    slope: Callable[[Any, Any], Any]  # from the argument and the result, as they change
    has_edge: bool = False  # it is not smooth at 0, and is undefined below
    exponent: Number = 0  # if it is a power

    def __call__(self, argument: Any, inexact: StandIn = enclose) -> Any:
        if inexact is enclose and isinstance(argument, _EXACT):
            return _enclosed(self, argument)
        if isinstance(argument, _NUMBERS):
            return simplified(self.value(simplified(argument), inexact))  # type: ignore[arg-type]
        return argument.through(self)


@lru_cache(maxsize=256)
def _enclosed(function: Function, number: Number) -> Any:
    """The same interval again, since only a copy of one is known to equal it."""
    return function.value(number, enclose)


def absolute(number: Any) -> Any:
    if isinstance(number, Inexact | Interval):
        return -number if number < 0 else number
    return abs(number)


def power(base: Any, exponent: Any, inexact: StandIn) -> Any:
    """As in ENHSP, 0 to the power of 0 is 1."""
    exponent = simplified(exponent)
    if isinstance(exponent, _EXACT):
        if exponent.denominator > 1:
            return _fractional_power(exponent)(base, inexact)
        if exponent < 0 and not base:
            return None
        base = base if exponent >= 0 else quotient(1, base)
        return _whole_power(base, abs(exponent.numerator), inexact)
    if is_zero(base) and isinstance(exponent, _NUMBERS):
        return 0 if exponent > 0 else None
    if (rate := _logarithm(base, inexact)) is None:  # a whole exponent would still give a value
        raise LimitError("a power with an inexact or changing exponent needs a base above 0")
    return exponential(exponent * rate, inexact)


def at_the_edge() -> LimitError:
    return LimitError("a power whose exponent is not whole cannot be followed from a base of 0")


def _whole_power(base: Any, exponent: int, inexact: StandIn) -> Any:
    result: Any = 1
    for bit in f"{exponent:b}":
        result = result * result * base if bit == "1" else result * result
        result = _sized(checked(result, inexact))
    return result


@lru_cache(maxsize=256)
def _fractional_power(exponent: Fraction) -> Function:
    def value(base: Any, inexact: StandIn) -> Any:
        if base <= 0:
            return 0 if base == 0 and exponent > 0 else None
        if isinstance(base, _EXACT) and (degree := exponent.denominator) <= 100:
            share = _FINE.divide(1, degree)
            root = Fraction(*[round(_FINE.power(n, share)) for n in base.as_integer_ratio()])
            if root**degree == base:
                return power(root, exponent.numerator, inexact)
        return exponential(_logarithm(base, inexact) * exponent, inexact)

    return Function(value, lambda x, result: result * exponent / x, True, exponent)


def _exponential(number: Any, inexact: StandIn) -> Any:
    if is_zero(number):
        return 1
    if not -2 * MOST_GROWTH < number < 2 * MOST_GROWTH:
        raise _out_of_range()
    result = _rising(DIGITS.exp, _stand_in(number, inexact), 1)
    return _sized(result * 1)  # an interval checks its size in every product


def _natural_logarithm(number: Any, inexact: StandIn) -> Any:
    if number <= 0:
        return None
    return 0 if is_zero(number - 1) else _rising(DIGITS.ln, _stand_in(number, inexact), 2)


def _rising(function: Callable[[Decimal], Decimal], number: Inexact | Interval, mark: int) -> Any:
    if isinstance(number, Inexact):
        return _image(function, number, lambda seed: seed + mark)
    low, high = function(number.low), function(number.high)
    return Interval(DIGITS.next_minus(low), DIGITS.next_plus(high))


def _circular(place: int, number: Any, inexact: StandIn) -> Any:
    """The sine at `place` 0, and the cosine at 1."""
    if is_zero(number):
        return place
    angle = _stand_in(number, inexact)
    if isinstance(angle, Interval):
        if (size := max(angle.low.copy_abs(), angle.high.copy_abs())) > _WIDEST_ANGLE:
            return Interval(Decimal(-1), Decimal(1))
        middle = _sine_and_cosine(angle.low)[place]
        error = DIGITS.multiply(1 if place else min(size, Decimal(1)), Decimal("1e-32"))
        # Neither changes faster than the angle does.
        bounds = angle - angle + Interval(error.copy_negate(), error) + Interval(middle, middle)
        return Interval(max(bounds.low, Decimal(-1)), min(bounds.high, Decimal(1)))
    if angle.error > Decimal("0.001"):  # its shadow could come full circle
        raise TooClose

    def residue(seed: int) -> Number:  # a point of the unit circle, so that the squares sum to 1
        return Fraction((2 * seed, 1 - seed**2)[place], 1 + seed**2)

    return _image(lambda value: _sine_and_cosine(value)[place], angle, residue)


def _sine_and_cosine(angle: Decimal) -> tuple[Decimal, Decimal]:
    """From those of a tiny part of the angle, doubled again and again."""
    with localcontext(_FINE):
        part = angle / 2**_HALVINGS
        sine, cosine = part - part**3 / 6, 1 - part**2 / 2 + part**4 / 24
        for _ in range(_HALVINGS):
            sine, cosine = 2 * sine * cosine, cosine * cosine - sine * sine
    return DIGITS.plus(sine), DIGITS.plus(cosine)


def _image(
    function: Callable[[Decimal], Decimal], number: Inexact, residue: Callable[[int], Number]
) -> Inexact:
    """The residue follows from that of `number` alone, so equal arguments give equal results."""
    known = Inexact.of(residue(hash((number.residue,)) ** 3), number.zeros)
    return Inexact(function(number.value), function(number.shadow), known.residue, number.zeros)


def _stand_in(number: Any, inexact: StandIn) -> Any:
    return inexact(number) if isinstance(number, _EXACT) else number


def _sized(number: Any) -> Any:
    if not isinstance(number, Inexact):
        return number
    if digits(number).adjusted() < -MOST_GROWTH:
        raise _out_of_range()
    return bounded(number, number.zeros)


def _out_of_range() -> LimitError:
    return LimitError("a power is past the number size limit")


exponential = Function(_exponential, lambda x, result: result)
_logarithm = Function(_natural_logarithm, lambda x, result: 1 / x, has_edge=True)
sine: Function = Function(partial(_circular, 0), lambda x, result: cosine(x))
cosine: Function = Function(partial(_circular, 1), lambda x, result: sine(x) * -1)
