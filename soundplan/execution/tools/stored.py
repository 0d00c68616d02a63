"""A tool's result as JSON, and back. Reading one imports nothing, and runs no stored code."""

import inspect
import json
import sys
from contextlib import suppress
from functools import reduce
from typing import Any

from soundplan.execution.tools.references import as_data
from soundplan.execution.tools.tool import Tool

_ANNOTATED = "annotated"


def store(value: Any, tool: Tool) -> dict[str, Any]:
    """Its `type` says how to read it back, and is None if no way gives an equal value."""
    own = f"{type(value).__module__}:{type(value).__qualname__}"
    for kind in ("json", _ANNOTATED, own):
        with suppress(Exception):  # a user's validators and `==` may raise anything
            plain = kind == "json"
            text = (
                json.dumps(value)
                if plain
                else _adapter(kind, tool).dump_json(value, warnings=False)
            )
            stored = {"type": kind, "value": json.loads(text)}
            exact, back = restore(stored, tool)
            if exact and type(back) is type(value) and back == value:
                return stored
    return {"type": None, "value": as_data(value)}


def restore(stored: dict[str, Any], tool: Tool) -> tuple[bool, Any]:
    """Whether the result could be read back; and it, or else its likeness in JSON."""
    kind, value = stored["type"], stored["value"]
    if kind not in (None, "json"):
        with suppress(Exception):
            return True, _adapter(kind, tool).validate_json(json.dumps(value))
    return kind == "json", value


def _adapter(kind: str, tool: Tool) -> Any:
    from pydantic import TypeAdapter

    if kind == _ANNOTATED:
        return TypeAdapter(inspect.signature(tool.function, eval_str=True).return_annotation)
    module, _, name = kind.partition(":")
    if not isinstance(found := reduce(getattr, name.split("."), sys.modules[module]), type):
        raise TypeError(f"{kind} is not a class")
    return TypeAdapter(found)
