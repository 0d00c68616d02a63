"""Grading whole files: their records in, a running count, and the way into a store."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, Any, BinaryIO

from soundplan.evaluation.grading.judging import NULL, Grader, Unjudged
from soundplan.evaluation.grading.records import AnswerRecord, read_records
from soundplan.models.prices import Price
from soundplan.pddl.errors import Diagnostic
from soundplan.questions import Judgement
from soundplan.wording import counted

if TYPE_CHECKING:
    from soundplan.evaluation.grading.importing import Importer

_MOST_RANGES = 20
_PASSED = {"true": True, "valid": True, "1": True, "false": False, "invalid": False, "0": False}


def records_in(
    files: Iterable[str | BinaryIO], responses: Sequence[str | BinaryIO], root: str | None, key: str
) -> Iterator[AnswerRecord | Diagnostic]:
    """With `responses`, the output of a batch, each record gets its reply under `key`."""
    records = _records(files, root)
    if not responses:
        return records
    from soundplan.evaluation.grading.batches import with_responses  # late, for a quick start

    return with_responses(records, records_in(responses, (), root, key), key)


def _records(
    files: Iterable[str | BinaryIO], root: str | None
) -> Iterator[AnswerRecord | Diagnostic]:
    seen = set()
    for file in files:
        again = (place := os.path.realpath(file) if isinstance(file, str) else file) in seen
        seen.add(place)
        for item in read_records(file, root):
            yield item._replace(again=True) if again and isinstance(item, AnswerRecord) else item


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
    nulls: int = 0  # of the unanswered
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
        self.nulls += unjudged == NULL

    def add(self, judgement: Judgement, recorded: bool | None = None) -> None:
        self.judged += 1
        self.pairs[judgement.valid, recorded] += 1
        if judgement.valid:
            self.inferred += judgement.answer.reading == "inferred"
        else:
            self.failures[judgement.flaws[0].kind] += 1


class RepeatedFaults:
    """So that one cause gets one message, however many records it breaks."""

    def __init__(self) -> None:
        self._causes: dict[str, tuple[Diagnostic, dict[str | None, list[int]]]] = {}

    def is_new(self, fault: Diagnostic) -> bool:
        # With a wrong root each record misses another file, and other text is no JSON in many ways.
        cause = re.sub(r"^.*?:\d+:\d+: (?=cannot read)|(?<=^not JSON).*", "", fault.message)
        if cause not in self._causes:
            self._causes[cause] = fault, {}
            return True
        self._causes[cause][1].setdefault(fault.file, []).append(fault.line or 1)
        return False

    def summary(self) -> Iterator[str]:
        for first, others in self._causes.values():
            for file, lines in others.items():
                more = counted(len(lines), "more record")
                where = f", on lines {_ranges(lines)}" if lines[1:] else ""
                yield f"{file}:{lines[0]}:1: as at {first.file}:{first.line}, for {more}{where}"


def _ranges(numbers: list[int]) -> str:
    runs = groupby(enumerate(dict.fromkeys(numbers)), key=lambda pair: pair[1] - pair[0])
    spans = [[number for _, number in run] for _, run in runs]
    words = [f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans]
    return ", ".join(words[:_MOST_RANGES] + ["..."] * (len(words) > _MOST_RANGES))


def recorded_verdict(value: object) -> bool | None:
    """Someone else's verdict, as files write them. None if `value` is not one."""
    if isinstance(value, int | float):
        return bool(value) if value in (0, 1) else None
    return _PASSED.get(value.strip().lower()) if isinstance(value, str) else None
