"""Numbers that are not rational, such as the time at which a falling ball lands.

One is carried to 34 digits, with two companions that go through the same arithmetic:

- The *shadow* is disturbed in its 20th digit by every operation. Its distance from the value shows
  how much the computation magnifies errors, and is far more than the value's own error.
- The *residue* is the number modulo a large prime, with an arbitrary one for each irrational root.
  It stays exact, so it recognises what cancels: t + (10 - t) is 10, whatever the digits say.

A comparison that neither companion settles is too close to call.
"""

from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any, Self

from soundplan.pddl import limits
from soundplan.pddl.errors import LimitError
from soundplan.pddl.numbers import Number, checked
from soundplan.semantics.flaws import Rounded
from soundplan.semantics.intervals import Interval
from soundplan.semantics.ordered import Ordered

DIGITS = Context(prec=34, Emin=MIN_EMIN, Emax=MAX_EMAX)
_SHOWN, _SHORT = 15, Context(prec=24)
_PRIME = 2**89 - 1
_NUDGES = [DIGITS.fma(Decimal((-1) ** n * (250 + n)), Decimal("1e-23"), 1) for n in range(509)]
_add, _subtract, _multiply, _divide = DIGITS.add, DIGITS.subtract, DIGITS.multiply, DIGITS.divide

Zeros = set[int]
"""The residues of what one run knows to be 0: each polynomial at the root that was found for it."""


class TooClose(LimitError):
    def __init__(self) -> None:
        super().__init__(
            "a comparison is too close to call: its sides agree to the last certain digit"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return TooClose, ()


class Inexact(Ordered):
    __slots__ = ("residue", "shadow", "value", "zeros")

    def __init__(self, value: Decimal, shadow: Decimal, residue: int, zeros: Zeros) -> None:
        self.value, self.residue, self.zeros = value, residue % _PRIME, zeros
        self.shadow = _multiply(shadow, _NUDGES[self.residue % len(_NUDGES)])

    @classmethod
    def of(cls, number: "Real", zeros: Zeros) -> Self:
        return cls(*_parts(number), zeros)

    @classmethod
    def root(cls, value: Decimal, shadow: Decimal, of: "tuple[Real, ...]", zeros: Zeros) -> Self:
        """A root of the polynomial `of`. The same root gets the same residue again."""
        seed = hash((value, *[_parts(coefficient)[2] for coefficient in of]))
        return cls(value, shadow, seed**3, zeros)

    @property
    def error(self) -> Decimal:
        """A generous bound on the error of `value`."""
        return _multiply(_subtract(self.value, self.shadow).copy_abs(), 4)

    @property
    def is_vague(self) -> bool:
        return self.value.copy_abs() <= self.error

    def vanish(self) -> None:
        """Record that the number is 0, for a reason that arithmetic cannot see."""
        self.zeros.update((self.residue, _PRIME - self.residue))

    def rounded(self) -> Number:
        if not isinstance(exact := simplified(self), Inexact):
            return exact
        if self.is_vague or self.value.adjusted() < -limits.NUMBER_DIGITS:
            return Rounded(0)
        certain = self.value.adjusted() - self.error.adjusted() if self.error else _SHOWN
        return Rounded(Context(prec=max(1, min(certain, _SHOWN))).plus(self.value))

    def _sum(self, other: Any, sign: int) -> Any:
        if not isinstance(other, _REAL):
            return NotImplemented
        value, shadow, residue = _parts(other)
        combine = _add if sign > 0 else _subtract
        value, shadow = combine(self.value, value), combine(self.shadow, shadow)
        total = Inexact(value, shadow, self.residue + sign * residue, self.zeros)
        is_zero = not total.residue or total.residue in self.zeros
        return 0 if is_zero and value.copy_abs() <= _ulps(self.value, total) else total

    def __add__(self, other: Any) -> Any:
        return self._sum(other, 1)

    def __sub__(self, other: Any) -> Any:
        return self._sum(other, -1)

    def __rsub__(self, other: Any) -> Any:
        return -self._sum(other, -1)

    def __neg__(self) -> Any:
        return self * -1

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, _REAL):
            return NotImplemented
        if is_zero(other):
            return 0
        value, shadow, residue = _parts(other)
        value, shadow = _multiply(self.value, value), _multiply(self.shadow, shadow)
        return Inexact(value, shadow, self.residue * residue, self.zeros)

    def __truediv__(self, other: Any) -> Any:
        if not isinstance(other, _REAL):
            return NotImplemented
        if isinstance(other, Inexact | Interval):
            return self * (1 / other)
        return self * _reciprocal(other)

    def __rtruediv__(self, other: Any) -> Any:
        if not sign(self):
            raise ZeroDivisionError
        value, shadow = _divide(1, self.value), _divide(1, self.shadow)
        return Inexact(value, shadow, pow(self.residue, -1, _PRIME), self.zeros) * other

    __radd__, __rmul__ = __add__, __mul__

    def __bool__(self) -> bool:
        return sign(self) != 0

    def _compare(self, other: Any, holds: Any) -> Any:
        return holds(sign(self - other), 0) if isinstance(other, _REAL) else NotImplemented

    def __repr__(self) -> str:
        return f"<about {self.value}>"


Real = Number | Inexact
_REAL = (Inexact, int, Fraction, Interval)


def sign(number: Real) -> int:
    if not isinstance(number, Inexact):
        top = number.numerator
        return (top > 0) - (top < 0)
    if not number.is_vague:
        return 1 if number.value > 0 else -1
    if not number.residue or number.residue in number.zeros:
        return 0
    raise TooClose


def is_zero(number: Real | Interval) -> bool:
    """Whether it is the exact 0. Unlike `sign`, this is never in doubt."""
    return isinstance(number, int | Fraction) and not number


def digits(number: Real) -> Decimal:
    return _parts(number)[0]


def simplified(number: Real) -> Real:
    """The short decimal that `number` is known to equal, if there is one."""
    if not isinstance(number, Inexact):
        return number
    if number.is_vague:
        return 0 if number.residue in number.zeros else number
    if abs(number.value.adjusted()) < 50:
        short = _SHORT.normalize(number.value)
        if len(short.as_tuple().digits) < 20 and is_zero(number - (exact := Fraction(short))):
            return checked(exact)
    return number


def bounded(number: Real, zeros: Zeros) -> Real:
    """`number`, made inexact if it is a long fraction. Each bounce of a ball lengthens one."""
    if not isinstance(number, Inexact):
        if number.denominator.bit_length() < 500:
            return checked(number)
        number = Inexact.of(number, zeros)
    if number.value.adjusted() >= limits.NUMBER_DIGITS and number.value:
        checked(10**limits.NUMBER_DIGITS)
    return number


def _ulps(operand: Decimal, total: Inexact) -> Decimal:
    """The most that rounding can have left of a sum that should be 0."""
    return max(total.error, operand.copy_abs().scaleb(-20, DIGITS))


def _parts(number: Real | Interval) -> tuple[Decimal, Decimal, int]:
    if isinstance(number, Inexact):
        return number.value, number.shadow, number.residue
    if isinstance(number, Interval):
        if not number.high.is_finite():
            raise TooClose
        return DIGITS.plus(number.low), DIGITS.plus(number.high), hash(number.low) ** 3
    return _exact_parts(*number.as_integer_ratio())


@lru_cache(maxsize=1024)
def _exact_parts(top: int, bottom: int) -> tuple[Decimal, Decimal, int]:
    value = _divide(top, bottom)
    return value, value, top * (pow(bottom, -1, _PRIME) if bottom % _PRIME else 1) % _PRIME


@lru_cache(maxsize=1024)
def _reciprocal(number: Number) -> Fraction:
    return Fraction(1, number)
