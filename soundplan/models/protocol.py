"""The protocol of a model: any callable from chat messages to text, and its outages."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from soundplan.models.replies import Message, Reply

Model = Callable[[list[Message]], "str | Reply"]

EVERY_MODEL = ""
"""In a mapping from the names of models, the key of what holds for any other."""

_LONGEST_WAIT = 120  # seconds
# Not an argument, since it has to reach an `Endpoint` through any function that wraps it.
_paying_once = ContextVar("paying_once", default=False)


class ModelError(Exception):
    """An outage: no reply came, which is not the model's failure.

    It is `fatal` if further calls would fail too, as with a refused key or a spent quota.
    """

    def __init__(self, message: str = "the model did not answer", fatal: bool = False) -> None:
        super().__init__(message)
        self.fatal = fatal


class ContextFull(ModelError):
    """The conversation is longer than the model can read."""


class PassingOutage(ModelError):
    """Worth another try, after `wait` seconds if the endpoint has said how long.

    It is `general` if it is not about one request, as with a rate limit or a server that is down.
    A wait of over two minutes makes it fatal.
    """

    def __init__(self, message: str, wait: float | None = None, general: bool = False) -> None:
        fatal = wait is not None and wait > _LONGEST_WAIT
        advice = f" (it asks for a wait of {wait:,.0f} seconds)" if fatal else ""
        super().__init__(message + advice, fatal)
        self.wait, self.general = wait, general


class LostReply(PassingOutage):
    """The request went out and its reply did not arrive whole, so it may have been charged."""

    @property
    def may_retry(self) -> bool:
        return not _paying_once.get()


@contextmanager
def paying_once() -> Iterator[None]:
    """Inside it no request is sent again that may have been charged."""
    token = _paying_once.set(True)
    try:
        yield
    finally:
        _paying_once.reset(token)


def fields_for(model: Callable[..., object], fields: Mapping[str, Any]) -> dict[str, Any]:
    """Those `fields` of a request, such as `response_format`, that `model` takes as keywords."""
    try:
        parameters = inspect.signature(model).parameters if fields else None
    except (TypeError, ValueError):
        parameters = None
    if not parameters:
        return {}
    takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
    return {name: value for name, value in fields.items() if takes_any or name in parameters}
