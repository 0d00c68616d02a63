"""Where jobs run: in the caller's thread, in threads of their own, or on a Dask cluster.

Wherever it runs, a job makes no further call until the driver has stored its last one.
"""

import logging
import mmap
import pickle
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Protocol
from uuid import uuid4

from soundplan.evaluation.cluster import ClusterError, WorkerWatch, connect
from soundplan.evaluation.jobs import Job, NextCall, run_job
from soundplan.evaluation.trials import PaidCall, TrialResult
from soundplan.pddl.errors import InputError

Ending = tuple[Job, TrialResult | BaseException | None]
"""None means that the job's worker died, with an unknown part of its budget spent."""
Keeper = Callable[[Job, PaidCall | NextCall], bool]
"""Stores a call or hears of the next, in the driver's thread, and says if the job may go on."""

_SPARE_MEMORY = 640 * 2**20  # for the HTTP client, the store, and the report with its SciPy
_WORKER_MEMORY = 2**20  # for a conversation
_DRIVER_PATIENCE = 20  # seconds that a cluster's worker waits for its call to be stored
_log = logging.getLogger(__name__)


class Pool(Protocol):
    @property
    def size(self) -> int:
        """The jobs that may be in flight."""

    def send(self, job: Job) -> None: ...

    def receive(self, keep: Keeper) -> Ending:
        """Waits for any job to end, and meanwhile gives `keep` each call that returns."""


class _Caller:
    """One job at a time, so that a callable need not be safe in threads."""

    size = 1

    def send(self, job: Job) -> None:
        self._job = job

    def receive(self, keep: Keeper) -> Ending:
        return self._job, run_job(self._job, partial(keep, self._job))


class _Threads:
    """All start before the first call, since a lack of memory later would lose paid replies."""

    def __init__(self, wanted: int) -> None:
        self.size = 0
        self._jobs: SimpleQueue[Job | None] = SimpleQueue()
        self._news: SimpleQueue[tuple[Job, Any, SimpleQueue[bool] | None]] = SimpleQueue()
        self._answers: list[SimpleQueue[bool]] = []
        with suppress(OSError, MemoryError, RuntimeError):  # the last is a refused thread
            while self.size < wanted:
                room = _SPARE_MEMORY + self.size * _WORKER_MEMORY
                mmap.mmap(-1, room, access=mmap.ACCESS_COPY).close()
                self._answers.append(answers := SimpleQueue[bool]())
                # An executor's threads would hold up Ctrl-C until every call had returned.
                threading.Thread(target=self._work, args=(answers,), daemon=True).start()
                self.size += 1

    def send(self, job: Job) -> None:
        self._jobs.put(job)

    def receive(self, keep: Keeper) -> Ending:
        while True:
            job, news, answers = self._news.get()
            if answers is None:
                return job, news
            answers.put(keep(job, news))

    def close(self) -> None:
        with suppress(Empty):
            while True:
                self._jobs.get_nowait()
        for answers in self._answers:
            answers.put(False)
            self._jobs.put(None)

    def _work(self, answers: "SimpleQueue[bool]") -> None:
        def keep(job: Job, call: PaidCall | NextCall) -> bool:
            self._news.put((job, call, answers))
            return answers.get()

        while job := self._jobs.get():
            try:
                self._news.put((job, run_job(job, partial(keep, job)), None))
            except BaseException as error:
                self._news.put((job, error, None))


class _Cluster:
    """A job's calls come back through a queue on the scheduler, and events answer them."""

    def __init__(self, client: Any, size: int | None) -> None:
        self._client, self._size, self._watch = client, size, WorkerWatch(client)
        self._out: dict[str, tuple[Job, Any]] = {}
        self._news: SimpleQueue[tuple[str, PaidCall | NextCall | None]] = SimpleQueue()
        self._name = f"calls-{uuid4().hex}"
        self._calls = _shared("Queue", self._name, client)
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def size(self) -> int:
        return self._size or max(1, self._watch.threads)

    def send(self, job: Job) -> None:
        ticket = f"trial-{uuid4().hex}"
        _shared("Event", ticket, self._client).set()
        future = self._client.submit(_run_once, job, ticket, self._name, key=ticket, pure=False)
        self._out[ticket] = job, future
        future.add_done_callback(lambda _: self._news.put((ticket, None)))

    def receive(self, keep: Keeper) -> Ending:
        while True:
            self._watch.check()
            try:
                ticket, call = self._news.get(timeout=1)
            except Empty:
                continue
            if call is None:
                return self._ending(*self._out.pop(ticket))
            if ticket in self._out:
                if not keep(self._out[ticket][0], call):
                    _shared("Event", f"{ticket}-stop", self._client).set()
                _shared("Event", f"{ticket}-kept", self._client).set()

    def _listen(self) -> None:
        with suppress(Exception):  # the connection has closed, which `receive` finds out itself
            while True:
                for ticket, call in self._calls.get(batch=1):
                    self._news.put((ticket, pickle.loads(call)))

    def _ending(self, job: Job, future: Any) -> Ending:
        from distributed import KilledWorker

        if future.cancelled():
            raise ClusterError("the Dask scheduler cancelled a trial")
        try:
            return job, future.result()
        except KilledWorker:
            return job, None
        except Exception as error:
            return job, error


@contextmanager
def open_pool(size: int | None, scheduler: str | None, jobs: int) -> Iterator[Pool]:
    """By default the size is 1, or on a cluster its number of threads. `jobs` are to come."""
    if size is not None and not (isinstance(size, int) and size >= 1):
        raise InputError(f"the number of workers must be 1 or more, not {size}")
    if scheduler is not None:
        with connect(scheduler) as client:
            yield _Cluster(client, size)
    elif (size := min(size or 1, jobs)) <= 1:
        yield _Caller()
    else:
        with closing(_Threads(size)) as threads:
            if threads.size < size:
                fewer = max(threads.size, 1)
                _log.warning("the limit on memory or threads allows %d of %d workers", fewer, size)
            yield threads if threads.size else _Caller()


def _run_once(job: Job, ticket: str, calls: str) -> TrialResult | None:
    """Dask silently runs a dead worker's task again, which would spend calls nobody reserved.

    So a run uses up the job's ticket, and a second run only reports the loss to the driver.
    """
    unused = _shared("Event", ticket)
    if not unused.is_set():
        return None
    unused.clear()
    queue = _shared("Queue", calls)
    kept, stop = _shared("Event", f"{ticket}-kept"), _shared("Event", f"{ticket}-stop")

    def keep(call: PaidCall | NextCall) -> bool:
        queue.put((ticket, pickle.dumps(call)))
        answered = kept.wait(_DRIVER_PATIENCE)
        kept.clear()
        return bool(answered and not stop.is_set())

    with closing(queue):
        return run_job(job, keep)


def _shared(kind: str, name: str, client: Any = None) -> Any:
    import distributed

    return getattr(distributed, kind)(name, client=client or distributed.get_client())
