"""Intervals and tests for pass rates. The problem is the unit: its samples are not independent."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from math import comb, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

Interval = tuple[float, float]

_Z = NormalDist().inv_cdf(0.975)
_RESAMPLES = 10_000


class Score(NamedTuple):
    """Of one problem in one cell."""

    solved: int
    samples: int


class RateInterval(NamedTuple):
    interval: Interval
    method: str


class Contrast(NamedTuple):
    difference: float
    interval: Interval
    p_value: float
    test: str


def wilson(solved: int, total: int) -> Interval:
    centre = solved + _Z**2 / 2
    half = _Z * sqrt(solved * (total - solved) / total + _Z**2 / 4) if total else centre
    low, high = ((centre + side * half) / (total + _Z**2) for side in (-1, 1))
    return (low if solved else 0.0), (high if solved < total else 1.0)


def pass_at(k: int, scores: Sequence[Score]) -> float:
    """The unbiased estimate of the chance that one of `k` samples passes, over the problems."""
    kinds = Counter(scores).items()
    return sum(m * (1 - comb(n - c, k) / comb(n, k)) for (c, n), m in kinds) / len(scores)


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, from the problems that only one side solved."""
    n = only_first + only_second
    term, tail = 1, 0
    for k in range(min(only_first, only_second) + 1):
        tail += term
        term = term * (n - k) // (k + 1)
    return min(1.0, 2 * tail / (1 << n))


def pass_interval(scores: Sequence[Score], seed: int = 0) -> RateInterval:
    if all(score.samples == 1 for score in scores):
        return RateInterval(wilson(sum(score.solved for score in scores), len(scores)), "wilson")
    if len(rates := {Fraction(*score) for score in scores}) == 1:
        return RateInterval(_unanimous(float(*rates), len(scores), lowest=0), "bootstrap")
    return RateInterval(_middle(_resampled(scores, seed)), "bootstrap")


def contrast(pairs: Sequence[tuple[Score, Score]], seed: int = 0) -> Contrast:
    """The second pass rate less the first, on problems that both have."""
    changes = [Fraction(*second) - Fraction(*first) for first, second in pairs]
    n, mean = len(changes), float(sum(changes) / len(changes))
    losses, gains = sum(c < 0 for c in changes), sum(c > 0 for c in changes)
    if all(first.samples == second.samples == 1 for first, second in pairs):
        # Wald's interval, with half a problem added to each cell of the two-by-two table.
        half = _Z * sqrt(gains + losses + 1 - (gains - losses) ** 2 / (n + 2))
        low, high = ((gains - losses + side * half) / (n + 2) for side in (-1, 1))
        return Contrast(mean, (max(-1, low), min(1, high)), mcnemar(losses, gains), "mcnemar")
    means = _resampled([(float(change), 1) for change in changes], seed)
    as_far = int((abs(means - mean) >= abs(mean) - 1e-12).sum())
    # A bootstrap of few problems is too sure: even if all that differ agree, coins can do that.
    p_value = max((as_far + 1) / (_RESAMPLES + 1), mcnemar(0, losses + gains))
    interval = _unanimous(mean, n, lowest=-1) if len(set(changes)) == 1 else _middle(means)
    return Contrast(mean, interval, p_value, "bootstrap")


def _resampled(ratios: Sequence[tuple[float, int]], seed: int) -> Any:
    """The sum of the numerators over that of the denominators, in each resample of `ratios`."""
    import numpy

    kinds, counts = zip(*sorted(Counter(ratios).items()), strict=True)
    shares = numpy.array(counts) / len(ratios)
    # Unlike the newer generators, RandomState gives the same numbers in every NumPy release.
    drawn = numpy.random.RandomState(seed).multinomial(len(ratios), shares, _RESAMPLES)
    sums = drawn @ numpy.array(kinds, dtype=float)
    return sums[:, 0] / sums[:, 1]


def _middle(values: Any) -> Interval:
    values, tail = sorted(values.tolist()), len(values) // 40
    return values[tail], values[-1 - tail]


def _unanimous(value: float, problems: int, lowest: float) -> Interval:
    """Resampling problems that all agree gives no width, yet a share of others could differ."""
    share = wilson(0, problems)[1]
    return value - share * (value - lowest), value + share * (1 - value)
