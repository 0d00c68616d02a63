"""A fluent that tends to a limit is kept as that limit and its distance from it.

The distance has digits of its own, so a cooling kettle stays above the room's 20 degrees, although
no fixed number of digits would tell the two apart.
"""

from decimal import Decimal, localcontext
from fractions import Fraction
from typing import Any

from soundplan.pddl.numbers import Number, checked
from soundplan.semantics.inexact import DIGITS, Inexact, Real, digits, is_zero
from soundplan.verifier.hybrid.polynomials import Polynomial

_REAL = (Inexact, int, Fraction)


class Near(Inexact):
    """An exact `limit` plus a far smaller `gap`. Arithmetic keeps the two apart."""

    __slots__ = ("gap", "limit")

    def __init__(self, limit: Number, gap: Inexact) -> None:
        whole = gap + limit
        super().__init__(whole.value, whole.shadow, whole.residue, gap.zeros)
        self.limit, self.gap = limit, gap

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, _REAL):
            return super().__add__(other)
        limit, gap = _split(other)
        return near(self.limit + limit, self.gap + gap)

    def __sub__(self, other: Any) -> Any:
        return self + -other if isinstance(other, _REAL) else super().__sub__(other)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, _REAL):
            return super().__mul__(other)
        limit, gap = _split(other)
        return near(self.limit * limit, self.gap * limit + gap * (self.gap + self.limit))

    def __rtruediv__(self, other: Any) -> Any:
        inverse = Fraction(1, self.limit)
        return near(inverse, self.gap * -inverse / (self.gap + self.limit)) * other

    __radd__, __rmul__ = __add__, __mul__


def near(limit: Number, gap: Real) -> Real:
    """The sum. A gap that is not small could cancel the limit, and is not kept apart."""
    is_small = (
        isinstance(gap, Inexact)
        and limit.denominator.bit_length() < 500
        and gap.value.copy_abs() < digits(limit).copy_abs().scaleb(-2, DIGITS)
    )
    if not is_small:
        return gap + limit
    own, rest = _split(gap)
    return near(limit + own, rest) if own else Near(checked(limit), gap)  # type: ignore[arg-type]


def free_part(number: Real) -> Real:
    """What is left to change: the part to which a precision must be relative."""
    return number.gap if isinstance(number, Near) else number


def anchored(value: Real, curve: Polynomial) -> Real:
    """`value`, kept as its distance from the simple fraction that `curve` seems to tend to.

    A wrong guess does no harm: the number is the same.
    """
    if not isinstance(value, Inexact) or len(curve) < 4 or is_zero(curve[2]):
        return value
    with localcontext(DIGITS):
        start, slope, bend = map(digits, curve[:3])
        if not bend or abs(gap := slope**2 / (2 * bend)) * 1000 > abs(digits(free_part(value))):
            return value
        estimate = start - gap  # which is exact for a single exponential
    if abs(scale := estimate.adjusted()) > 100:
        return value
    unit = Fraction(10) ** scale
    mantissa = Fraction(estimate) / unit
    for most in (10**2, 10**4, 10**6, 10**8, 10**10):
        guess = mantissa.limit_denominator(most)
        if abs(guess - mantissa) * guess.denominator**2 < Decimal("1e-6"):
            return near(guess * unit, value - guess * unit)
    return value


def _split(number: Real) -> tuple[Number, Real]:
    if isinstance(number, Near):
        return number.limit, number.gap
    return (0, number) if isinstance(number, Inexact) else (number, 0)
