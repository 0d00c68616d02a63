"""Numeric expressions. `None` is the undefined value, and spreads to whatever is made from it."""

import operator
from collections.abc import Callable

from soundplan.pddl.formulas import Arithmetic, Expression, Fluent, Measure
from soundplan.pddl.numbers import Number, checked, quotient
from soundplan.semantics.compiler.scope import Frame, Scope
from soundplan.semantics.world import World

Value = Callable[[World, Frame], Number | None]

_OPERATIONS: dict[str, Callable[[Number, Number], Number | None]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda dividend, divisor: quotient(dividend, divisor) if divisor else None,
}


def compile_expression(expression: Expression, scope: Scope) -> Value:
    match expression:
        case Fluent():
            fact = scope.fact(expression.fact)
            return lambda world, frame: world.values.get(fact(frame))
        case Measure():
            return lambda world, frame: world.measures.get(expression, 0)
        case Arithmetic("-", (operand,)):
            return compile_expression(Arithmetic("-", (0, operand)), scope)
        case Arithmetic(symbol, operands):
            first, *rest = [compile_expression(operand, scope) for operand in operands]
            return _fold(_OPERATIONS[symbol], first, rest)
    return lambda world, frame: expression


def _fold(
    operation: Callable[[Number, Number], Number | None], first: Value, rest: list[Value]
) -> Value:
    def value(world: World, frame: Frame) -> Number | None:
        result = first(world, frame)
        for operand in rest:
            if result is None or (other := operand(world, frame)) is None:
                return None
            if (result := operation(result, other)) is not None:
                result = checked(result, world.inexact)
        return result

    return value
