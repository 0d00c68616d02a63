"""Error bounds, for a run to go on with once its exact fractions have grown too long.

Every operation rounds outwards, so the true value always lies within the bounds.
"""

from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import lru_cache, partialmethod
from itertools import product
from typing import Any

from soundplan.pddl import limits
from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import Number, checked
from soundplan.semantics.flaws import Rounded
from soundplan.semantics.ordered import Ordered

_DOWN, _UP = (
    Context(limits.NUMBER_DIGITS, way, MIN_EMIN, MAX_EMAX) for way in (ROUND_FLOOR, ROUND_CEILING)
)
_CEILING = Decimal(f"1e{limits.NUMBER_DIGITS}")
_SHOWN = 15
_Operation = Callable[[Context, Decimal, Decimal], Decimal]


class Interval(Ordered):
    """Some number from `low` to `high`. A comparison that they do not settle raises."""

    __slots__ = ("high", "low")

    def __init__(self, low: Decimal, high: Decimal) -> None:
        self.low, self.high = low, high

    def rounded(self) -> Number | None:
        """The digits that are certain; None if not even the first is."""
        width = _UP.subtract(self.high, self.low)
        size = max(self.low.copy_abs(), self.high.copy_abs())
        if size.is_finite() and size.adjusted() < -limits.NUMBER_DIGITS // 2:
            return Rounded(0)
        certain = size.adjusted() - width.adjusted() - 1 if width else _SHOWN
        return Rounded(Context(min(certain, _SHOWN)).plus(self.low)) if certain > 0 else None

    def _combine(self, operation: _Operation, other: Any, swapped: bool = False) -> Any:
        if not isinstance(other, Interval | int | Fraction):
            return NotImplemented
        first, second = (enclose(other), self) if swapped else (self, enclose(other))
        if first is _ANY or second is _ANY:
            return _ANY
        if operation is Context.divide and not second:
            raise ZeroDivisionError
        corners = [*product((first.low, first.high), (second.low, second.high))]
        low = min(operation(_DOWN, *corner) for corner in corners)
        high = max(operation(_UP, *corner) for corner in corners)
        if low >= _CEILING or high.copy_negate() >= _CEILING:
            checked(int(_CEILING))
        # Bounds that have come apart matter only if the number is compared.
        return _ANY if max(high, low.copy_negate()) >= _CEILING else Interval(low, high)

    def _compare(self, other: Any, holds: Any) -> Any:
        if not isinstance(other, Interval | int | Fraction):
            return NotImplemented
        if other is self and self is not _ANY:  # a copy, made by `assign`
            return holds(0, 0)
        that = enclose(other)
        least, most = int(self.low.compare(that.high)), int(self.high.compare(that.low))
        outcomes = {holds(sign, 0) for sign in range(least, most + 1)}
        if len(outcomes) > 1:
            raise LimitError(
                "a comparison is too close to call: its exact numbers grew too long, and their "
                "error bounds overlap"
            )
        return outcomes.pop()

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __neg__(self) -> Any:
        return self * -1

    __add__ = __radd__ = partialmethod(_combine, Context.add)
    __mul__ = __rmul__ = partialmethod(_combine, Context.multiply)
    __sub__ = partialmethod(_combine, Context.subtract)
    __rsub__ = partialmethod(_combine, Context.subtract, swapped=True)
    __truediv__ = partialmethod(_combine, Context.divide)
    __rtruediv__ = partialmethod(_combine, Context.divide, swapped=True)


_ANY = Interval(Decimal("-Infinity"), Decimal("Infinity"))


def enclose(number: Number | Interval) -> Interval:
    return number if isinstance(number, Interval) else _around(*number.as_integer_ratio())


@lru_cache(maxsize=256)
def _around(top: int, bottom: int) -> Interval:
    exact = Decimal(top), Decimal(bottom)
    return Interval(_DOWN.divide(*exact), _UP.divide(*exact))
