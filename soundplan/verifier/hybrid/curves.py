"""A fluent's course from now on, which compiled conditions can read in place of its value.

A comparison of curves gives its truth just after now, and notes the difference of its sides. The
condition keeps its truth until one of the noted differences reaches 0. So conditions have one
meaning, whether time passes or not.
"""

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from soundplan.pddl import limits
from soundplan.pddl.errors import LimitError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import quotient
from soundplan.semantics.functions import Function, at_the_edge
from soundplan.semantics.inexact import Inexact, Real, Zeros, sign
from soundplan.semantics.ordered import Ordered
from soundplan.verifier.hybrid.motion import Motion
from soundplan.verifier.hybrid.polynomials import (
    Polynomial,
    at,
    deflated,
    derivative,
    minus,
    plus,
    times,
    trimmed,
)

_ONE: Polynomial = (1,)
_TIME, _AREA = ("time",), ("area",)


@dataclass
class Notes:
    """What the curves of one instant share."""

    stride: Real  # up to which the series of their functions hold
    zeros: Zeros
    curves: list["Curve"] = field(default_factory=list)  # whose signs something rests on


class Curve(Ordered):
    """A quotient of polynomials in the time from now.

    It is a fluent or a constant, or else the result of the operation and operands in `origin`.
    """

    __slots__ = ("bottom", "ends", "fluent", "notes", "origin", "top")

    def __init__(
        self, top: Polynomial, notes: Notes, fluent: Fact | None = None, ends: bool = True
    ) -> None:
        self.top, self.bottom, self.notes, self.fluent = top, _ONE, notes, fluent
        self.ends = ends  # no series in it is cut off, so it holds beyond the stride
        self.origin: tuple[Any, ...] = ()

    def at(self, time: Real) -> Real | None:
        """As a condition would compute it from the values of the fluents then."""
        try:
            return self.redo(lambda fluent: at(fluent.top, time))  # type: ignore[no-any-return]
        except ZeroDivisionError:
            return None

    def redo(self, fluent: Callable[["Curve"], Any]) -> Any:
        """The same expression, with other values for its fluents."""
        if not self.origin:
            return fluent(self) if self.fluent else at(self.top, 0)
        operation, *operands = self.origin
        values = [operand.redo(fluent) for operand in operands]
        return None if any(value is None for value in values) else operation(*values)

    @property
    def starts_at_zero(self) -> bool:
        return len(deflated(self.top)) < len(self.top)

    def through(self, function: Function) -> Any:
        """The series of a function of it is the rate of the area under that."""
        if function.has_edge and (side := self._sign()) <= 0:
            return None if side else function(0)
        # A distance may start at 0: the root of t² g(t) is t times that of g(t).
        rest = deflated(self.top) if function.has_edge else self.top
        delay = (len(self.top) - len(rest)) * function.exponent
        if not sign(self.bottom[0]) or (len(rest) < len(self.top) and (delay <= 0 or delay % 1)):
            raise at_the_edge()
        if delay > limits.DEGREE:
            raise _past_the_limit()
        inexact = partial(Inexact.of, zeros=self.notes.zeros)

        def rates(values: Mapping[Fact, Any]) -> dict[Fact, Any]:
            top, bottom = (at(side, values[_TIME]) for side in (rest, self.bottom))
            return {_TIME: 1, _AREA: function(quotient(top, bottom), inexact)}

        motion = Motion({_TIME: 0, _AREA: 0}, rates, self.notes.zeros)
        self.notes.stride = motion.stride(self.notes.stride)
        again = partial(function, inexact=inexact)
        top = (0,) * int(delay) + derivative(motion.curves[_AREA])
        image = self._result(top, _ONE, again, self)
        image.ends = False
        return image

    def _sign(self) -> int:
        if len(self.top) > 1:
            self.notes.curves.append(self)
        return sign(deflated(self.top)[0]) * sign(deflated(self.bottom)[0]) if self.top else 0

    def _lift(self, other: Any) -> "Curve":
        return other if isinstance(other, Curve) else Curve(trimmed([other]), self.notes)

    def _result(self, top: Polynomial, bottom: Polynomial, *origin: Any) -> "Curve":
        result = Curve(top, self.notes, ends=all(operand.ends for operand in origin[1:]))
        result.bottom, result.origin = bottom, origin
        return result

    def _combine(self, other: Any, combine: Any, operation: Any) -> "Curve":
        that = self._lift(other)
        top = combine(_product(self.top, that.bottom), _product(that.top, self.bottom))
        return self._result(top, _product(self.bottom, that.bottom), operation, self, that)

    def __add__(self, other: Any) -> "Curve":
        return self._combine(other, plus, operator.add)

    def __sub__(self, other: Any) -> "Curve":
        return self._combine(other, minus, operator.sub)

    def __rsub__(self, other: Any) -> "Curve":
        return self._lift(other) - self

    def __mul__(self, other: Any) -> "Curve":
        that = self._lift(other)
        top, bottom = _product(self.top, that.top), _product(self.bottom, that.bottom)
        return self._result(top, bottom, operator.mul, self, that)

    def __truediv__(self, other: Any) -> "Curve":
        that = self._lift(other)
        top, bottom = _product(self.top, that.bottom), _product(self.bottom, that.top)
        return self._result(top, bottom, quotient, self, that)

    def __rtruediv__(self, other: Any) -> "Curve":
        return self._lift(other) / self

    __radd__, __rmul__ = __add__, __mul__

    def __abs__(self) -> "Curve":
        return self * -1 if self._sign() < 0 else self

    def __bool__(self) -> bool:
        """A division asks this of its divisor, whose roots are thereby noted too."""
        return self._sign() != 0

    def _compare(self, other: Any, holds: Any) -> Any:
        return holds((self - other)._sign(), 0)


def _product(first: Polynomial, second: Polynomial) -> Polynomial:
    if first is _ONE or second is _ONE:
        return second if first is _ONE else first
    if min(len(first), len(second)) > 1 and len(first) + len(second) - 2 > limits.DEGREE:
        raise _past_the_limit()
    return times(first, second)


def _past_the_limit() -> LimitError:
    return LimitError(f"past the degree limit of {limits.DEGREE} for a condition in time")
