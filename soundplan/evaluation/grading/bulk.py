"""Grading whole files: their records in, a running count, and the way into a store."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, BinaryIO

from soundplan.evaluation.grading.judging import Grader, Unjudged
from soundplan.evaluation.grading.records import AnswerRecord, read_records
from soundplan.models.prices import Price
from soundplan.pddl.errors import Diagnostic
from soundplan.questions import Judgement

if TYPE_CHECKING:
    from soundplan.evaluation.grading.importing import Importer

_PASSED = {"true": True, "valid": True, "1": True, "false": False, "invalid": False, "0": False}


def records_in(
    files: Iterable[str | BinaryIO], responses: Sequence[str | BinaryIO], root: str | None, key: str
) -> Iterator[AnswerRecord | Diagnostic]:
    """With `responses`, the output of a batch, each record gets its reply under `key`."""
    records = (record for file in files for record in read_records(file, root))
    if not responses:
        return records
    from soundplan.evaluation.grading.batches import with_responses  # late, for a quick start

    return with_responses(records, records_in(responses, (), root, key), key)


def importer_for(
    store: str, grader: Grader, price: Callable[[str], Price | None], **labels: Any
) -> "Importer":
    """`labels` are the fields of `AnswerLabels`."""
    from soundplan.evaluation.grading.importing import Importer
    from soundplan.evaluation.grading.labels import AnswerLabels  # late, as both bring the loop

    return Importer(store, grader, AnswerLabels(**labels), price)


@dataclass
class Tally:
    judged: int = 0
    broken: int = 0
    unanswered: int = 0
    undecided: int = 0
    inferred: int = 0  # of the valid
    failures: Counter[str] = field(default_factory=Counter)  # by the kind of the first flaw
    # By our verdict and the recorded one, which is None where the record has none.
    pairs: Counter[tuple[bool, bool | None]] = field(default_factory=Counter)

    @property
    def valid(self) -> int:
        return self.judged - self.failures.total()

    @property
    def asked(self) -> int:
        return self.judged + self.unanswered

    def add_unjudged(self, unjudged: Unjudged) -> None:
        self.undecided += unjudged.undecided
        self.unanswered += not unjudged.undecided

    def add(self, judgement: Judgement, recorded: bool | None = None) -> None:
        self.judged += 1
        self.pairs[judgement.valid, recorded] += 1
        if judgement.valid:
            self.inferred += judgement.answer.reading == "inferred"
        else:
            self.failures[judgement.flaws[0].kind] += 1


def recorded_verdict(value: object) -> bool | None:
    """Someone else's verdict, as files write them. None if `value` is not one."""
    if isinstance(value, int | float):
        return bool(value) if value in (0, 1) else None
    return _PASSED.get(value.strip().lower()) if isinstance(value, str) else None
