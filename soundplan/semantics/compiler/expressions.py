"""Numeric expressions. `None` is the undefined value, and spreads to whatever is made from it."""

import operator
from collections.abc import Callable

from soundplan.pddl.errors import LimitError
from soundplan.pddl.formulas import Arithmetic, Expression, Fluent, Measure
from soundplan.pddl.numbers import Number, checked, quotient
from soundplan.pddl.trees import walk
from soundplan.pddl.writer import write_formula
from soundplan.semantics.compiler.scope import Frame, Scope
from soundplan.semantics.functions import absolute, cosine, power, sine
from soundplan.semantics.intervals import Interval, enclose
from soundplan.semantics.world import World
from soundplan.wording import shorten

Value = Callable[[World, Frame], Number | None]

_OPERATIONS: dict[str, Callable[[Number, Number], Number | None]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda dividend, divisor: quotient(dividend, divisor) if divisor else None,
}
_FUNCTIONS: dict[str, Callable[..., Number | None]] = {
    "^": power,
    "abs": lambda number, inexact: absolute(number),
    "sin": sine,
    "cos": cosine,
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
        case Arithmetic(symbol, operands) if symbol in _FUNCTIONS:
            return _call(_FUNCTIONS[symbol], [compile_expression(one, scope) for one in operands])
        case Arithmetic(symbol, operands):
            first, *rest = [compile_expression(operand, scope) for operand in operands]
            return _fold(_OPERATIONS[symbol], first, rest)
    return lambda world, frame: expression


def compile_amount(expression: Expression, scope: Scope) -> Value:
    """The right-hand side of an effect, whose value a state must be able to hold."""
    value = compile_expression(expression, scope)
    if not any(isinstance(n, Arithmetic) and n.operator in _FUNCTIONS for n in walk(expression)):
        return value

    def storable(world: World, frame: Frame) -> Number | None:
        if isinstance(amount := value(world, frame), Interval) and not world.inexact:
            raise LimitError(
                f"{shorten(write_formula(expression))} has no exact value here, which a search or "
                "a single state needs; only whole plans can be judged"
            )
        return amount

    return storable


def _call(function: Callable[..., Number | None], operands: list[Value]) -> Value:
    def value(world: World, frame: Frame) -> Number | None:
        numbers = [operand(world, frame) for operand in operands]
        if any(number is None for number in numbers):
            return None
        return function(*numbers, world.inexact or enclose)

    return value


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
