"""The solution of the equations of change, as a Taylor series in the time from now.

Where no fluent feeds back on its own rate the series ends, and is the exact solution. Any other is
cut off, and holds for a stride in which the rest is below the working precision. Unlike a
Runge-Kutta step, that gives a polynomial in which no crossing can hide.
"""

from collections.abc import Callable, Mapping
from decimal import Context, Decimal, localcontext
from fractions import Fraction
from math import inf
from typing import Any

from soundplan.pddl import limits
from soundplan.pddl.errors import LimitError
from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import Number, checked, quotient
from soundplan.semantics.inexact import DIGITS, Inexact, Real, Zeros, digits
from soundplan.verifier.hybrid.asymptotes import free_part
from soundplan.verifier.hybrid.polynomials import Polynomial, at, derivative, trimmed
from soundplan.verifier.hybrid.series import Series, Tape

_ORDER = 28  # so many terms follow the one in which the last influence shows
_PRECISION = 26  # digits, to which a series that is cut off must be right
_ROUGH = Context(prec=2)
# At a round time, a wrong series may meet its equation by chance, and a rate may be undefined.
_PROBE = Fraction(9767, 9973)

Rates = Callable[[Mapping[Fact, Any]], dict[Fact, Any]]
"""From values for the fluents that may move, to the rate of each."""

Equations = dict[Series, Series]
"""Each fluent with its rate."""


class Motion:
    """How the fluents go on from `values`."""

    def __init__(self, values: Mapping[Fact, Real], rates: Rates, zeros: Zeros) -> None:
        self.tape = tape = Tape(zeros)
        fluents = {fluent: Series(tape, value, fluent) for fluent, value in values.items()}
        found = rates(fluents)
        self.equations = {s: _as_series(found.get(f, 0), tape) for f, s in fluents.items()}
        _bound_degrees(self.equations, tape)
        _expand(self.equations, tape)
        self.curves = {fluent: trimmed(series.terms[:]) for fluent, series in fluents.items()}
        self.cut = {fluent for fluent, series in fluents.items() if series.degree == inf}

    def stride(self, horizon: Real) -> Real:
        """For how long the curves hold, up to `horizon`."""
        if not self.cut:
            return horizon
        with localcontext(DIGITS):
            sizes = {fluent: [*map(_size, self.curves[fluent])] for fluent in self.cut}
            # A quotient or function may be too small to show in a fluent now, and soon be large.
            inner = [[*map(_size, node.terms)] for node in self.tape.endless()]
            reach = min(map(_reach, [*sizes.values(), *inner]))
            stride = horizon if reach >= digits(horizon) * Decimal("0.99") else rough(reach)
            for _ in range(100):
                length = digits(stride)
                steady = all(_keeps_digits(self.curves[f], sizes[f], length) for f in self.cut)
                if steady and self._satisfies(sizes, stride * _PROBE):
                    return stride
                stride = rough(min(length / 2, max(length.sqrt(), Decimal(1000))))
        raise LimitError("the change cannot be integrated to the precision that a verdict needs")

    def _satisfies(self, sizes: dict[Fact, list[Decimal]], time: Real) -> bool:
        """Whether the curves that are cut off still solve the equations at `time`."""
        pairs = [*zip(self.equations, self.curves.items(), strict=True)]
        found = self.tape.evaluate({series: at(curve, time) for series, (_, curve) in pairs})
        if found is None:
            return False
        length = digits(time)
        for series, (fluent, curve) in pairs:
            if fluent in sizes:
                rate = self.equations[series]
                rest = found.get(rate, rate.terms[0]) - at(derivative(curve), time)
                scale = max([Decimal(0), *(s * length**k for k, s in enumerate(sizes[fluent]))])
                if abs(digits(rest)) * length > scale.scaleb(2 - _PRECISION):
                    return False
        return True


def _as_series(rate: Any, tape: Tape) -> Series:
    return rate if isinstance(rate, Series) else Series(tape, rate)


def _bound_degrees(equations: Equations, tape: Tape) -> None:
    """Each round settles the fluents whose rates read only settled ones. The rest stay infinite."""
    while True:
        for node in tape:
            node.bound()
        ready = [(s, rate) for s, rate in equations.items() if s.degree == inf > rate.degree]
        if not ready:
            return
        for series, rate in ready:
            series.degree = rate.degree + 1


def _expand(equations: Equations, tape: Tape) -> None:
    """Terms that are 0 say nothing of later ones, so go on until every influence has shown."""
    nodes = [*equations, *tape]
    delay = max((int(node.degree) for node in nodes if node.degree < inf), default=0)
    more = _ORDER if any(series.degree == inf for series in equations) else 0
    if more:
        delay = max(delay, min(_coupling(equations, tape), limits.DEGREE))
    power = 0
    while power < delay + more:
        if delay > limits.DEGREE:
            raise LimitError(f"past the degree limit of {limits.DEGREE} for change in time")
        power += 1
        for series, rate in equations.items():
            if power <= series.degree:
                term = rate.term(power - 1)
                if series.degree == inf and not isinstance(term, Inexact) and term:
                    term = tape.inexact(term)
                series.terms.append(quotient(term, power) if power > 1 else term)
        for node in tape:
            if power <= node.degree:
                node.extend(power)
        if more and power == delay + more:
            delay = max(delay, *(node.delay() for node in nodes))


def _coupling(equations: Equations, tape: Tape) -> int:
    """The most other fluents on which one depends. Each may hold back an influence by one term."""
    reads = {series: 1 << number for number, series in enumerate(equations)}
    while len(equations) > 1:
        for node in tape:
            reads[node] = reads.get(node.operands[0], 0) | reads.get(node.operands[-1], 0)
        wider = {series: reads[series] | reads.get(rate, 0) for series, rate in equations.items()}
        if wider.items() <= reads.items():
            break
        reads |= wider
    return max(reads[series].bit_count() for series in equations) - 1


def _reach(series: list[Decimal]) -> Decimal:
    """The stride at which the last terms of a series are negligible beside one of the first."""
    sizes = [(power, size.adjusted()) for power, size in enumerate(series) if size]
    last = [(power, size) for power, size in sizes[-3:] if power > sizes[0][0] + _ORDER // 2]
    first = [(power, size) for power, size in sizes[:3] if last and power < last[0][0]]
    if not first:
        return Decimal("Infinity")
    exponent = min(max((a - b - _PRECISION - 1) / (k - j) for j, a in first) for k, b in last)
    return Decimal(10 ** (exponent % 1)).scaleb(int(exponent // 1))


def _size(number: Real) -> Decimal:
    number = free_part(number)
    shadow = abs(number.shadow) if isinstance(number, Inexact) else Decimal(0)
    return max(abs(digits(number)), shadow)


def rough(stride: Any) -> Number:
    return checked(Fraction(_ROUGH.plus(stride)))


def _keeps_digits(curve: Polynomial, sizes: list[Decimal], length: Decimal) -> bool:
    """Whether the terms do not all but cancel, as those of a long series for a decay can."""
    if len(curve) < _ORDER + 5:
        return True
    value = slope = bulk = Decimal(0)
    for coefficient, size in zip(reversed(curve), reversed(sizes), strict=True):
        slope = slope * length + value
        value, bulk = value * length + digits(free_part(coefficient)), bulk * length + size
    return bulk <= 100 * (abs(value) + abs(slope) * length) or bulk <= 10 * sizes[0]
