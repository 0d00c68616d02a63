"""The steps of a tool plan, and how earlier results get into their arguments."""

import json
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from soundplan.execution.tools.references import as_json, as_text, filled, placeholders
from soundplan.execution.tools.tool import Tool
from soundplan.wording import counted, quote, shorten

_EMPTY = ("", "[]", "{}")

_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "contains": lambda result, part: as_text(part).casefold() in as_text(result).casefold(),
    "number": lambda result, _: isinstance(result, Real) and not isinstance(result, bool),
    "nonempty": lambda result, _: result is not None and as_text(result).strip() not in _EMPTY,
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
    expectation: tuple[str, Any] | None = None  # a key of _TESTS, and its operand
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
    try:
        met = _TESTS[test](result, filled(operand, results))
    except TypeError:  # such as text compared with a number
        met = False
    if not met:
        raise UnexpectedResult(f"the tool returned {shorten(as_json(result), 400)}")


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
            return {names[0]: json.loads(text)}
        except (ValueError, RecursionError):
            pass
    return {names[0]: text}
