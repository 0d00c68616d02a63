"""The first time at which one of some polynomials is 0, whether it crosses or only touches.

Between two turning points a polynomial is monotone, so the signs at the turning points show every
root. Time is never sampled.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal, localcontext
from fractions import Fraction
from itertools import accumulate, pairwise
from math import isqrt

from soundplan.pddl.numbers import Number, checked, quotient
from soundplan.semantics.inexact import (
    DIGITS,
    Inexact,
    Real,
    TooClose,
    Zeros,
    digits,
    is_zero,
    sign,
)
from soundplan.verifier.hybrid.curves import Curve
from soundplan.verifier.hybrid.polynomials import (
    Polynomial,
    at,
    common_factor,
    deflated,
    derivative,
    divided,
)

_Digits = Sequence[Decimal]  # a polynomial whose errors are not followed


def first_root(curves: Sequence[Curve], horizon: Real, now: Real, zeros: Zeros) -> Real:
    """The first root after 0, or else `horizon`. The curves that have it are known to be 0 there.

    A root is given exactly if it, or the time `now` plus it, is found to be rational.
    """
    first, doubtful = None, []
    for curve in curves:
        try:
            root = _root(deflated(curve.top), horizon, now, zeros)
        except TooClose:  # which does not matter if another root comes sooner
            doubtful.append(curve)
            continue
        if root is not None:
            first, horizon = curve, root
            _vanish(curve, root)
    for curve in doubtful:
        if first is not None and _shares(deflated(curve.top), deflated(first.top), horizon):
            _vanish(curve, horizon)
        if (root := _root(deflated(curve.top), horizon, now, zeros)) is not None:
            first, horizon = curve, root
            _vanish(curve, root)
    return horizon


def _vanish(curve: Curve, root: Real) -> None:
    for number in [at(deflated(curve.top), root), at(curve.top, root), curve.at(root)]:
        if isinstance(number, Inexact):
            number.vanish()


def _root(polynomial: Polynomial, horizon: Real, now: Real, zeros: Zeros) -> Real | None:
    if len(polynomial) < 2:
        return None
    simple = polynomial
    if len(polynomial) > 3:
        if _is_clear(polynomial, horizon):
            return None
        if _is_exact(polynomial):  # without repeated factors, it crosses 0 wherever it touches it
            simple = divided(polynomial, common_factor(polynomial, derivative(polynomial)))[0]
    start = sign(simple[0])
    for low, high in pairwise([0, *_turning_points(simple, horizon, zeros), horizon]):
        side = sign(at(simple, high))
        if side != start:
            return _crossing(simple, low, high, now, zeros) if side else high
    return None


def _is_exact(polynomial: Polynomial) -> bool:
    return not any(isinstance(coefficient, Inexact) for coefficient in polynomial)


def _shares(polynomial: Polynomial, other: Polynomial, root: Real) -> bool:
    """Whether a root of `other` is certainly one of `polynomial`."""
    try:
        return sign(at(divided(other, common_factor(other, polynomial))[0], root)) != 0
    except TooClose:
        return False


def _is_clear(polynomial: Polynomial, horizon: Real) -> bool:
    """A quick test that there is no root: whether running sums of the terms keep one sign.

    With the horizon for the unit of time, they are the coefficients of the polynomial over 1 - t,
    and their own running sums those over (1 - t) squared.
    """
    side = sign(polynomial[0])
    with localcontext(DIGITS):
        length = digits(horizon) * Decimal("1.000001")
        sums = [_least(c, side) * length**power for power, c in enumerate(polynomial)]
        for _ in range(10):
            sums = [*accumulate(sums)]
            if sums[-1] <= 0 or min(sums) > 0:
                break
        return min(sums) > 0


def _least(number: Real, side: int) -> Decimal:
    value = digits(number) * side
    return value - abs(value).scaleb(-20) - (number.error if isinstance(number, Inexact) else 0)


def _turning_points(polynomial: Polynomial, horizon: Real, zeros: Zeros) -> list[Real]:
    if len(polynomial) == 2:
        return []
    if len(polynomial) == 3:
        turn = quotient(polynomial[1], -2 * polynomial[2])
        try:
            return [turn] if 0 < turn < horizon else []
        except TooClose:  # so near an end that the end speaks for it
            return []
    slope = derivative(polynomial)
    with localcontext(DIGITS):
        turns = [*_crossings([*map(digits, deflated(slope))], digits(horizon))]
    return [Inexact.root(turn, turn, slope, zeros) for turn in turns]


def _crossing(polynomial: Polynomial, low: Real, high: Real, now: Real, zeros: Zeros) -> Real:
    """The one root between `low` and `high`."""
    if len(polynomial) == 2:
        root: Real = quotient(-polynomial[0], polynomial[1])
        return root
    with localcontext(DIGITS):
        coefficients = [*map(digits, polynomial)]
        value = _newton(coefficients, digits(low), digits(high))
        slope = _at(_slope(coefficients), value)
        for guess in _rational_guesses(polynomial, value, now):
            if abs(digits(guess) - value) < value.scaleb(-20) and is_zero(at(polynomial, guess)):
                return guess
        if not slope:
            raise TooClose
        # One more step of Newton's shows the error: with the shadows, or else magnified.
        rest = at(polynomial, Fraction(value))
        shadow = value - (rest.shadow if isinstance(rest, Inexact) else 1000 * digits(rest)) / slope
    return Inexact.root(value, shadow, polynomial, zeros)


def _rational_guesses(polynomial: Polynomial, value: Decimal, now: Real) -> Iterator[Real]:
    if len(polynomial) == 3 and _is_exact(polynomial):
        c, b, a = polynomial
        top, bottom = (b * b - 4 * a * c).as_integer_ratio()
        spread = Fraction(isqrt(top), isqrt(bottom))
        yield from (quotient(side - b, 2 * a) for side in (spread, -spread))
    elif abs(value.adjusted()) < 20:
        yield _nearest(value)
        if isinstance(now, Inexact):
            yield _nearest(value + now.value) - now


def _nearest(value: Decimal) -> Number:
    return checked(Fraction(value).limit_denominator(10**12))


def _crossings(polynomial: _Digits, horizon: Decimal) -> Iterator[Decimal]:
    """Where it changes sign between 0 and `horizon`, in order."""
    if len(polynomial) < 2 or _at([*map(abs, polynomial)], horizon) < 2 * abs(polynomial[0]):
        return
    for low, high in pairwise([Decimal(0), *_crossings(_slope(polynomial), horizon), horizon]):
        if _at(polynomial, low) * _at(polynomial, high) < 0:
            yield _newton(polynomial, low, high)


def _newton(polynomial: _Digits, low: Decimal, high: Decimal) -> Decimal:
    """Newton's method, with bisection wherever that would leave the bracket or be slow."""
    slope, falls = _slope(polynomial), _at(polynomial, low) > 0
    point, stride = (low + high) / 2, high - low
    while (height := _at(polynomial, point)) and stride > point.scaleb(-31):
        low, high = (point, high) if (height > 0) == falls else (low, point)
        gradient = _at(slope, point)
        new = point - height / gradient if gradient else low
        if not low <= new <= high or abs(new - point) > stride / 2 or not gradient:
            new = (low + high) / 2
        point, stride = new, abs(new - point)
    return point


def _at(polynomial: _Digits, time: Decimal) -> Decimal:
    total = Decimal(0)
    for coefficient in reversed(polynomial):
        total = total * time + coefficient
    return total


def _slope(polynomial: _Digits) -> _Digits:
    return [power * coefficient for power, coefficient in enumerate(polynomial[1:], 1)]
