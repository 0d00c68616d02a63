"""The steps of a tool plan, and how earlier results get into their arguments."""

import operator
from collections.abc import Callable, Mapping, Sized
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

from soundplan.execution.tools.references import as_json, as_text, filled, from_json, placeholders
from soundplan.execution.tools.tool import Tool
from soundplan.wording import counted, quote, shorten

_EMPTY = ("", "[]", "{}")

_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": lambda result, other: (other is None or _are_alike(result, other)) and result != other,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_QUALITIES: dict[str, Callable[[Any, Any], bool]] = {
    "contains": lambda result, part: as_text(part).casefold() in as_text(result).casefold(),
    "number": lambda result, _: _kind(result) == "number",
    "nonempty": lambda result, _: not _is_empty(result),
}


@dataclass(frozen=True, slots=True)
class Call:
    """`#E2 = tool[text]`, or `#E2 = tool(positional, name=value)`, and what it expects."""

    line: str
    name: str  # its placeholder
    tool: str
    text: str | None = None
    positional: tuple[Any, ...] = ()
    named: tuple[tuple[str, Any], ...] = ()
    expectation: tuple[str, Any] | None = None  # a comparison or quality, and its operand
    after: tuple[str, ...] = ()  # the steps that it waits for, though it does not use their results

    def __str__(self) -> str:
        return self.line

    @property
    def needs(self) -> list[str]:
        """The placeholders that it mentions."""
        values = [self.text, *self.positional, *(value for _, value in self.named)]
        values += [self.expectation and self.expectation[1], *self.after]
        return list(dict.fromkeys(placeholders(values)))


@dataclass(frozen=True, slots=True)
class UnreadableCall:
    """Text that stands where a step should. It keeps its place, and is a flaw."""

    line: str
    reason: str


ToolPlan = tuple[Call | UnreadableCall, ...]


class UnexpectedResult(Exception):
    """A tool returned, but not what its step expects."""


def bind(call: Call, tool: Tool) -> dict[str, Any]:
    """The arguments by name, placeholders and all. Raises `ValueError` if they do not fit."""
    names = list(tool.properties)
    if call.text is not None:
        return _bind_text(call.text, tool)
    if len(call.positional) > len(names):
        takes = counted(len(names), "argument")
        raise ValueError(f"{tool.name} takes {takes}, not {len(call.positional)}")
    arguments = dict(zip(names, call.positional, strict=False))
    for name, value in call.named:
        if name in arguments:
            raise ValueError(f"the argument {quote(name)} is given twice")
        arguments[name] = value
    return arguments


def fill(call: Call, tool: Tool, results: Mapping[str, Any]) -> dict[str, Any]:
    """All that the function is given, results included. Raises `ValueError` if it objects."""
    arguments = {
        name: filled(value, results, tool.takes_text(name))
        for name, value in bind(call, tool).items()
    }
    return tool.values(arguments)


def check_result(call: Call, result: Any, results: Mapping[str, Any]) -> None:
    if call.expectation is None:
        return
    test, operand = call.expectation
    operand = filled(operand, results)
    try:
        if test in _QUALITIES:
            met = _QUALITIES[test](result, operand)
        else:
            met = _COMPARISONS[test](_exact(result, operand), _exact(operand, result))
    except (TypeError, ArithmeticError):  # such as text, or a Decimal NaN, compared with a number
        met = False
    if not met:
        raise UnexpectedResult(f"the tool returned {shorten(as_json(result), 400)}")


def _exact(value: Any, other: Any) -> Any:
    """Beside a `Decimal`, a float means the decimal that it prints as."""
    is_mixed = isinstance(value, float) and isinstance(other, Decimal)
    return Decimal(str(value)) if is_mixed else value


def _is_empty(result: Any) -> bool:
    if result is None or result is False:
        return True
    return (isinstance(result, Sized) and not len(result)) or as_text(result).strip() in _EMPTY


def _are_alike(result: Any, other: Any) -> bool:
    """That "0.00", None or NaN is not 0 does not tell that there is any money."""
    return _kind(result) == _kind(other) != "unknown"


def _kind(value: Any) -> str:
    match value:
        case bool():
            return "flag"
        case Real() | Decimal():
            return "number" if value == value else "unknown"
        case str():
            return "text"
    return "unknown" if value is None else "other"


def _bind_text(text: str, tool: Tool) -> dict[str, Any]:
    required = tool.parameters.get("required", [])
    names = required or list(tool.properties)[:1]
    if len(names) > 1:
        form = ", ".join(f"{name}=..." for name in names)
        raise ValueError(f"{tool.name} needs several arguments: write {tool.name}({form})")
    if not text:
        return {}
    if not names:
        raise ValueError(f"{tool.name} takes no arguments")
    if not tool.takes_text(names[0]) and tool.errors({names[0]: text}):
        try:
            return {names[0]: from_json(text)}
        except (ValueError, RecursionError):
            pass
    return {names[0]: text}
