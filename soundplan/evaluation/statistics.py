"""Intervals and tests for pass rates. The problem is the unit: its samples are not independent.

Differences and several samples are handled by a Bayesian bootstrap over problems with one more
problem, which is as bad as can be for the lower end and as good for the upper (Gaffke's bound). So
an interval keeps its width where every problem agrees, and one more pass never lowers it. Where
each problem is all or nothing, it is Clopper and Pearson's interval. Pooled seeds widen it by
Banerjee's rule, and by what that rule misses because a seed's rate is bounded.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from functools import cache, lru_cache
from math import ceil, hypot, lcm, sqrt
from statistics import fmean
from typing import Any, NamedTuple

Interval = tuple[float, float]
BySeed = Sequence[Mapping[Hashable, float]]
"""For each seed that is pooled, each problem's value under it."""

_TAIL = 0.025
_RESAMPLES = 10_000
_MOST_SUMS = 20_000_000  # additions in one sign-flip test, past which its grid is made coarser
_COARSEST_GRID = 60
_SEED_TAIL = 0.02  # under _TAIL, as a posterior's tail is only about the rate of misses
_WIDEST_SEEDS = 2  # their standard deviation in probits, at which rates run from 2% to 98%
_SHARPEST_SEED = 2500  # trials; the grid of probits is too coarse for the likelihood of more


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


class _SeedSpread(NamedTuple):
    """The seeds' and the residual mean squares of a two-way analysis of variance, per value."""

    between: float = 0.0
    noise: float = 0.0
    seeds: int = 2
    measured: bool = False  # two seeds or more have problems in common

    def margin(self, tail: float) -> float:
        """What the choice of seeds adds in quadrature to a margin that has the noise already."""
        from scipy.special import ndtri, stdtrit

        whole = stdtrit(self.seeds - 1, tail) ** 2 * self.between
        return sqrt(max(0.0, whole - ndtri(tail) ** 2 * self.noise))


def clopper_pearson(solved: int, total: int) -> Interval:
    from scipy.special import betaincinv

    failed = total - solved
    low = betaincinv(solved, failed + 1, _TAIL) if solved else 0
    high = betaincinv(solved + 1, failed, 1 - _TAIL) if failed else 1
    return float(low), float(high)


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
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(only_first, only_second), only_first + only_second, 0.5)))


def sign_flip(changes: Mapping[Fraction, int]) -> float:
    """The exact two-sided p-value of a sum, were each change as likely to have the other sign.

    `changes` counts the problems that have each. Sizes too fine to enumerate are rounded up to a
    grid, which leaves the test exact, since it ignores their signs. SciPy's `permutation_test` is
    exact only up to some twenty problems.
    """
    import numpy

    moved = {change: count for change, count in changes.items() if change}
    gains = sum(count for change, count in moved.items() if change > 0)
    if len({abs(change) for change in moved}) <= 1:
        return mcnemar(sum(moved.values()) - gains, gains)
    finest = max(_COARSEST_GRID, _MOST_SUMS // sum(moved.values()) ** 2)
    grid = min(lcm(*(change.denominator for change in moved)), finest)
    sizes = [(ceil(abs(change) * grid), change > 0) for change in Counter(moved).elements()]
    smaller = min(sum(size for size, gain in sizes if gain == side) for side in (False, True))
    chances = numpy.zeros(smaller + 1)  # of each total that the flipped sizes can have
    chances[0] = 1
    for size, _ in sizes:
        chances[size:] += chances[:-size]
        chances /= 2
    return min(1.0, 2 * float(chances.sum()))


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value of a family, corrected for their number by Holm's step-down method."""
    corrected, highest = list(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - rank) * p_values[place])
        corrected[place] = min(1.0, highest)
    return corrected


def pass_interval(scores: Sequence[Score], seed: int = 0, by_seed: BySeed = ()) -> RateInterval:
    solved, total = sum(score.solved for score in scores), sum(score.samples for score in scores)
    if total == len(scores):
        return RateInterval(clopper_pearson(solved, total), "clopper-pearson")
    kinds = Counter((score.solved / score.samples, score.samples) for score in scores)
    rate, draws = solved / total, _resampled(kinds, 0, seed)
    margin, (down, up) = _seed_spread(by_seed).margin(_TAIL), _skew(by_seed)
    margins = hypot(margin, down), hypot(margin, up)
    return RateInterval(_ends(rate, draws, margins, 0), "bootstrap")


def contrast(
    pairs: Sequence[tuple[Score, Score]],
    seed: int = 0,
    by_seed: BySeed = (),
    sides: tuple[BySeed, BySeed] = ((), ()),
) -> Contrast:
    """The second pass rate less the first, on problems that both have.

    `by_seed` holds the changes, and `sides` the rates of the first and of the second.
    """
    changes: Counter[Fraction] = Counter()
    for (first, second), count in (kinds := Counter(pairs)).items():
        changes[Fraction(*second) - Fraction(*first)] += count
    mean = float(sum(change * count for change, count in changes.items()) / len(pairs))
    lows, highs = _resampled({(float(c), 1): count for c, count in changes.items()}, -1, seed)
    if all(first.samples == second.samples for first, second in kinds):
        test = "mcnemar" if all(first.samples == 1 for first, _ in kinds) else "sign-flip"
        p_value = sign_flip(changes)
    else:
        # Equally good cells with unequal samples have lopsided changes, whose signs cannot flip.
        tail = (int(min((lows <= 0).sum(), (highs >= 0).sum())) + 1) / (_RESAMPLES + 1)
        test, p_value = "bootstrap", min(1.0, 2 * tail, 2 * _tail_bound(changes))
    spread = _seed_spread(by_seed)
    if spread.between and (over_seeds := _banerjee_p(mean, changes, spread)) > p_value:
        test, p_value = "banerjee", over_seeds
    margin, (before, after) = spread.margin(_TAIL), map(_skew, sides)
    margins = hypot(margin, after[0], before[1]), hypot(margin, after[1], before[0])
    return Contrast(mean, _ends(mean, (lows, highs), margins, -1), p_value, test)


def _resampled(kinds: Mapping[tuple[float, int], int], lowest: int, seed: int) -> tuple[Any, Any]:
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
    return (sums + lowest * extra) / weights, (sums + extra) / weights


def _ends(mean: float, draws: tuple[Any, Any], margins: Interval, lowest: float) -> Interval:
    """`margins` are what the seeds add, downward and upward."""
    import numpy

    low, high = numpy.quantile(draws[0], _TAIL), numpy.quantile(draws[1], 1 - _TAIL)
    low, high = mean - hypot(mean - low, margins[0]), mean + hypot(high - mean, margins[1])
    return max(float(lowest), low), min(1.0, high)


def _skew(by_seed: BySeed) -> Interval:
    """What a rate's margins need in quadrature beyond Banerjee's, downward and upward.

    Near 0, most seeds score next to nothing and a few carry the mean. A handful that agree there
    say little of the others, and likewise near 1.
    """
    from scipy.special import ndtri

    if not (spread := _seed_spread(by_seed)).measured:
        return 0.0, 0.0
    counts = [(sum(values.values()), len(values)) for values in by_seed if values]
    solved, total = map(sum, zip(*counts, strict=True))
    rate = solved / total
    # Problems that end alike under each seed tell more about the seeds than fresh ones would.
    worth = (solved * (1 - rate) + 1) / (total**2 * spread.noise + 1)
    worth = min(worth, _SHARPEST_SEED / max(asked for _, asked in counts))
    low, high = _mean_of_seeds(tuple((worth * k, worth * (n - k)) for k, n in counts))
    counted = spread.margin(_TAIL) ** 2 + ndtri(_TAIL) ** 2 * rate * (1 - rate) / (worth * total)
    down, up = (sqrt(max(0, max(0, gap) ** 2 - counted)) for gap in (rate - low, high - rate))
    return down, up


@lru_cache(maxsize=1024)
def _mean_of_seeds(outcomes: tuple[tuple[float, float], ...]) -> Interval:
    """A credible interval of the rate over all seeds, from the passes and failures of some.

    The probits of the seeds' rates are taken to be normal. The prior is flat in their standard
    deviation and in the probit of the rate.
    """
    import numpy
    from scipy.special import ndtr

    overall, logs, blur, places = _seed_grid()
    chances = numpy.ones(places.shape)
    for outcome in outcomes:
        own = numpy.dot(outcome, logs)
        blurred = numpy.fft.irfft(numpy.fft.rfft(numpy.exp(own - own.max())) * blur)
        chances *= blurred.take(places).clip(1e-15)
        chances /= chances.max()
    below = chances.sum(axis=0).cumsum()
    low, high = ndtr(numpy.interp((_SEED_TAIL, 1 - _SEED_TAIL), below / below[-1], overall))
    return float(low), float(high)


@cache
def _seed_grid() -> tuple[Any, Any, Any, Any]:
    """The probits of the overall rate; the log chances of a pass and a failure at each probit of
    a seed; a Gaussian filter for each deviation; and where each deviation and rate put the mean.
    """
    import numpy
    from scipy.special import log_ndtr

    size, step, rows = 2048, 0.02, numpy.arange(40)[:, None]  # too wide for a blur to wrap around
    probits, overall = step * (numpy.arange(size) - size // 2), step * numpy.arange(-200, 201)
    deviations = _WIDEST_SEEDS * (rows + 0.5) / len(rows)
    blur = numpy.exp(-2 * (numpy.pi * numpy.fft.rfftfreq(size, step) * deviations) ** 2)
    places = rows * size + size // 2 + (overall * numpy.hypot(1, deviations) / step).round()
    # A sum up to a point holds the half step beyond it.
    return overall + step / 2, log_ndtr([probits, -probits]), blur, places.astype(int)


def _banerjee_p(mean: float, changes: Mapping[Fraction, int], spread: _SeedSpread) -> float:
    """The level at which Banerjee's interval of the mean just reaches zero."""
    from scipy.optimize import brentq
    from scipy.special import stdtrit

    problems = sum(changes.values())
    error = sqrt(_variance_of_mean([float(change) for change in Counter(changes).elements()]))

    def excess(power: float) -> float:
        tail = 10**power / 2
        return hypot(stdtrit(problems - 1, tail) * error, spread.margin(tail)) - abs(mean)

    if excess(0) >= 0:
        return 1.0
    return float(10 ** (brentq(excess, -30, 0) if excess(-30) > 0 else -30))


def _tail_bound(changes: Mapping[Fraction, int]) -> float:
    """Chernoff's bound on the bootstrap's smaller tail, for one too thin for any draw to reach."""
    import numpy

    stakes = numpy.linspace(-0.999, 0.999, 1999)
    growth = sum(count * numpy.log1p(stakes * float(change)) for change, count in changes.items())
    return float(numpy.exp(-numpy.max(growth)))


def _seed_spread(by_seed: BySeed) -> _SeedSpread:
    """All problems share each seed, so more problems do not average its luck away."""
    if len(by_seed) < 2:
        return _SeedSpread()
    by_problem: defaultdict[Hashable, list[float]] = defaultdict(list)
    for values in by_seed:
        for problem, value in values.items():
            by_problem[problem].append(value)
    usual = {problem: fmean(values) for problem, values in by_problem.items() if len(values) > 1}
    departures = [[v - usual[p] for p, v in values.items() if p in usual] for values in by_seed]
    if (count := len(departures := [some for some in departures if len(some) > 1])) < 2:
        return _SeedSpread()
    noise = fmean(_variance_of_mean(some) for some in departures) / (count - 1)
    between = _variance_of_mean([fmean(some) for some in departures])
    return _SeedSpread(between if between > 1e-12 else 0.0, noise, count, measured=True)


def _variance_of_mean(values: Sequence[float]) -> float:
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1) / len(values)
