"""References to results in a tool plan: `#E1`, and parts such as `#E1.email` or `#E1[0]`."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from decimal import Decimal
from typing import Any

from soundplan.wording import counted, did_you_mean, quote, shorten

PLACEHOLDER = re.compile(r"#[Ee][0-9]+")  # it takes every digit, so #E1 is never found in #E10
_PART = re.compile(r"""\.[^\W\d]\w*|\[(?:-?[0-9]{1,18}|"[^"\\\]]*"|'[^'\\\]]*')\]""")
REFERENCE = re.compile(f"{PLACEHOLDER.pattern}(?:{_PART.pattern})*")
_DEEPEST = 32


class LongFloat(float):
    """A number with more digits than a float keeps. A `Decimal` that is made of it has them all."""

    digits: str

    def __str__(self) -> str:
        return self.digits


def from_json(text: str) -> Any:
    return json.loads(text, parse_float=_float)


def _float(digits: str) -> float:
    with suppress(ArithmeticError):  # an exponent that no Decimal has
        if Decimal(repr(number := LongFloat(digits))) != Decimal(digits):
            number.digits = digits
            return number
    return float(digits)


def placeholders(value: Any, depth: int = 0) -> Iterator[str]:
    if depth > _DEEPEST:
        raise ValueError(f"its arguments are nested more than {_DEEPEST} deep")
    if isinstance(value, str):
        yield from map(str.upper, PLACEHOLDER.findall(value))
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from placeholders(part, depth + 1)


def filled(value: Any, results: Mapping[str, Any], text: bool = False) -> Any:
    """One pass over the plan's own value: nothing that a result holds is looked at again.

    Raises `ValueError` for a part that a result does not have.
    """
    match value:
        case str() if REFERENCE.fullmatch(value):
            result = _resolved(value, results)
            return as_text(result) if text else result
        case str():
            return REFERENCE.sub(lambda found: _in_text(found[0], results), value)
        case list():
            return [filled(part, results) for part in value]
        case dict():
            return {key: filled(part, results) for key, part in value.items()}
    return value


def as_json(value: Any) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, default=lambda v: _fields(v) or str(v))
    except (TypeError, ValueError):  # keys that are not text, or a value that holds itself
        return json.dumps(str(value), ensure_ascii=False)


def as_data(value: Any) -> Any:
    """Its likeness in the values that JSON has."""
    return json.loads(as_json(value))


def as_text(value: Any) -> str:
    return as_json(value) if isinstance(value, list | tuple | dict | bool | None) else str(value)


def _in_text(reference: str, results: Mapping[str, Any]) -> str:
    """After a plain word or number, what looks like a part is more text: `out/#E1.txt`."""
    name, *_ = _PART.split(reference)
    result = results[name.upper()]
    if isinstance(_decoded(result), str | int | float):
        return as_text(result) + reference.removeprefix(name)
    return as_text(_resolved(reference, results))


def _resolved(reference: str, results: Mapping[str, Any]) -> Any:
    place, *_ = _PART.split(reference)
    value = results[place.upper()]
    for part in _PART.findall(reference):
        key = part[1:] if part[0] == "." else part[2:-2] if part[1] in "\"'" else int(part[1:-1])
        value, place = _part(_decoded(value), key, place), place + part
    return value


def _part(value: Any, key: str | int, place: str) -> Any:
    named: Mapping[Any, Any] = value if isinstance(value, Mapping) else _fields(value)
    is_list = isinstance(value, list | tuple)
    if key in named:
        return named[key]
    if is_list and isinstance(key, int) and -len(value) <= key < len(value):
        return value[key]
    if named:
        known = [*map(str, named)]
        why = did_you_mean(str(key), known) or f"; it has {shorten(', '.join(known), 300)}"
    elif is_list:
        why = f"; it is a list of {counted(len(value), 'item')}"
    else:
        why = f"; it is {shorten(as_json(value))}"
    raise ValueError(f"{shorten(place)} has no part {quote(str(key))}{why}")


def _decoded(value: Any) -> Any:
    """Many tools return JSON as text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return from_json(value)
    return value


def _fields(value: Any) -> dict[str, Any]:
    """The declared, public fields of a record. A model's text reaches no other attribute."""
    kind = type(value)
    if is_dataclass(kind):
        names = [field.name for field in fields(kind) if field.repr]
    elif declared := getattr(kind, "model_fields", None):
        names = [name for name, field in declared.items() if field.repr]
    else:
        names = getattr(kind, "_fields", [])
    return {name: getattr(value, name) for name in names if not name.startswith("_")}
