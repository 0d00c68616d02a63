"""The closed form of linear change, with which a long wait costs no more than a short one.

It exists where each rate is a sum of constant multiples of fluents, and no fluent feeds back on its
own rate by way of another: decay, cooling, drag, and chains of these. A pair that only feed back on
each other, as two tanks that level out do, is brought to that form if its rates stay rational.
"""

import operator
from collections.abc import Iterator
from decimal import Decimal, localcontext
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from math import inf
from typing import Any, NoReturn

from soundplan.pddl.formulas import Fact
from soundplan.pddl.limits import NUMBER_DIGITS
from soundplan.pddl.numbers import Number, quotient
from soundplan.semantics.functions import MOST_GROWTH, StandIn, exponential, power
from soundplan.semantics.inexact import DIGITS, Inexact, Real, digits, is_zero, simplified
from soundplan.semantics.intervals import enclose
from soundplan.verifier.hybrid.asymptotes import near
from soundplan.verifier.hybrid.motion import Equations
from soundplan.verifier.hybrid.polynomials import Polynomial, at, plus, times, trimmed
from soundplan.verifier.hybrid.series import Series, Tape

_Linear = dict[Series, Real]  # the factor of each fluent, and of each polynomial in time


class NoClosedForm(Exception):
    pass


class Exponentials:
    """The sum of P(t) e^(kt) over some exact rates k, each with its polynomial P."""

    def __init__(self, parts: dict[Number, Polynomial]) -> None:
        self.parts = {rate: polynomial for rate, polynomial in parts.items() if polynomial}

    def at(self, time: Real, inexact: StandIn) -> Real:
        steady = simplified(at(self.parts.get(0, ()), time))
        rest = sum(
            [at(p, time) * exponential(time * k, inexact) for k, p in self.parts.items() if k]
        )
        return steady + rest if isinstance(steady, Inexact) else near(steady, rest)

    @property
    def longest(self) -> Number:
        """A wait over which no term grows or shrinks beyond what a number can hold."""
        limits = [Fraction(1000 if k > 0 else -MOST_GROWTH, k) for k in self.parts if k]
        return min(limits, default=10**NUMBER_DIGITS)

    def roughly(self, time: Real) -> float:
        with localcontext(DIGITS):
            return float(sum(self._values(digits(time))))

    def keeps_digits(self, time: Real) -> bool:
        """Whether its terms do not all but cancel at `time`."""
        with localcontext(DIGITS):
            terms = self._values(digits(time))
            return sum(t.copy_abs() for t in terms) <= 10**4 * abs(sum(terms, Decimal(0)))

    def keeps_sign(self, length: Real) -> bool:
        """Whether it is certain to have no root from now until `length` has passed."""
        low = high = Decimal(0)
        with localcontext(DIGITS):
            end, slowest = digits(length), digits(max(self.parts, default=0))
            for rate, j, factor in self._terms():  # as shares of the slowest to die away
                fade = slowest - rate
                peak = min(end, j / fade) if fade else end
                most = peak**j * (-fade * peak).exp() if j else 1
                least = 0 if j else (-fade * end).exp()
                value = digits(factor)
                error = abs(value).scaleb(-18) + getattr(factor, "error", 0)
                low += min((value - error) * least, (value - error) * most)
                high += max((value + error) * least, (value + error) * most)
        return low > 0 or high < 0

    def _values(self, time: Decimal) -> list[Decimal]:
        growth = {digits(rate): (digits(rate) * time).exp() for rate in self.parts}
        return [digits(c) * (time**j if j else 1) * growth[k] for k, j, c in self._terms()]

    def _terms(self) -> Iterator[tuple[Decimal, int, Real]]:
        for rate, polynomial in self.parts.items():
            yield from ((digits(rate), j, c) for j, c in enumerate(polynomial))

    def __add__(self, other: Any) -> "Exponentials":
        theirs = _lifted(other).parts
        return Exponentials(
            self.parts | {k: plus(self.parts.get(k, ()), p) for k, p in theirs.items()}
        )

    def __mul__(self, other: Any) -> "Exponentials":
        product = Exponentials({})
        for rate, factor in _lifted(other).parts.items():
            product += Exponentials({rate + k: times(factor, p) for k, p in self.parts.items()})
        return product

    def __sub__(self, other: Any) -> "Exponentials":
        return self + _lifted(other) * -1

    def __rsub__(self, other: Any) -> "Exponentials":
        return _lifted(other) - self

    def __truediv__(self, other: Any) -> "Exponentials":
        return self * quotient(1, other)  # type: ignore[no-any-return]

    def through(self, other: Any = None) -> NoReturn:
        raise NoClosedForm

    __radd__, __rmul__ = __add__, __mul__
    __rtruediv__ = __abs__ = through


def closed_forms(equations: Equations, tape: Tape) -> dict[Fact, Exponentials]:
    """The course of every fluent. Raises `NoClosedForm` if the change is not of this kind."""
    linear: dict[Series, _Linear] = {}
    for node in tape:
        if node.degree == inf:
            linear[node] = _combination(node, *[linear.get(n, {n: 1}) for n in node.operands])
    rates = {s: linear.get(rate, {rate: 1}) for s, rate in equations.items() if s.degree == inf}
    starts = {series: series.terms[0] for series in rates}
    pairs = [(x, y, _untangle(rates, x, y)) for x, y in _pairs(rates)]
    starts |= {x: starts[x] + starts[y] * share for x, y, share in pairs}
    sorter = TopologicalSorter({s: [n for n in rate if n is not s] for s, rate in rates.items()})
    try:
        order = [*sorter.static_order(), *equations.keys() - rates.keys()]
    except CycleError:
        raise NoClosedForm from None
    forms: dict[Series, Exponentials] = {}
    for node in order:
        if node not in rates:
            forms[node] = Exponentials({0: trimmed(node.terms[:])})
            continue
        inflows = [forms[n] * factor for n, factor in rates[node].items() if n is not node]
        own = simplified(rates[node].get(node, 0))
        if isinstance(own, Inexact):
            raise NoClosedForm
        forms[node] = _solution(own, sum(inflows, Exponentials({})), starts[node])
    forms |= {x: forms[x] - forms[y] * share for x, y, share in pairs}
    return {series.fluent: forms[series] for series in equations if series.fluent}


def _combination(node: Series, first: _Linear, last: _Linear | None = None) -> _Linear:
    left, right = node.operands[0], node.operands[-1]
    if last is not None and node.operation in (operator.add, operator.sub):
        return first | {n: node.operation(first.get(n, 0), c) for n, c in last.items()}
    if last is not None and right.degree <= 0 and node.operation:
        return {n: node.operation(c, right.term(0)) for n, c in first.items()}
    if last is not None and left.degree <= 0 and node.operation is operator.mul:
        return {n: c * left.term(0) for n, c in last.items()}
    raise NoClosedForm


def _pairs(rates: dict[Series, _Linear]) -> list[tuple[Series, Series]]:
    """The fluents whose rates read each other."""
    places = {series: place for place, series in enumerate(rates)}
    pairs = [(x, y) for x in rates for y in rates[x] if places.get(y, -1) > places[x]]
    pairs = [(x, y) for x, y in pairs if x in rates[y]]
    if len({*chain(*pairs)}) < 2 * len(pairs):
        raise NoClosedForm
    return pairs


def _untangle(rates: dict[Series, _Linear], x: Series, y: Series) -> Number:
    """Let x stand for x + share * y, whose rate does not read y, and give that share."""
    a, b, c, d = factors = [rates[row].get(column, 0) for row in (x, y) for column in (x, y)]
    if any(isinstance(factor, Inexact) for factor in factors) or not c:
        raise NoClosedForm
    spread = power((a - d) * (a - d) + 4 * b * c, Fraction(1, 2), enclose)
    if not isinstance(spread, int | Fraction):
        raise NoClosedForm
    share: Number = quotient(d - a + spread, 2 * c)
    rates[x] = rates[x] | {n: rates[x].get(n, 0) + k * share for n, k in rates[y].items()}
    for series, rate in rates.items():
        if x in rate:
            changed = rate | {y: rate.get(y, 0) - rate[x] * share}
            rates[series] = {n: k for n, k in changed.items() if not is_zero(k)}
    return share


def _solution(own: Number, inflow: Exponentials, start: Real) -> Exponentials:
    """Of x' = own * x + inflow."""
    parts: dict[Number, Polynomial] = {}
    for rate, polynomial in inflow.parts.items():
        if rate == own:
            parts[rate] = (0, *[c * Fraction(1, j) for j, c in enumerate(polynomial, 1)])
            continue
        terms: list[Real] = [0]
        for j in reversed(range(len(polynomial))):
            terms.append(quotient(polynomial[j] - terms[-1] * (j + 1), rate - own))
        parts[rate] = trimmed(terms[:0:-1])
    rest = start - sum([polynomial[0] for polynomial in parts.values()])
    return Exponentials(parts) + Exponentials({own: trimmed([rest])})


def _lifted(other: Any) -> Exponentials:
    return other if isinstance(other, Exponentials) else Exponentials({0: trimmed([other])})
