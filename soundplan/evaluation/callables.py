"""Telling an edited model, strategy or critic from the one of that name that a store knows."""

import dis
import inspect
import logging
import re
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from soundplan.evaluation.trials import endpoint_settings, key_of
from soundplan.models.endpoint import Endpoint
from soundplan.pddl import InputError
from soundplan.wording import quote

Versions = Mapping[str, str | None]
"""By a digest of a callable's code, oldest first: what its cells call it. The first has no name."""

_PYTHON = f"{sys.implementation.cache_tag}-"
_LIBRARIES = (
    *(sysconfig.get_path(n) for n in ("stdlib", "purelib")),
    str(Path(__file__).parents[1]),
)
_SECRET = re.compile(r"key|secret|password|token$", re.I)
_log = logging.getLogger(__name__)


def version_of(name: str, thing: object, known: Versions, same_as: str | None) -> Versions:
    """The one entry for `thing`. `same_as` is the digest of earlier code to go on with."""
    digest = _PYTHON + key_of(*_parts(thing, {}))[:8]
    latest = next(reversed([*known]), None)
    if same_as is not None:
        if known and same_as not in known:
            raise InputError(f"the store knows the code of {quote(name)} as {' and '.join(known)}")
        return {digest: known.get(same_as)}
    if digest in known:
        return {digest: known[digest]}
    # Neither a store that recorded no code nor another Python's bytecode shows an edit.
    if not any(other.startswith(_PYTHON) for other in known):
        return {digest: latest and known[latest]}
    _log.warning(
        "%s has been edited, so its trials are run again in cells of their own; "
        "if it does the same as before, same_as={%r: %r} goes on with the stored ones",
        *(quote(name), name, latest),
    )
    return {digest: digest.removeprefix(_PYTHON)}


def _parts(thing: object, seen: dict[int, object]) -> Iterator[object]:
    """The user's code that `thing` reaches, and its constants. Not what a run may change."""
    if isinstance(thing, str | int | float):
        yield repr(thing)
        return
    if id(thing) in seen:
        return
    seen[id(thing)] = thing
    match thing:
        case Endpoint():
            yield thing.name, endpoint_settings(thing)
        case tuple():
            yield from _all(dict(enumerate(thing)), seen)
        case partial():
            yield from _all({**dict(enumerate((thing.func, *thing.args))), **thing.keywords}, seen)
        case MethodType():
            yield from _all({0: thing.__func__, 1: thing.__self__}, seen)
        case FunctionType() if _is_users(thing.__code__.co_filename):
            yield _bytecode(thing.__code__)
            yield from _all(_used_by(thing), seen)
        case type():
            yield from _all(_methods(thing), seen)
        case _ if inner := _wrapped(thing):
            yield from _parts(inner, seen)
        case _ if methods := _methods(type(thing)):
            yield from _all(methods | _settings(thing, [*methods.values()]), seen)


def _all(named: Mapping[Any, object], seen: dict[int, object]) -> Iterator[object]:
    for name, value in named.items():
        if not (isinstance(value, str) and _SECRET.search(str(name))):
            yield from _parts(value, seen)


def _is_users(file: str | None) -> bool:
    return bool(file) and not str(file).startswith((*_LIBRARIES, "<frozen"))


def _bytecode(code: CodeType) -> list[object]:
    """Without comments, docstrings or the places of lines."""

    def argument(value: object) -> object:
        if isinstance(value, CodeType):
            return _bytecode(value)
        return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)

    return [(each.opname, argument(each.argval)) for each in dis.get_instructions(code)]


def _names(code: CodeType, operation: str) -> Iterator[str]:
    """Those that it, or a function inside it, has such instructions for."""
    for each in dis.get_instructions(code):
        if isinstance(each.argval, CodeType):
            yield from _names(each.argval, operation)
        elif each.opname.startswith(operation) and isinstance(each.argval, str):
            yield each.argval


def _used_by(function: FunctionType) -> dict[object, object]:
    code = function.__code__
    names, stored = [*_names(code, "LOAD")], {*_names(code, "STORE")}
    spaces = [function.__globals__]
    for module in map(function.__globals__.get, names):
        if isinstance(module, ModuleType) and _is_users(vars(module).get("__file__")):
            spaces.append(vars(module))
    used: dict[object, object] = {
        name: space[name]
        for space in spaces
        for name in names
        if name in space and (name.isupper() or callable(space[name]))
    }
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            used[name] = None if isinstance(cell.cell_contents, bool) else cell.cell_contents
        except ValueError:  # it has no value yet
            continue
    defaults = {p.name: p.default for p in inspect.signature(function).parameters.values()}
    return {name: value for name, value in used.items() if name not in stored} | defaults


def _methods(kind: type) -> dict[object, FunctionType]:
    return {
        name: value
        for base in reversed(kind.__mro__)
        for name, value in vars(base).items()
        if isinstance(value, FunctionType) and _is_users(value.__code__.co_filename)
    }


def _settings(thing: object, methods: Sequence[FunctionType]) -> dict[object, object]:
    """The arguments that an object was made with, and has kept unchanged."""
    given = {name for m in methods if m.__name__ == "__init__" for name in m.__code__.co_varnames}
    later = (m.__code__ for m in methods if m.__name__ != "__init__")
    changed = {name for code in later for name in _names(code, "STORE_ATTR")}
    return {name: getattr(thing, name, None) for name in sorted(given - changed)}


def _wrapped(thing: object) -> object:
    """A wrapper that takes a function's name, as a cache or a counter does, stands for it."""
    held = getattr(thing, "__dict__", {}) if callable(thing) else {}
    name = held and (held.get("name") or getattr(thing, "__name__", None))
    functions = (value for value in held.values() if isinstance(value, FunctionType))
    return next((function for function in functions if function.__name__ == name), None)
