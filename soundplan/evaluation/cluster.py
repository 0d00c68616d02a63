"""A connection to a Dask cluster, and work spread over it in order."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from soundplan.pddl.errors import InputError
from soundplan.wording import install_hint

A = TypeVar("A")
B = TypeVar("B")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 30  # for a worker to come back, once none is left
_BATCH = 500  # items; enough that a task's work outweighs what Dask spends on it
_log = logging.getLogger(__name__)


class ClusterError(ConnectionError):
    """The scheduler cannot be reached, or its workers cannot do the work."""


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A `distributed.Client`."""
    from concurrent.futures import CancelledError

    try:
        import distributed
    except ImportError:
        raise InputError(f"a scheduler needs an extra; {install_hint('dask')}") from None
    client = _client(distributed, address)
    log = logging.getLogger("distributed.client")
    try:
        yield client
    except (CancelledError, distributed.KilledWorker) as error:
        raise ClusterError(f"the Dask cluster failed: {error}") from None
    except Exception:
        if client.status == "running":
            raise
        raise ClusterError("lost the connection to the Dask scheduler") from None
    finally:
        # Closing a client that is trying to reconnect logs a traceback, which says nothing new.
        was_disabled, log.disabled = log.disabled, True
        try:
            client.close()
        finally:
            log.disabled = was_disabled


def _client(distributed: Any, address: str) -> Any:
    try:
        # Checked first: a client that fails on its address takes 20 seconds to give up.
        distributed.comm.resolve_address(address)
        return distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ValueError, OverflowError):
        raise InputError("a scheduler's address looks like tcp://127.0.0.1:8786") from None
    except OSError as error:
        raise ClusterError(f"cannot reach the Dask scheduler: {error}") from None


class WorkerWatch:
    """Counts a cluster's threads. Dask itself waits for a worker for ever, and says nothing."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._checked = time.monotonic()
        self._emptied: float | None = None
        self.threads: int = sum(client.nthreads().values())
        if not self.threads:  # they may be in a batch system's queue
            _log.warning("the Dask cluster has no workers yet; waiting for one")

    def check(self) -> None:
        """Raises `ClusterError` some time after the last worker has gone."""
        if (now := time.monotonic()) < self._checked + 1:
            return
        had, self.threads, self._checked = self.threads, sum(self._client.nthreads().values()), now
        if self.threads:
            self._emptied = None
        elif had:
            self._emptied = now
            _log.warning("the Dask cluster has no workers left; waiting %d s", _WORKER_SECONDS)
        elif self._emptied is not None and now > self._emptied + _WORKER_SECONDS:
            raise ClusterError("the Dask cluster has no workers left; start some, and run it again")

    def result(self, future: Any) -> Any:
        while not future.done():
            self.check()
            with suppress(TimeoutError):
                return future.result(timeout=1)
        return future.result()


def spread(function: Callable[[A], B], items: Iterable[A], address: str) -> Iterator[B]:
    """`map` on the cluster, with a few batches out at a time. `function` may run twice on one."""
    rest = iter(items)
    with connect(address) as client:
        watch = WorkerWatch(client)
        out: deque[Any] = deque()
        while batch := list(islice(rest, _BATCH)):
            out.append(client.submit(partial(_mapped, function), batch, pure=False))
            if len(out) >= 2 * watch.threads + 2:
                yield from watch.result(out.popleft())
        while out:
            yield from watch.result(out.popleft())


def _mapped(function: Callable[[A], B], batch: list[A]) -> list[B]:
    return [function(item) for item in batch]
