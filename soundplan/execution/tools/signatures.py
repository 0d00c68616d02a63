"""A function's annotations as a JSON Schema, and JSON as the values that they name."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, PydanticUserError, TypeAdapter, ValidationError, with_config
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from typing_extensions import TypedDict  # before Python 3.12, pydantic refuses typing's own


class ToolSignature:
    """Raises `ValueError` or `NameError` if the function's annotations cannot be read."""

    def __init__(self, function: Callable[..., Any]) -> None:
        parameters = inspect.signature(function, eval_str=True).parameters.values()
        named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        is_open = any(p.kind is p.VAR_KEYWORD for p in parameters)
        arguments: Any = TypedDict("arguments", {p.name: _field(p) for p in named})  # type: ignore[misc]
        config = ConfigDict(extra="allow" if is_open else "forbid")
        configured: Any = with_config(config)(arguments)
        self._adapter: TypeAdapter[dict[str, Any]] = TypeAdapter(configured)
        self.schema = {"required": [], **self._adapter.json_schema(schema_generator=_Plainly)}
        del self.schema["title"]

    def values(self, arguments: dict[str, Any]) -> dict[str, Any] | tuple[str, str]:
        """The arguments in their annotated types; or else a path to one, and what it lacks."""
        try:
            return self._adapter.validate_python(arguments)
        except ValidationError as error:
            first = error.errors()[0]
            return ".".join(["$", *map(str, first["loc"])]), first["msg"]


class _Plainly(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> dict[str, Any]:
        return {}


def _field(parameter: inspect.Parameter) -> Any:
    annotation: Any = Any if parameter.annotation is parameter.empty else parameter.annotation
    try:
        TypeAdapter(annotation)
    except PydanticUserError:  # such as a connection, which only an earlier result can give
        annotation = Any
    if isinstance(parameter.default, FieldInfo):
        return Annotated[annotation, parameter.default]
    return annotation if parameter.default is parameter.empty else NotRequired[annotation]
