"""Awaiting what a user's async function returned, from the plain code that runs plans.

Under `soundplan.aio` it runs on the caller's event loop. Otherwise it runs on a loop of ours, which
outlives the run, so that a client that the steps share stays usable.
"""

import asyncio
import inspect
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from soundplan.models import bridge


class Cancelled(BaseException):
    """An async step reached its time limit, and was cancelled."""


class StepLimit(NamedTuple):
    ends: float = math.inf  # by `time.monotonic`
    started: Callable[[Future[Any]], None] = lambda _: None  # is told of work that can be cancelled


# Not an argument, since it has to reach a tool through the `act` that calls it.
_limit: ContextVar[StepLimit | None] = ContextVar("limit", default=None)


@contextmanager
def within(limit: StepLimit) -> Iterator[None]:
    token = _limit.set(limit)
    try:
        yield
    finally:
        _limit.reset(token)


def awaited(value: Any) -> Any:
    """`value`, or its result if it is awaitable."""
    if inspect.isasyncgen(value):
        raise TypeError("an async generator does nothing until it is read; return a value")
    if not inspect.isawaitable(value):
        return value
    ends, started = _limit.get() or StepLimit()

    async def work() -> tuple[Any, BaseException | None]:
        timeout = asyncio.timeout(None if ends == math.inf else ends - time.monotonic())
        try:
            async with timeout:
                return await value, None
        except TimeoutError as error:
            return None, Cancelled() if timeout.expired() else error
        except (KeyboardInterrupt, SystemExit) as error:  # which would end the event loop
            return None, error

    result, error = bridge.elsewhere(work, started)
    if error:
        raise error
    return result
