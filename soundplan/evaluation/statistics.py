"""Intervals and tests for pass rates. The problem is the unit: its samples are not independent.

Several samples are handled by a Bayesian bootstrap over problems with one more problem, which is
as bad as can be for the lower end and as good for the upper (Gaffke's bound). So an interval keeps
its width where every problem agrees, and one more pass never lowers it. Where each problem is all
or nothing, it is Clopper and Pearson's interval, and its test is McNemar's.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from math import sqrt
from statistics import NormalDist, fmean, variance
from typing import Any, NamedTuple

Interval = tuple[float, float]
BySeed = Sequence[Mapping[Hashable, float]]
"""For each seed that is pooled, each problem's value under it."""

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


def pass_at_k(scores: Sequence[Score]) -> dict[int, float]:
    """The unbiased chance that one of k samples passes, for each k that every problem allows."""
    sums = dict.fromkeys(range(1, min((score.samples for score in scores), default=0) + 1), 0.0)
    for (solved, samples), problems in Counter(scores).items():
        all_fail = 1.0
        for k in sums:
            all_fail *= max(0, samples - solved - k + 1) / (samples - k + 1)
            sums[k] += problems * (1 - all_fail)
    return {k: total / len(scores) for k, total in sums.items()}


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact two-sided p-value, from the problems that only one side solved."""
    n = only_first + only_second
    term, tail = 1, 0
    for k in range(min(only_first, only_second) + 1):
        tail += term
        term = term * (n - k) // (k + 1)
    return min(1.0, 2 * tail / (1 << n))


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value of a family, corrected for their number by Holm's step-down method."""
    corrected, highest = list(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[place])
        corrected[place] = min(1.0, highest)
    return corrected


def pass_interval(scores: Sequence[Score], seed: int = 0, by_seed: BySeed = ()) -> RateInterval:
    if all(score.samples == 1 for score in scores):
        return RateInterval(wilson(sum(score.solved for score in scores), len(scores)), "wilson")
    kinds = Counter((solved / samples, samples) for solved, samples in scores)
    lows, highs = _resampled(kinds, 0, by_seed, seed)
    return RateInterval(_ends(lows, highs, 0), "bootstrap")


def contrast(pairs: Sequence[tuple[Score, Score]], seed: int = 0, by_seed: BySeed = ()) -> Contrast:
    """The second pass rate less the first, on problems that both have."""
    changes: Counter[Fraction] = Counter()
    for (first, second), count in (kinds := Counter(pairs)).items():
        changes[Fraction(*second) - Fraction(*first)] += count
    n, losses, gains = len(pairs), changes[Fraction(-1)], changes[Fraction(1)]
    mean = float(sum(change * count for change, count in changes.items()) / n)
    if all(first.samples == second.samples == 1 for first, second in kinds):
        # Bonett and Price's interval: Wald's, with one more gain and one more loss.
        half = _Z * sqrt(gains + losses + 2 - (gains - losses) ** 2 / (n + 2))
        low, high = ((gains - losses + side * half) / (n + 2) for side in (-1, 1))
        return Contrast(mean, (max(-1, low), min(1, high)), mcnemar(losses, gains), "mcnemar")
    weighted = {(float(change), 1): count for change, count in changes.items()}
    lows, highs = _resampled(weighted, -1, by_seed, seed)
    tail = (int(min((lows <= 0).sum(), (highs >= 0).sum())) + 1) / (_RESAMPLES + 1)
    if _seed_error(by_seed):
        p_value = 2 * tail
    elif changes.keys() <= {-1, 0, 1}:
        p_value = mcnemar(losses, gains)
    else:
        p_value = 2 * min(tail, _tail_bound(changes))
    return Contrast(mean, _ends(lows, highs, -1), min(1.0, p_value), "bootstrap")


def _resampled(
    kinds: Mapping[tuple[float, int], int], lowest: int, by_seed: BySeed, seed: int
) -> tuple[Any, Any]:
    """Draws of the mean, with one more problem at `lowest`, and with one more at 1.

    `kinds` counts the problems that have each value and weight.
    """
    import numpy

    # Unlike the newer generators, RandomState gives the same numbers in every NumPy release.
    random = numpy.random.RandomState(seed)
    extra = max(weight for _, weight in kinds) * random.standard_exponential(_RESAMPLES)
    sums, weights = numpy.zeros(_RESAMPLES), extra.copy()
    for (value, weight), count in sorted(kinds.items()):
        drawn = weight * random.standard_gamma(count, _RESAMPLES)
        sums += value * drawn
        weights += drawn
    lows, highs = (sums + lowest * extra) / weights, (sums + extra) / weights
    if error := _seed_error(by_seed):
        # Satterthwaite's degrees of freedom: few seeds matter as far as they make the variance.
        freedom = (len(by_seed) - 1) * (1 + numpy.var((lows + highs) / 2) / error**2) ** 2
        shift = error * random.standard_t(freedom, _RESAMPLES)
        return lows + shift, highs + shift
    return lows, highs


def _ends(lows: Any, highs: Any, lowest: float) -> Interval:
    import numpy

    low, high = numpy.quantile(lows, 0.025), numpy.quantile(highs, 0.975)
    return max(float(lowest), float(low)), min(1.0, float(high))


def _tail_bound(changes: Mapping[Fraction, int]) -> float:
    """Chernoff's bound on the bootstrap's smaller tail, for one too thin for any draw to reach."""
    import numpy

    stakes = numpy.linspace(-0.999, 0.999, 1999)
    growth = sum(count * numpy.log1p(stakes * float(change)) for change, count in changes.items())
    return float(numpy.exp(-numpy.max(growth)))


def _seed_error(by_seed: BySeed) -> float:
    """The standard error that comes of the choice of seeds, each of which all problems share.

    It is the seeds' variance component in a two-way analysis of variance.
    """
    if len(by_seed) < 2:
        return 0.0
    by_problem: defaultdict[Hashable, list[float]] = defaultdict(list)
    for values in by_seed:
        for problem, value in values.items():
            by_problem[problem].append(value)
    usual = {problem: fmean(values) for problem, values in by_problem.items() if len(values) > 1}
    departures = [[v - usual[p] for p, v in values.items() if p in usual] for values in by_seed]
    if (count := len(departures := [some for some in departures if len(some) > 1])) < 2:
        return 0.0
    noise = fmean(_variance_of_mean(some) for some in departures) * count / (count - 1)
    excess = variance(map(fmean, departures)) - noise
    return sqrt(excess / count) if excess > 1e-12 else 0.0


def _variance_of_mean(values: Sequence[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1) / len(values)
