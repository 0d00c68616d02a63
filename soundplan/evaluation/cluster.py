"""A connection to a Dask cluster, and work spread over it in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from soundplan.pddl.errors import InputError

A = TypeVar("A")
B = TypeVar("B")

_CONNECT_SECONDS = 10
_BATCH = 500  # items; enough that a task's work outweighs what Dask spends on it


class ClusterError(ConnectionError):
    """The scheduler cannot be reached, or its workers cannot do the work."""


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """A `distributed.Client`."""
    import logging
    from concurrent.futures import CancelledError

    try:
        import distributed
    except ImportError:
        raise InputError("a scheduler needs an extra: pip install 'soundplan[dask]'") from None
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


def threads_of(client: Any) -> int:
    return max(1, sum(client.nthreads().values()))


def spread(function: Callable[[A], B], items: Iterable[A], address: str) -> Iterator[B]:
    """`map` on the cluster, with a few batches out at a time. `function` may run twice on one."""
    rest = iter(items)
    with connect(address) as client:
        most_out = 2 * threads_of(client) + 2
        out: deque[Any] = deque()
        while batch := list(islice(rest, _BATCH)):
            out.append(client.submit(partial(_mapped, function), batch, pure=False))
            if len(out) >= most_out:
                yield from out.popleft().result()
        while out:
            yield from out.popleft().result()


def _mapped(function: Callable[[A], B], batch: list[A]) -> list[B]:
    return [function(item) for item in batch]
