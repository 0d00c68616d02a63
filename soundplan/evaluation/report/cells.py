"""The figures of one cell, or of several that are pooled."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import fsum
from statistics import fmean
from typing import Any

from soundplan.evaluation.claims import CLAIMED
from soundplan.evaluation.fitting import Horizon, Outcome, horizon_of
from soundplan.evaluation.report.facets import FROM_THE_START, NAMES, PLAN, Facets
from soundplan.evaluation.report.pooling import CellPool, ProblemKey, ProblemResult, by_seed
from soundplan.evaluation.statistics import Interval, Score, pass_at_k, pass_interval
from soundplan.evaluation.store.reader import UNKNOWN, Member, Row

_CUT_OFF = "truncated"
_SUMMED = ("calls", "steps", "input_tokens", "output_tokens", "reasoning_tokens", "cached_tokens")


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
    question: str
    rate_range: Interval  # if every unjudged trial were to fail, and if every one were to pass
    undecided: int  # problems of which the question was not asked
    dollars_per_solved: float | None
    wordings: tuple[int, ...]
    cells: tuple[int, ...]  # the places in the report of the cells that it counts
    pooled_over: tuple[str, ...]
    horizon: Horizon | None  # of the replies that were not cut off
    horizon_reason: str | None  # why there is none
    cut_off: int  # trials that failed at the limit on a reply's tokens
    horizon_with_cut_off: Horizon | None  # if there are such, and they count as failed
    unsolvable: int  # judged trials on problems that have no plan
    false_claims: int  # that there is no plan, among the other trials
    missed_claims: int  # trials on problems that have no plan, which did not say so
    results: Mapping[ProblemKey, ProblemResult] = field(default_factory=dict, repr=False)

    @property
    def label(self) -> str:
        return " · ".join(
            filter(None, (self.suite, self.naming, self.model, self.strategy, self.variant))
        )


def cell_of(pool: CellPool, variant: str, seed: int) -> Cell:
    members = [member for group in pool.cells.values() for member in group.members.values()]
    judged = [(member, row) for member in members for row in member.judged]
    passed = [row for member, row in judged if member.passes(row)]
    failures = Counter(row.failure or "" for member, row in judged if not member.passes(row))
    scores = [problem.score for problem in pool.problems.values() if problem.score.samples]
    seeds = by_seed((key, problem.by_seed) for key, problem in pool.problems.items())
    interval, method = pass_interval(scores, seed, seeds)
    errors = sum(problem.unjudged for problem in pool.problems.values())
    used, facets = _used([row for _, row in judged]), pool.facets
    horizon = _horizon(pool, without=_CUT_OFF)
    limited = _horizon(pool) if failures[_CUT_OFF] else None
    hopeless = [member.passes(row) for member, row in judged if member.has_no_plan]
    return Cell(
        *(facets["suite"], facets["naming"], facets["model"], facets["strategy"], variant),
        solved=len(passed),
        total=len(judged),
        errors=errors,
        pending=sum(max(0, member.samples - len(member.rows)) for member in members),
        problems=len(scores),
        rate=len(passed) / len(judged) if judged else None,
        interval=interval,
        interval_method=method,
        pass_at_k=pass_at_k(scores),
        by_length=_by_length(judged) if _has_length(facets) else {},
        by_calls=_by_calls(passed, len(judged)),
        failures=dict(sorted(failures.items(), key=lambda item: (-item[1], item[0]))),
        used=used,
        settings={key: value for key, value in facets.items() if key not in NAMES},
        versions=tuple(sorted({row.version for _, row in judged})),
        inferred=sum(row.reading == "inferred" for row in passed),
        reading_unknown=sum(row.reading in (UNKNOWN, None) for row in passed),
        unreadable=failures["unreadable"],
        question=str(facets.get("question", PLAN)),
        rate_range=(
            len(passed) / (len(judged) + errors),
            (len(passed) + errors) / (len(judged) + errors),
        ),
        undecided=sum(member.undecided for member in members),
        dollars_per_solved=_share(used["dollars"], len(passed)),
        wordings=tuple(sorted({row.wording for _, row in judged if row.wording is not None})),
        cells=tuple(pool.cells),
        pooled_over=pool.over,
        horizon=None if isinstance(horizon, str) else horizon,
        horizon_reason=horizon if isinstance(horizon, str) else None,
        cut_off=failures[_CUT_OFF],
        horizon_with_cut_off=None if isinstance(limited, str) else limited,
        unsolvable=len(hopeless),
        false_claims=failures[CLAIMED],
        missed_claims=hopeless.count(False),
        results=pool.problems,
    )


def _share(dollars: float | None, count: int) -> float | None:
    return None if dollars is None or not count else dollars / count


def _has_length(facets: Facets) -> bool:
    """Whether the problem's plan is as long as the one that the question asks for or shows.

    A `verify` question with no edition shows the steps of a user's record or of an old release.
    """
    question = facets.get("question", PLAN)
    return question in FROM_THE_START or (question == "verify" and "edition" in facets)


def _by_length(judged: list[tuple[Member, Row]]) -> dict[int, Score]:
    known = [(m.length, m.passes(row)) for m, row in judged if m.length is not None]
    totals = Counter(length for length, _ in known)
    solved = Counter(length for length, passes in known if passes)
    return {length: Score(solved[length], totals[length]) for length in sorted(totals)}


def _horizon(pool: CellPool, without: str = "") -> Horizon | str:
    """Of the problems of known length. Trials with the failure `without` are left out."""
    if not _has_length(pool.facets):
        return "not measured by length"
    if "suite" in pool.over and len({cell.domain for cell in pool.cells.values()}) > 1:
        return "several domains"  # the one with the longest plans would pass for the edge
    passes: defaultdict[tuple[ProblemKey, int], list[bool]] = defaultdict(list)
    for cell in pool.cells.values():
        for member in cell.members.values():
            for row in member.judged:
                if member.length and row.failure != without:
                    passes[(cell.suite, member.name), member.length].append(member.passes(row))
    return horizon_of([Outcome(length, fmean(some)) for (_, length), some in passes.items()])


def _by_calls(passed: list[Row], total: int) -> dict[int, float]:
    shares, so_far = {}, 0
    for calls, count in sorted(Counter(row.calls for row in passed).items()):
        so_far += count
        shares[calls] = so_far / total
    return shares


def _used(rows: list[Row]) -> dict[str, Any]:
    """A sum is None if any of its terms is unknown."""
    used: dict[str, Any] = {}
    for name in (*_SUMMED, "dollars"):
        amounts = [getattr(row, name) for row in rows]
        used[name] = None if None in amounts else round(sum(amounts), 12)
    return used | {
        "seconds": round(fsum(row.seconds for row in rows), 3),
        "most_calls": max((row.calls for row in rows), default=0),
    }
