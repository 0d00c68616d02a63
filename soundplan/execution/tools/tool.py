"""Tools: functions, each with a JSON Schema of its arguments."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from soundplan.execution.awaiting import awaited
from soundplan.execution.tools.references import LongFloat
from soundplan.pddl.errors import InputError
from soundplan.wording import quote, shorten

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

    from soundplan.execution.tools.signatures import ToolSignature


NAME = r"[^\W\d][\w.-]*"


@dataclass(frozen=True)
class Tool:
    """A function that a plan may call. Its name, docstring and signature fill in the fields.

    `parameters` is the JSON Schema of an object that holds the arguments by name. `seconds` is how
    long a call is expected to take. A call of an `irreversible` tool needs confirmation, and
    waits for every step that is written before it.
    """

    function: Callable[..., Any]
    _: KW_ONLY
    name: str = ""
    description: str = ""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    seconds: float = 1
    irreversible: bool = False

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError(f"a tool needs a function, not a {type(self.function).__name__}")
        name = self.name or getattr(self.function, "__name__", "")
        if not re.fullmatch(NAME, name):
            raise InputError(f"a plan cannot call {quote(name)}: use Tool(function, name=...)")
        object.__setattr__(self, "name", name)
        if not self.description:
            object.__setattr__(self, "description", inspect.getdoc(self.function) or "")
        if not self.parameters:
            if isinstance(signature := self._signature, Exception):
                raise InputError(
                    f"cannot read the signature of {name} ({signature}): "
                    "use Tool(function, parameters=...)"
                )
            object.__setattr__(self, "parameters", signature.schema)
        self._validator  # noqa: B018 - a faulty schema is the caller's error, not the model's

    @property
    def properties(self) -> Mapping[str, Any]:
        found: Mapping[str, Any] = self.parameters.get("properties", {})
        return found

    def takes_text(self, parameter: str) -> bool:
        schema = self.properties.get(parameter)
        if not isinstance(schema, Mapping) or (self._typed and "format" in schema):
            return False  # bytes, a date or a path is passed on as it is
        return schema.get("type") == "string"

    def errors(self, arguments: dict[str, Any]) -> "list[ValidationError]":
        """The schema's objections. An earlier result that is no JSON is left to its annotation."""
        found = self._validator.iter_errors(arguments)
        kept = (error for error in found if not self._typed or _is_json(error.instance))
        return sorted(kept, key=lambda error: (error.json_path, error.message))

    def values(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """What the function is given for `arguments`. Raises `ValueError` if they do not fit."""
        if errors := self.errors(arguments):
            raise ValueError(self.complaint(errors[0].json_path, errors[0].message))
        values = self._typed.values(arguments) if self._typed else dict(arguments)
        if isinstance(values, tuple):
            raise ValueError(self.complaint(*values))
        return self.defaults | values

    def identity(self, values: dict[str, Any]) -> object:
        """Equal for two calls that the function cannot tell apart, however they were written."""
        return self.name, copied(values)

    def complaint(self, path: str, message: str) -> str:
        place = f"the argument {path.removeprefix('$.')}" if path != "$" else "the arguments"
        return f"{shorten(place)} of {self.name}: {shorten(message, 300)}"

    def call(self, arguments: dict[str, Any]) -> Any:
        return self.call_with(self.values(arguments))

    def call_with(self, values: dict[str, Any]) -> Any:
        """For `values` that have been made already, and perhaps confirmed."""
        named = dict(values)
        leading = [
            named.pop(p.name, p.default) for p in self._parameters if p.kind is p.POSITIONAL_ONLY
        ]
        return awaited(self.function(*leading, **named))

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {p.name: p.default for p in self._parameters if p.default is not p.empty}

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        try:
            return list(inspect.signature(self.function).parameters.values())
        except ValueError:
            return []

    @cached_property
    def _signature(self) -> "ToolSignature | Exception":
        from soundplan.execution.tools.signatures import ToolSignature

        try:
            return ToolSignature(self.function)
        except (ValueError, NameError) as error:
            return error

    @cached_property
    def _typed(self) -> "ToolSignature | None":
        """None if the caller gave a schema of their own, which is then the only check."""
        signature = self._signature
        if isinstance(signature, Exception) or signature.schema != self.parameters:
            return None
        return signature

    @cached_property
    def _validator(self) -> "Validator":
        from jsonschema import Draft202012Validator, SchemaError
        from jsonschema.validators import validator_for
        from referencing import Registry

        schema = dict(self.parameters)
        dialect = validator_for(schema, default=Draft202012Validator)
        try:
            dialect.check_schema(schema)
        except SchemaError as error:
            raise InputError(f"the schema of {self.name} is faulty: {error.message}") from None
        if schema.get("type", "object") != "object":
            raise InputError(f"the schema of {self.name} must describe an object of its arguments")
        # Without a registry of its own, a validator downloads whatever a $ref names.
        return dialect(schema, registry=Registry())


Tools = Iterable[Tool | Callable[..., Any]]


def by_name(tools: Tools) -> dict[str, Tool]:
    found: dict[str, Tool] = {}
    for each in tools:
        tool = each if isinstance(each, Tool) else Tool(each)
        if found.setdefault(tool.name, tool) is not tool:
            raise InputError(f"two tools are named {quote(tool.name)}")
    if not found:
        raise InputError("a tool plan needs at least one tool")
    return found


def _is_json(value: Any) -> bool:
    if isinstance(value, list | dict):
        return all(map(_is_json, value.values() if isinstance(value, dict) else value))
    return type(value) in (str, int, float, LongFloat, bool, type(None))


def copied(values: dict[str, Any]) -> dict[str, Any]:
    """A tool may change what it is given, and a record of the call must not change with it."""
    return {name: deepcopy(value) if _is_json(value) else value for name, value in values.items()}
