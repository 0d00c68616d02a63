"""The solution of the equations of change, as a Taylor series in the time from now.

Where no fluent feeds back on its own rate the series ends, and is the exact solution. Any other is
cut off, and holds for a stride in which the rest is below the working precision. Unlike a
Runge-Kutta step, that gives a polynomial in which no crossing can hide.
"""

from collections.abc import Callable, Mapping
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from math import inf
from typing import Any, NamedTuple

from soundplan.pddl.errors import LimitError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import Number, checked, quotient
from soundplan.semantics.inexact import DIGITS, Inexact, Real, Zeros, digits, is_zero
from soundplan.verifier.hybrid.polynomials import Polynomial, at, derivative, trimmed

_ORDER = 28
_PRECISION = 26  # digits, to which a series that is cut off must be right
_ROUGH = Context(prec=2)

Rates = Callable[[Mapping[Fact, Any]], dict[Fact, Any]]
"""From values for the fluents that may move, to the rate of each."""


class Motion(NamedTuple):
    curves: dict[Fact, Polynomial]  # of the fluents that move
    stride: Real  # for how long they hold


class Series:
    """A quantity in a rate. Compiled expressions build these as they would compute numbers."""

    __slots__ = ("degree", "operands", "symbol", "tape", "terms")

    def __init__(self, tape: list["Series"], symbol: str, *operands: "Series") -> None:
        self.tape, self.symbol, self.operands = tape, symbol, operands
        self.terms: list[Real] = []
        self.degree: float = inf
        if symbol:
            tape.append(self)
            self.extend(0)

    def term(self, power: int) -> Real:
        return self.terms[power] if power <= self.degree else 0

    def bound(self) -> None:
        """Work out the degree from those of the operands."""
        first, second = (operand.degree for operand in self.operands)
        if self.symbol == "/":
            self.degree = inf if second else first
        else:
            self.degree = first + second if self.symbol == "*" else max(first, second)

    def extend(self, power: int) -> None:
        first, second = self.operands
        if self.symbol in "+-":
            a, b = first.term(power), second.term(power)
            self.terms.append(a if is_zero(b) else a + b if self.symbol == "+" else a - b)
        elif self.symbol == "*":
            self.terms.append(_convolution(first, second, power, 0))
        else:
            rest = first.term(power) - _convolution(self, second, power, 1)
            self.terms.append(quotient(rest, second.terms[0]))

    def _with(self, symbol: str, other: Any, swap: bool = False) -> "Series":
        if not isinstance(other, Series):
            value, other = other, Series(self.tape, "")
            other.terms, other.degree = [value], 0
        return Series(self.tape, symbol, *((other, self) if swap else (self, other)))

    def __add__(self, other: Any) -> "Series":
        return self._with("+", other)

    def __sub__(self, other: Any) -> "Series":
        return self._with("-", other)

    def __rsub__(self, other: Any) -> "Series":
        return self._with("-", other, swap=True)

    def __mul__(self, other: Any) -> "Series | int":
        return 0 if not isinstance(other, Series) and is_zero(other) else self._with("*", other)

    def __truediv__(self, other: Any) -> "Series":
        return self._with("/", other)

    def __rtruediv__(self, other: Any) -> "Series":
        return self._with("/", other, swap=True)

    __radd__, __rmul__ = __add__, __mul__

    def __bool__(self) -> bool:
        return bool(self.terms[0])


def solve(values: Mapping[Fact, Real], rates: Rates, horizon: Real, zeros: Zeros) -> Motion:
    """How the fluents go on from `values`, for `horizon` at the most."""
    tape: list[Series] = []
    fluents = {fluent: Series(tape, "") for fluent in values}
    for fluent, series in fluents.items():
        series.terms.append(values[fluent])
    found = rates(fluents)
    equations = [(series, _as_series(found.get(f, 0))) for f, series in fluents.items()]
    _bound_degrees(equations, tape)
    order = min(_ORDER, max((series.degree for series in fluents.values()), default=0))
    for power in range(1, int(order) + 1):
        for series, rate in equations:
            if power <= series.degree:
                term = rate.term(power - 1)
                if series.degree == inf and not isinstance(term, Inexact) and term:
                    term = Inexact.of(term, zeros)
                series.terms.append(quotient(term, power) if power > 1 else term)
        for node in tape if power < order else ():
            if power <= node.degree:
                node.extend(power)
    curves = {fluent: trimmed(series.terms) for fluent, series in fluents.items()}
    moving = {fluent: curve for fluent, curve in curves.items() if len(curve) > 1}
    if not (cut := [fluent for fluent, series in fluents.items() if series.degree == inf]):
        return Motion(moving, horizon)
    with localcontext(DIGITS):
        stride: Real = min([_reach(curves[fluent]) for fluent in cut])  # type: ignore[assignment]
        stride = horizon if stride >= digits(horizon) * Decimal("0.99") else _rough(stride)
        for _ in range(50):
            if _satisfies(curves, cut, rates, stride):
                return Motion(moving, stride)
            stride = _rough(digits(stride) / 2)
    raise LimitError("the change cannot be integrated to the precision that a verdict needs")


def _as_series(rate: Any) -> Series:
    if isinstance(rate, Series):
        return rate
    constant = Series([], "")
    constant.terms, constant.degree = [rate], -1 if is_zero(rate) else 0
    return constant


def _bound_degrees(equations: list[tuple[Series, Series]], tape: list[Series]) -> None:
    """Each round settles the fluents whose rates read only settled ones. The rest stay infinite."""
    while True:
        for node in tape:
            node.bound()
        ready = [(s, rate) for s, rate in equations if s.degree == inf and rate.degree < _ORDER]
        if not ready:
            return
        for series, rate in ready:
            series.degree = rate.degree + 1


def _convolution(first: Series, second: Series, power: int, least: int) -> Real:
    """The term of a product, from the terms of `second` of power `least` and above."""
    low, high = max(least, power - first.degree), min(power, second.degree)
    terms = [first.terms[power - k] * second.terms[k] for k in range(int(low), int(high) + 1)]
    return sum(terms[1:], terms[0]) if terms else 0


def _reach(curve: Polynomial) -> Decimal:
    """The stride at which the last terms of a series are negligible beside one of the first."""
    sizes = [(power, size.adjusted()) for power, c in enumerate(curve) if (size := _size(c))]
    last = [(power, size) for power, size in sizes[-3:] if power > _ORDER // 2]
    first = [(power, size) for power, size in sizes[:3] if last and power < last[0][0]]
    if not first:
        return Decimal("Infinity")
    exponent = min(max((a - b - _PRECISION - 1) / (k - j) for j, a in first) for k, b in last)
    return Decimal(10 ** (exponent % 1)).scaleb(int(exponent // 1))


def _size(number: Real) -> Decimal:
    shadow = abs(number.shadow) if isinstance(number, Inexact) else Decimal(0)
    return max(abs(digits(number)), shadow)


def _rough(stride: Any) -> Number:
    return checked(Fraction(_ROUGH.plus(stride)))


def _satisfies(curves: dict[Fact, Polynomial], cut: list[Fact], rates: Rates, stride: Real) -> bool:
    """Whether the curves still solve the equations at the end of the stride."""
    found, length = rates({f: at(curve, stride) for f, curve in curves.items()}), digits(stride)
    for fluent in cut:
        if fluent not in found:
            return False
        curve = curves[fluent]
        defect = abs(digits(found[fluent] - at(derivative(curve), stride))) * length
        scale = max((_size(c) * length**power for power, c in enumerate(curve)), default=Decimal(0))
        if defect > scale.scaleb(2 - _PRECISION):
            return False
    return True
