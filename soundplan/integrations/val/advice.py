"""A flaw as one entry of the block `Plan Repair Advice:`."""

from collections.abc import Iterator, Mapping, Sequence

from soundplan.pddl.formulas import (
    Arithmetic,
    Atom,
    Compare,
    Equal,
    Expression,
    Fact,
    Fluent,
    Formula,
    Not,
    Or,
)
from soundplan.pddl.numbers import Number, approximate
from soundplan.pddl.writer import write_formula
from soundplan.semantics.flaws import Flaw, Unmet
from soundplan.verifier.time.timeline import moment_of, time_of

_OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", ">=": "<", ">": "<="}


def number(value: Number | None) -> str:
    if value is None:
        return "undefined"
    near = approximate(value)
    return f"{near:.10g}" if abs(near) < 1e300 else str(near)


def subject(flaw: Flaw) -> str:
    """The step of `flaw`, or the part of it that fails."""
    if flaw.kind == "invariant":
        return f"Invariant for {flaw.action}"
    moment = moment_of(flaw).removeprefix("at ")
    return f"{flaw.action}{moment and ' - '}{moment}"


def reason(flaw: Flaw) -> str:
    """A line that is no step is not repeated, since it could say what a script looks for."""
    return f"step {flaw.step} cannot be read" if flaw.kind == "unreadable" else flaw.message


def advice(flaw: Flaw) -> Iterator[str]:
    when = number(time_of(flaw))
    if flaw.kind in ("goal", "constraint"):
        yield "The goal is not satisfied"
    elif flaw.kind == "invariant" and flaw.action:
        end = number((flaw.action.time or 0) + (flaw.action.duration or 0))
        yield f"{subject(flaw)} has its condition unsatisfied between time {when} to {end}"
    elif flaw.action and when != "undefined" and flaw.kind not in ("mutex", "timing"):
        yield f"{subject(flaw)} has an unsatisfied precondition at time {when}"
    if flaw.kind == "duration":
        yield f"Failed duration constraint: Set the duration to {number(flaw.unmet[0].values[1])}"
    elif flaw.unmet:
        yield from _joined(flaw.unmet, "each", "and")
    else:
        yield f"({reason(flaw)})"


def _joined(parts: Sequence[Unmet], how_many: str, word: str) -> Iterator[str]:
    if len(parts) == 1:
        yield from _repair(parts[0])
        return
    yield f"(Follow {how_many} of:"
    for place, part in enumerate(parts):
        first, *rest = _repair(part)
        yield f"    {f'{word} ' if place else ''}{first}"
        yield from (f"    {line}" for line in rest)
    yield ")"


def _repair(unmet: Unmet) -> Iterator[str]:
    whole = unmet.condition
    positive, condition = (False, whole.body) if isinstance(whole, Not) else (True, whole)
    match condition:
        case Atom() | Equal():
            yield f"(Set {write_formula(condition)} to {str(positive).lower()})"
        case Compare(operator, left, right):
            values = {fluent.fluent: fluent.value for fluent in unmet.fluents}
            operator = operator if positive else _OPPOSITE[operator]
            yield f"(Satisfy {_infix(left, values)} {operator} {_infix(right, values)})"
        case Or(options) if _is_one_each(options, unmet.parts):
            yield from _joined(unmet.parts, "one", "or")
        case _:
            yield f"(Satisfy {write_formula(whole)})"


def _is_one_each(options: Sequence[Formula], parts: Sequence[Unmet]) -> bool:
    """Whether repairing any one of `parts` would satisfy an option."""
    return bool(parts) and all(part.condition in options for part in parts)


def _infix(expression: Expression, values: Mapping[Fact, Number | None]) -> str:
    match expression:
        case Fluent() if expression.fact in values:
            return f"{write_formula(expression)}[={number(values[expression.fact])}]"
        case Arithmetic(operator, operands) if len(operands) > 1:
            return f"({f' {operator} '.join(_infix(operand, values) for operand in operands)})"
    return write_formula(expression)
