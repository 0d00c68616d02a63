"""Which plan lengths to try next. It follows from the results so far, so a run can resume."""

from collections.abc import Sequence
from statistics import fmean, geometric_mean

from soundplan.evaluation.fitting import Outcome, halfway

FIRST_LENGTH = 4
_PROBE = 4  # problems at each doubling
_ROUND = 16  # problems between two fits
_SPREAD = 1.6  # a round's lengths are within this factor of the edge
_NEARLY = 0.7  # of the longest length, since a problem has only roughly the length asked for
_CLEAR = 0.85  # a share of a round that a rate of a half reaches 2 times in 1,000


def next_lengths(outcomes: Sequence[Outcome], longest: float) -> list[float]:
    """Empty once a whole round is nearly all passed at the `longest`, or failed at the shortest."""
    if not outcomes:
        return [min(FIRST_LENGTH, longest)] * _PROBE
    top = sorted(outcomes)[-_PROBE:]
    reached = geometric_mean(outcome.length for outcome in top)
    has_room = reached < _NEARLY * longest
    if fmean(outcome.rate for outcome in top) >= 0.5 and has_room:
        return [min(2 * reached, longest)] * _PROBE
    edge = halfway(outcomes)
    if isinstance(edge, str):
        passed = [outcome.rate for outcome in outcomes if outcome.length >= reached / _SPREAD]
        failed = [1 - outcome.rate for outcome in outcomes]
        if _is_clear(failed) or (_is_clear(passed) and not has_room):
            return []
        edge = reached if fmean(outcome.rate for outcome in outcomes) >= 0.5 else FIRST_LENGTH
    # From the middle outward, so that the first few are as good as any if the trials run out.
    powers = sorted((2 * n / (_ROUND - 1) - 1 for n in range(_ROUND)), key=abs)
    return [min(edge * _SPREAD**power, longest) for power in powers]


def _is_clear(rates: Sequence[float]) -> bool:
    return len(rates) >= _ROUND and fmean(rates) >= _CLEAR
