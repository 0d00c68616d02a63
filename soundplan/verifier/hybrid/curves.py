"""A fluent's course from now on, which compiled conditions can read in place of its value.

A comparison of curves gives its truth just after now, and notes the difference of its sides. The
condition keeps its truth until one of the noted differences reaches 0. So conditions have one
meaning, whether time passes or not.
"""

from typing import Any

from soundplan.pddl import limits
from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import quotient
from soundplan.semantics.inexact import Real, sign
from soundplan.semantics.ordered import Ordered
from soundplan.verifier.hybrid.polynomials import (
    Polynomial,
    at,
    deflated,
    minus,
    plus,
    times,
    trimmed,
)

_ONE: Polynomial = (1,)


class Curve(Ordered):
    """A quotient of polynomials in the time from now."""

    __slots__ = ("bottom", "noted", "top")

    def __init__(self, top: Polynomial, noted: list["Curve"], bottom: Polynomial = _ONE) -> None:
        self.top, self.bottom, self.noted = top, bottom, noted

    def at(self, time: Real) -> Real | None:
        below = at(self.bottom, time)
        return quotient(at(self.top, time), below) if below else None

    @property
    def starts_at_zero(self) -> bool:
        return len(deflated(self.top)) < len(self.top)

    def _sign(self) -> int:
        if len(self.top) > 1:
            self.noted.append(self)
        return sign(deflated(self.top)[0]) * sign(deflated(self.bottom)[0]) if self.top else 0

    def _lift(self, other: Any) -> "Curve":
        return other if isinstance(other, Curve) else Curve(trimmed([other]), self.noted)

    def _combine(self, other: Any, combine: Any) -> "Curve":
        that = self._lift(other)
        top = combine(_product(self.top, that.bottom), _product(that.top, self.bottom))
        return Curve(top, self.noted, _product(self.bottom, that.bottom))

    def __add__(self, other: Any) -> "Curve":
        return self._combine(other, plus)

    def __sub__(self, other: Any) -> "Curve":
        return self._combine(other, minus)

    def __rsub__(self, other: Any) -> "Curve":
        return self._lift(other) - self

    def __mul__(self, other: Any) -> "Curve":
        that = self._lift(other)
        return Curve(_product(self.top, that.top), self.noted, _product(self.bottom, that.bottom))

    def __truediv__(self, other: Any) -> "Curve":
        that = self._lift(other)
        return Curve(_product(self.top, that.bottom), self.noted, _product(self.bottom, that.top))

    def __rtruediv__(self, other: Any) -> "Curve":
        return self._lift(other) / self

    __radd__, __rmul__ = __add__, __mul__

    def __bool__(self) -> bool:
        """A division asks this of its divisor, whose roots are thereby noted too."""
        return self._sign() != 0

    def _compare(self, other: Any, holds: Any) -> Any:
        return holds((self - other)._sign(), 0)


def _product(first: Polynomial, second: Polynomial) -> Polynomial:
    if first is _ONE or second is _ONE:
        return second if first is _ONE else first
    if len(first) + len(second) - 2 > limits.DEGREE:
        raise LimitError(f"past the degree limit of {limits.DEGREE} for a condition in time")
    return times(first, second)
