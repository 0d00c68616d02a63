"""One guarded call at a time, across threads and event loops. No waiting blocks a loop."""

import asyncio
import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

from soundplan.guard.decision import Unfit

T = TypeVar("T")


@dataclass(eq=False, slots=True)
class _Turn:
    """The calls that a tool makes take turns inside its own, which lasts until they are over."""

    outer: "_Turn | None" = None
    thread: int | None = field(default_factory=threading.get_ident)
    come: Future[None] = field(default_factory=Future)
    inner: deque["_Turn"] = field(default_factory=deque)
    users: set[object] = field(default_factory=set)  # the call, and its work that is under way

    @property
    def left(self) -> bool:
        return not self.users


_current: ContextVar[tuple[tuple["Turns", _Turn], ...]] = ContextVar("turns", default=())


class Turns:
    def __init__(self) -> None:
        self._mutex, self._root = threading.Lock(), _Turn()

    @contextmanager
    def queued(self, blocking: bool) -> Iterator[Future[None]]:
        """A place in the queue, and a future that is done when its turn has come."""
        with self._mutex:
            outer = dict(_current.get()).get(self, self._root)
            while outer.left and outer.outer:  # this is a task that has outlived its tool
                outer = outer.outer
            turn = _Turn(outer, users={self})
            if blocking and _has_thread(outer, threading.get_ident()):
                raise Unfit("another call is under way on this event loop; make this tool async")
            turn.come.set_running_or_notify_cancel()  # a waiter that is cancelled leaves it be
            outer.inner.append(turn)
            self._advance(outer)
        token = _current.set((*_current.get(), (self, turn)))
        try:
            yield turn.come
        finally:
            self._leave(turn, self)
            _current.reset(token)

    def kept_for(self, work: T) -> T:
        """If `work` is a task or a future, the present turn lasts until it is done."""
        if isinstance(work, Future | asyncio.Future):
            turn = dict(_current.get())[self]
            with self._mutex:
                turn.users.add(work)
                if turn.users == {self, work} and isinstance(work, Future):
                    turn.thread = None  # it needs this thread no more, so the next call may wait
            work.add_done_callback(lambda done: self._leave(turn, done))
        return work

    def _leave(self, turn: _Turn, user: object) -> None:
        with self._mutex:
            turn.users.remove(user)
            self._advance(turn)

    def _advance(self, turn: _Turn) -> None:
        while turn.left and not turn.inner and turn.outer:
            turn.outer.inner.remove(turn)
            turn = turn.outer
        if turn.inner and not turn.inner[0].come.done():
            turn.inner[0].come.set_result(None)


def _has_thread(turn: _Turn, thread: int) -> bool:
    """Whether a call that is ahead needs this thread, so that blocking it would never end."""
    return any(one.thread == thread or _has_thread(one, thread) for one in turn.inner)
