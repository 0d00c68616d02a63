"""Running counts over grades."""

from collections import Counter
from dataclasses import dataclass, field

from soundplan.evaluation.grading.judging import Unjudged
from soundplan.questions import Judgement

_PASSED = {"true": True, "valid": True, "1": True, "false": False, "invalid": False, "0": False}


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
