"""The record of a run, and of each of its steps."""

from dataclasses import dataclass
from typing import Any, Generic, Literal

from soundplan.execution.graph import T, Time

Status = Literal["done", "failed", "timed-out", "interrupted", "refused", "skipped"]


@dataclass(frozen=True, slots=True)
class Record(Generic[T]):
    """`start` is None if the step was never called, and `end` is None if it has not returned.

    Both count from the start of the run. `reason` says why the step is not done.
    """

    number: int
    step: T
    status: Status
    reason: str = ""
    worker: int | None = None
    start: Time | None = None
    end: Time | None = None
    value: Any = None
    error: BaseException | None = None

    @property
    def ran(self) -> bool:
        return self.start is not None

    def __str__(self) -> str:
        return f"{self.step}: {self.status}{f' ({self.reason})' if self.reason else ''}"


@dataclass(frozen=True, slots=True)
class Execution(Generic[T]):
    """One record for each step of the graph, in the graph's numbering."""

    records: tuple[Record[T], ...]
    seconds: Time

    @property
    def done(self) -> bool:
        return all(record.status == "done" for record in self.records)

    @property
    def ran(self) -> tuple[int, ...]:
        """The steps that were called, however they ended."""
        return tuple(record.number for record in self.records if record.ran)

    def __bool__(self) -> bool:
        return self.done


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `result` is the run so far, in the type that the call returns."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result
