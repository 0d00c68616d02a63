"""Tools: functions, each with a JSON Schema of its arguments."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

from soundplan.pddl.errors import InputError
from soundplan.wording import quote

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

NAME = r"[^\W\d][\w.-]*"
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


@dataclass(frozen=True)
class Tool:
    """A function that a plan may call. Its name, docstring and signature fill in the fields.

    `parameters` is the JSON Schema of an object that holds the arguments by name. `seconds` is how
    long a call is expected to take. A call of an `irreversible` tool needs confirmation.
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
            object.__setattr__(self, "parameters", _signature_schema(name, self.function))
        self._validator  # noqa: B018 - a faulty schema is the caller's error, not the model's

    @property
    def properties(self) -> Mapping[str, Any]:
        found: Mapping[str, Any] = self.parameters.get("properties", {})
        return found

    def takes_text(self, parameter: str) -> bool:
        schema = self.properties.get(parameter)
        return isinstance(schema, Mapping) and schema.get("type") == "string"

    def errors(self, arguments: dict[str, Any]) -> "list[ValidationError]":
        return sorted(
            self._validator.iter_errors(arguments), key=lambda e: (e.json_path, e.message)
        )

    def call(self, arguments: dict[str, Any]) -> Any:
        named = dict(arguments)
        leading = [named.pop(p.name, p.default) for p in self._positional_only]
        result = self.function(*leading, **named)
        if inspect.iscoroutine(result):
            import asyncio

            return asyncio.run(result)
        return result

    @cached_property
    def _positional_only(self) -> list[inspect.Parameter]:
        try:
            parameters = inspect.signature(self.function).parameters.values()
        except ValueError:
            return []
        return [p for p in parameters if p.kind is p.POSITIONAL_ONLY]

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


def _signature_schema(name: str, function: Callable[..., Any]) -> dict[str, Any]:
    try:
        parameters = inspect.signature(function, eval_str=True).parameters.values()
    except (ValueError, NameError) as error:
        raise InputError(
            f"cannot read the signature of {name} ({error}): use Tool(function, parameters=...)"
        ) from None
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return {
        "type": "object",
        "properties": {p.name: _type_schema(p.annotation) for p in named},
        "required": [p.name for p in named if p.default is p.empty],
        "additionalProperties": any(p.kind is p.VAR_KEYWORD for p in parameters),
    }


def _type_schema(annotation: Any) -> dict[str, Any]:
    """A type that JSON does not have is left unchecked."""
    origin, parts = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Annotated:
        return _type_schema(parts[0])
    if origin is Literal:
        return {"enum": list(parts)}
    if origin in (Union, UnionType):
        return {"anyOf": [_type_schema(part) for part in parts]}
    if origin in (list, Sequence, Iterable):
        return {"type": "array", "items": _type_schema(parts[0]) if parts else {}}
    if origin in (dict, Mapping):
        return {"type": "object", "additionalProperties": _type_schema(parts[1]) if parts else {}}
    return {"type": _TYPES[origin]} if isinstance(origin, type) and origin in _TYPES else {}
