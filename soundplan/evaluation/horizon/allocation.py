"""Which plan lengths to try next. It follows from the results so far, so a run can resume."""

from collections.abc import Sequence
from statistics import fmean, geometric_mean

from soundplan.evaluation.fitting import ALL_FAILED, ALL_PASSED, Outcome, halfway

FIRST_LENGTH = 4
_PROBE = 4  # problems at each doubling
_ROUND = 16  # problems between two fits
_SPREAD = 1.6  # a round's lengths are within this factor of the edge
_NEARLY = 0.7  # of the longest length, since a problem has only roughly the length asked for


def next_lengths(outcomes: Sequence[Outcome], longest: float) -> list[float]:
    """Empty once a whole round is all passed at the `longest`, or all failed at the shortest."""
    if not outcomes:
        return [min(FIRST_LENGTH, longest)] * _PROBE
    top = sorted(outcomes)[-_PROBE:]
    reached = geometric_mean(outcome.length for outcome in top)
    if fmean(outcome.rate for outcome in top) >= 0.5 and reached < _NEARLY * longest:
        return [min(2 * reached, longest)] * _PROBE
    edge = halfway(outcomes)
    if isinstance(edge, str):
        at_top = sum(outcome.length >= reached / _SPREAD for outcome in outcomes)
        if edge in (ALL_PASSED, ALL_FAILED) and at_top >= _ROUND:
            return []
        edge = reached if fmean(outcome.rate for outcome in outcomes) >= 0.5 else FIRST_LENGTH
    # From the middle outward, so that the first few are as good as any if the trials run out.
    powers = sorted((2 * n / (_ROUND - 1) - 1 for n in range(_ROUND)), key=abs)
    return [min(edge * _SPREAD**power, longest) for power in powers]
