"""The bridge between plain and async code, so that the loop is written once.

`soundplan.aio` runs a plain function in a thread, with a `Bridge` back to the caller's event loop.
All waiting goes through `wait`, which ends when the caller cancels or the deadline passes.
"""

import asyncio
import inspect
import math
import os
import threading
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent import futures
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import cache, partial, wraps
from typing import Any, TypeVar

T = TypeVar("T")

# Not arguments, since they have to reach an `Endpoint` through any function that wraps it.
_bridge: ContextVar["Bridge | None"] = ContextVar("bridge", default=None)
_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
_depth: ContextVar[int] = ContextVar("depth", default=0)
_starting = threading.Lock()
_NEEDS_AIO = "an async function needs the async entry points, in soundplan.aio"


class DeadlinePassed(BaseException):
    """Ends a wait at the deadline. Like a cancellation, it gets past `except Exception`."""


class Bridge:
    """Runs one plain function for a coroutine. Make it on the caller's event loop."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._outcome: asyncio.Future[Any] = self._loop.create_future()
        self._tasks: set[asyncio.Task[Any]] = set()
        self.closed: Future[None] = Future()

    async def run(self, function: Callable[[], T]) -> T:
        """`function`, in a thread of its own. If this is cancelled, so is all that it waits for."""
        context = copy_context()
        context.run(_bridge.set, self)
        context.run(_deadline.set, math.inf)
        self._outcome = asyncio.wrap_future(context.run(_in_thread, function))
        try:
            result: T = await self._outcome
            return result
        finally:
            self.closed.set_result(None)
            for task in self._tasks:
                if not task.cancelling():
                    task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def on_loop(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """A plain stand-in, for any thread, that has `function` run on the caller's loop."""

        @wraps(function)
        def stand_in(*arguments: Any, **keywords: Any) -> Any:
            return self._await(partial(function, *arguments, **keywords))

        return stand_in

    def call(self, function: Callable[[], Any]) -> Any:
        """Slow work, from any thread. An async function runs on the caller's loop.

        A plain one would block that loop, so it gets a thread, which a cancellation leaves behind.
        """
        self.check()
        if inspect.iscoroutinefunction(function):
            return self._await(function)
        value = _wait(_in_thread(function), self)
        return self._await(lambda: value) if inspect.isawaitable(value) else value

    def check(self) -> None:
        """Raises `CancelledError` from the moment that the caller cancels."""
        if self._outcome.cancelled() or self.closed.done():
            raise asyncio.CancelledError

    def _await(self, function: Callable[[], Any]) -> Any:
        return _wait(self.submit(function), self)

    def submit(self, function: Callable[[], Any]) -> Future[Any]:
        async def work() -> Any:
            self.check()
            _bridge.set(None)  # code on the loop must not wait for the loop
            if task := asyncio.current_task():
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)
            value = function()
            if inspect.isasyncgen(value):
                return [item async for item in value]
            if inspect.isgenerator(value):
                return list(value)
            return await value if inspect.isawaitable(value) else value

        self.check()
        return asyncio.run_coroutine_threadsafe(work(), self._loop)


def call(function: Callable[[], Any]) -> Any:
    """`Bridge.call` under `soundplan.aio`, and otherwise an ordinary call."""
    return bridge.call(function) if (bridge := _bridge.get()) else plain(function())


def plain(value: T) -> T:
    """What a user's function returned, unless it is async where nothing can await it."""
    if inspect.isawaitable(value) or inspect.isasyncgen(value):
        if inspect.iscoroutine(value):
            value.close()
        raise TypeError(_NEEDS_AIO)
    return value


def require_plain(*functions: object) -> None:
    """Refuses an async function before any work is paid for, where that can be told."""
    if any(inspect.iscoroutinefunction(f) or inspect.isasyncgenfunction(f) for f in functions):
        raise TypeError(_NEEDS_AIO)


def check() -> None:
    """Lets long work in a bridge's thread end once its caller has cancelled."""
    if bridge := _bridge.get():
        bridge.check()


@contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """A wait inside it raises `DeadlinePassed` once `seconds` have gone by."""
    token = _deadline.set(min(_deadline.get(), time.monotonic() + seconds))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    return max(_deadline.get() - time.monotonic(), 0)


def in_background(work: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """Wait for our own network code, all of which runs on one event loop in a thread of its own."""
    check()
    return _wait(_submit(work(), "network"), _bridge.get())


def elsewhere(work: Callable[[], Coroutine[Any, Any, T]], started: Callable[[Any], None]) -> T:
    """Wait for a user's async code: on the caller's loop if there is one, or else on one of ours.

    `started` is given its future. Code that blocks one of our loops to come here gets the next.
    """
    bridge, depth = _bridge.get(), _depth.get()

    async def nested() -> T:
        _depth.set(depth + 1)
        return await work()

    future: Future[T] = bridge.submit(work) if bridge else _submit(nested(), f"steps-{depth}")
    started(future)
    return _wait(future, bridge)


def _submit(work: Coroutine[Any, Any, T], loop_name: str) -> Future[T]:
    with _starting:
        loop = _background_loop(os.getpid(), loop_name)
    return asyncio.run_coroutine_threadsafe(work, loop)


@cache
def _background_loop(process: int, name: str) -> asyncio.AbstractEventLoop:
    """Each process has its own, since a fork does not take the thread along."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=f"soundplan-{name}", daemon=True).start()
    return loop


def _wait(future: Future[T], bridge: Bridge | None) -> T:
    """However the wait ends, by Ctrl-C too, the work is cancelled."""
    # `futures.wait` does not wake for a future that was cancelled, but a callback is called.
    ended: Future[None] = Future()
    future.add_done_callback(lambda _: ended.set_result(None))
    watched = [ended, bridge.closed] if bridge else [ended]
    # Windows does not wake the main thread for Ctrl-C, so that one waits in short slices.
    longest = 1 if threading.current_thread() is threading.main_thread() else 3600
    try:
        while seconds_left() and not any(each.done() for each in watched):
            futures.wait(watched, min(seconds_left(), longest), futures.FIRST_COMPLETED)
        if bridge:
            bridge.check()
        if not future.done():
            raise DeadlinePassed
        if future.cancelled():
            raise asyncio.CancelledError
        return future.result()
    finally:
        future.cancel()


def _in_thread(function: Callable[[], T]) -> Future[T]:
    """Not a pool's thread: a pool would cap how many run at once, and hold up the exit."""
    outcome: Future[T] = Future()

    def work() -> None:
        with suppress(futures.InvalidStateError):  # nobody waits for it any more
            try:
                outcome.set_result(function())
            except BaseException as error:
                outcome.set_exception(error)

    threading.Thread(target=copy_context().run, args=(work,), daemon=True).start()
    return outcome
