"""Where jobs run: in the caller's thread, in threads of their own, or on a Dask cluster."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, Protocol
from uuid import uuid4

from soundplan.evaluation.cluster import ClusterError, connect, threads_of
from soundplan.evaluation.trials import Job, TrialResult, run_job
from soundplan.pddl.errors import InputError

Ending = tuple[Job, TrialResult | BaseException | None]
"""None means that the job's worker died, with an unknown part of its budget spent."""


class Pool(Protocol):
    size: int  # jobs that may be in flight

    def send(self, job: Job) -> None: ...

    def receive(self) -> Ending:
        """Waits for any job to end."""


class _Threads:
    def __init__(self, size: int) -> None:
        self.size = size
        self.closed = threading.Event()
        self._endings: SimpleQueue[Ending] = SimpleQueue()

    def send(self, job: Job) -> None:
        if self.size == 1:  # so that a callable need not be safe in threads
            self._endings.put((job, run_job(job)))
        else:
            # An executor's threads would hold up Ctrl-C until every call had returned.
            threading.Thread(target=self._work, args=(job,), daemon=True).start()

    def receive(self) -> Ending:
        return self._endings.get()

    def _work(self, job: Job) -> None:
        try:
            self._endings.put((job, run_job(job, self.closed.is_set)))
        except BaseException as error:
            self._endings.put((job, error))


class _Cluster:
    def __init__(self, client: Any, size: int | None) -> None:
        self.size = size or threads_of(client)
        self._client = client
        self._out: dict[str, tuple[Job, Any]] = {}
        self._ended: SimpleQueue[str] = SimpleQueue()

    def send(self, job: Job) -> None:
        ticket = f"trial-{uuid4().hex}"
        _event(ticket, self._client).set()
        future = self._client.submit(_run_once, job, ticket, key=ticket, pure=False)
        self._out[ticket] = job, future
        future.add_done_callback(lambda _: self._ended.put(ticket))

    def receive(self) -> Ending:
        from distributed import KilledWorker

        job, future = self._out.pop(self._ended.get())
        if future.cancelled():
            raise ClusterError("the Dask scheduler cancelled a trial")
        try:
            return job, future.result()
        except KilledWorker:
            return job, None
        except Exception as error:
            return job, error


@contextmanager
def open_pool(size: int | None, scheduler: str | None) -> Iterator[Pool]:
    """By default the size is 1, or on a cluster its number of threads."""
    if size is not None and not (isinstance(size, int) and size >= 1):
        raise InputError(f"the number of workers must be 1 or more, not {size}")
    if scheduler is not None:
        with connect(scheduler) as client:
            yield _Cluster(client, size)
        return
    pool = _Threads(size or 1)
    try:
        yield pool
    finally:
        pool.closed.set()


def _run_once(job: Job, ticket: str) -> TrialResult | None:
    """Dask silently runs a dead worker's task again, which would spend calls nobody reserved.

    So a run uses up the job's ticket, and a second run only reports the loss to the driver.
    """
    event = _event(ticket)
    if not event.is_set():
        return None
    event.clear()
    return run_job(job)


def _event(name: str, client: Any = None) -> Any:
    import distributed

    event: Any = distributed.Event
    return event(name, client=client)
