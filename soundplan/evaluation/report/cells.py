"""The figures of one cell."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from soundplan.evaluation.statistics import Interval, Score, pass_at, pass_interval
from soundplan.evaluation.store.reader import UNKNOWN, CellTrials, Member, Row


@dataclass(frozen=True, slots=True)
class Cell:
    """`total` counts judged trials, `errors` those left unjudged, and `pending` those not run.

    `variant` says how the cell differs from the others with the same four names. Of the `solved`,
    `inferred` were read from free text, and `reading_unknown` were stored with no reading.
    """

    suite: str
    naming: str
    model: str
    strategy: str
    variant: str
    solved: int
    total: int
    errors: int
    pending: int
    problems: int
    rate: float | None
    interval: Interval
    interval_method: str
    pass_at_k: Mapping[int, float]
    by_length: Mapping[int, Score]
    by_calls: Mapping[int, float]  # the share solved within so many calls, wherever it rises
    failures: Mapping[str, int]
    used: Mapping[str, Any]
    settings: Mapping[str, Any]
    versions: tuple[str, ...]
    inferred: int
    reading_unknown: int
    unreadable: int

    @property
    def label(self) -> str:
        return " · ".join(
            filter(None, (self.suite, self.naming, self.model, self.strategy, self.variant))
        )


def score_of(member: Member) -> Score:
    return Score(sum(map(member.passes, member.judged)), len(member.judged))


def cell_of(group: CellTrials, variant: str, seed: int) -> Cell:
    members = group.members.values()
    judged = [(member, row) for member in members for row in member.judged]
    scores = [score_of(member) for member in members if member.judged]
    passed = [row for member, row in judged if member.passes(row)]
    failures = Counter(row.failure or "" for member, row in judged if not member.passes(row))
    interval, method = pass_interval(scores, seed)
    fewest = min((score.samples for score in scores), default=0)
    return Cell(
        *(group.suite, group.naming, group.model, group.strategy, variant),
        solved=len(passed),
        total=len(judged),
        errors=sum(len(member.rows) for member in members) - len(judged),
        pending=sum(max(0, member.samples - len(member.rows)) for member in members),
        problems=len(scores),
        rate=len(passed) / len(judged) if judged else None,
        interval=interval,
        interval_method=method,
        pass_at_k={k: pass_at(k, scores) for k in range(1, fewest + 1)},
        by_length=_by_length(judged),
        by_calls=_by_calls(passed, len(judged)),
        failures=dict(sorted(failures.items(), key=lambda item: (-item[1], item[0]))),
        used=_used([row for _, row in judged]),
        settings=group.settings,
        versions=tuple(sorted({row.version for _, row in judged})),
        inferred=sum(row.reading == "inferred" for row in passed),
        reading_unknown=sum(row.reading in (UNKNOWN, None) for row in passed),
        unreadable=failures["unreadable"],
    )


def _by_length(judged: list[tuple[Member, Row]]) -> dict[int, Score]:
    known = [(m.optimal, m.passes(row)) for m, row in judged if m.optimal is not None]
    totals = Counter(length for length, _ in known)
    solved = Counter(length for length, passes in known if passes)
    return {length: Score(solved[length], totals[length]) for length in sorted(totals)}


def _by_calls(passed: list[Row], total: int) -> dict[int, float]:
    shares, so_far = {}, 0
    for calls, count in sorted(Counter(row.calls for row in passed).items()):
        so_far += count
        shares[calls] = so_far / total
    return shares


def _used(rows: list[Row]) -> dict[str, Any]:
    """A sum is None if any of its terms is unknown."""
    used: dict[str, Any] = {}
    for name in ("calls", "steps", "input_tokens", "output_tokens", "seconds"):
        amounts = [getattr(row, name) for row in rows]
        used[name] = None if None in amounts else round(sum(amounts), 3)
    return used | {"most_calls": max((row.calls for row in rows), default=0)}
