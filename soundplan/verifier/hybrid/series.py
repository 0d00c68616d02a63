"""Quantities as Taylor series in the time from now, whose terms are worked out one after another.

Compiled expressions build them as they would compute numbers. Each goes on a tape after its
operands, which is the order in which their next terms can be found.
"""

import operator
from collections.abc import Callable
from functools import partial
from math import inf
from typing import Any

from soundplan.pddl.formulas import Fact
from soundplan.pddl.numbers import quotient
from soundplan.semantics.functions import Function, absolute, at_the_edge
from soundplan.semantics.inexact import Inexact, Real, Zeros, is_zero, sign

Operation = Callable[..., Any]


class Tape(list["Series"]):
    def __init__(self, zeros: Zeros) -> None:
        self.inexact = partial(Inexact.of, zeros=zeros)
        self.edges: list[Series] = []  # where one of these is 0, a rate is undefined or has a kink

    def endless(self) -> list["Series"]:
        """The functions and quotients in the rates, which have no last term of their own accord."""
        slopes = {node.slope for node in self}
        return [
            node
            for node in self
            if node.slope is not None or (node.operation is quotient and node not in slopes)
            if node.operands[-1].degree > 0
        ]

    def evaluate(self, fluents: dict["Series", Real]) -> dict["Series", Real] | None:
        """All the quantities, if none is undefined. Like its series, `abs` keeps to one side."""
        found = dict(fluents)
        for node in self:
            operands = [found.get(operand, operand.terms[0]) for operand in node.operands]
            if node.operation is quotient and is_zero(operands[1]):
                return None
            if node.operation is absolute:
                found[node] = operands[0] * node.operands[0].side()
            elif (value := node.compute(operands)) is None:
                return None
            else:
                found[node] = value
        return found


class Series:
    """A fluent or a constant, or else the result of `operation` on `operands`."""

    __slots__ = ("degree", "fluent", "images", "operands", "operation", "slope", "tape", "terms")

    def __init__(self, tape: Tape, first: Real, fluent: Fact | None = None) -> None:
        self.tape, self.terms, self.fluent = tape, [first], fluent
        self.degree: float = inf if fluent else -1 if is_zero(first) else 0
        self.operation: Operation | None = None
        self.operands: tuple[Series, ...] = ()
        self.slope: Series | None = None  # of a function, at its operand
        self.images: dict[Operation, Series] = {}  # a sine and a cosine are each other's slopes

    def term(self, power: int) -> Real:
        return self.terms[power] if power <= self.degree else 0

    def bound(self) -> None:
        """Work out the degree from those of the operands."""
        first, last = self.operands[0].degree, self.operands[-1].degree
        if self.operation is operator.mul:
            self.degree = first + last if min(first, last) >= 0 else -1
        elif self.operation is quotient or isinstance(self.operation, Function):
            self.degree = inf if last > 0 else max(first, 0)
        else:
            self.degree = max(first, last)

    def extend(self, power: int) -> None:
        self.terms.append(self._term(power))

    def delay(self) -> int:
        """The power of the first term that is not 0, as far as the terms so far foretell it."""
        factors = [*self.operands, self.slope] if self.slope is not None else self.operands
        if self.slope is None and self.operation is not operator.mul:
            factors = ()
        return max(self._first(), sum(factor._first() for factor in factors))

    def redo(self, fluent: Callable[["Series"], Any]) -> Any:
        """The same expression, with other values for its fluents."""
        if not self.operation:
            return fluent(self) if self.fluent else self.terms[0]
        return self.compute([operand.redo(fluent) for operand in self.operands])

    def compute(self, operands: list[Any]) -> Any:
        assert self.operation, "only a result has operands"
        if isinstance(self.operation, Function):
            return self.operation(operands[0], self.tape.inexact)
        return self.operation(*operands)

    def side(self) -> int:
        """The sign just after now."""
        return sign(self.term(self._first()))

    def through(self, function: Function) -> "Series | None":
        if function in self.images:
            return self.images[function]
        if (first := function(self.terms[0], self.tape.inexact)) is None:
            return None
        image = self.images[function] = self._result(function, first, self)
        if function.has_edge:
            self.tape.edges.append(self)
        if not function.has_edge or self:
            image.slope = function.slope(self, image)
        return image

    def _term(self, power: int) -> Real:
        first, last, operation = self.operands[0], self.operands[-1], self.operation
        if operation is operator.mul:
            return _convolution(first, last, power, 0)
        if operation is quotient:
            rest = first.term(power) - _convolution(self, last, power, 1)
            return quotient(rest, last.terms[0])  # type: ignore[no-any-return]
        a, b = first.term(power), last.term(power)
        if operation is absolute:
            return a * first.side()
        if self.slope is not None:  # by the chain rule
            rises = [first.term(k) * k * self.slope.term(power - k) for k in range(1, power + 1)]
            return quotient(sum(rises), power)  # type: ignore[no-any-return]
        if isinstance(operation, Function) and not is_zero(a):
            raise at_the_edge()
        return a if is_zero(b) else a + b if operation is operator.add else a - b

    def _first(self) -> int:
        return next((power for power, term in enumerate(self.terms) if not is_zero(term)), 0)

    def _result(self, operation: Operation, first: Real, *operands: "Series") -> "Series":
        result = Series(self.tape, first)
        result.operation, result.operands, result.degree = operation, operands, inf
        self.tape.append(result)
        return result

    def _with(self, operation: Operation, other: Any, swap: bool = False) -> "Series":
        other = other if isinstance(other, Series) else Series(self.tape, other)
        first, last = (other, self) if swap else (self, other)
        if operation is quotient and last.degree > 0:
            self.tape.edges.append(last)
        return self._result(operation, operation(first.terms[0], last.terms[0]), first, last)

    def __add__(self, other: Any) -> "Series":
        return self._with(operator.add, other)

    def __sub__(self, other: Any) -> "Series":
        return self._with(operator.sub, other)

    def __rsub__(self, other: Any) -> "Series":
        return self._with(operator.sub, other, swap=True)

    def __mul__(self, other: Any) -> "Series | int":
        is_nothing = not isinstance(other, Series) and is_zero(other)
        return 0 if is_nothing else self._with(operator.mul, other)

    def __truediv__(self, other: Any) -> "Series":
        return self._with(quotient, other)

    def __rtruediv__(self, other: Any) -> "Series":
        return self._with(quotient, other, swap=True)

    __radd__, __rmul__ = __add__, __mul__

    def __abs__(self) -> "Series":
        self.tape.edges.append(self)
        return self._result(absolute, absolute(self.terms[0]), self)

    def __bool__(self) -> bool:
        return bool(self.terms[0])


def _convolution(first: Series, second: Series, power: int, least: int) -> Real:
    """The term of a product, from the terms of `second` of power `least` and above."""
    low, high = max(least, power - first.degree), min(power, second.degree)
    terms = [first.terms[power - k] * second.terms[k] for k in range(int(low), int(high) + 1)]
    return sum(terms[1:], terms[0]) if terms else 0
