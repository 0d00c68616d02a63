"""How often the report's 95% intervals hold the true value, by exact sums and seeded simulations.

Run it as `python benchmarks/intervals.py`. It fails if any coverage is under 94.5%.
"""

import sys
from functools import cache
from itertools import product
from random import Random
from statistics import NormalDist, fmean

import numpy
from scipy.stats import binom, multinomial

from soundplan.evaluation.statistics import Score, contrast, pass_interval

LEAST = 0.945
RUNS = 1000
RATES = (0.005, 0.03, 0.2, 0.5, 0.97)
LIKENESS = (0.01, 0.5, 0.99)  # the correlation between two samples of a problem


def chances(rng, rate, likeness, problems):
    spread = 1 / likeness - 1
    return [rng.betavariate(rate * spread, (1 - rate) * spread) for _ in range(problems)]


def score(rng, chance, samples):
    return Score(sum(rng.random() < chance for _ in range(samples)), samples)


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def of_one_sample(problems):
    """Exact, at the rates just outside each interval, which is where coverage is lowest."""
    counts = numpy.arange(problems + 1)
    scores = ([Score(int(n < k), 1) for n in range(problems)] for k in counts)
    lows, highs = numpy.array([pass_interval(some).interval for some in scores]).T
    for rate in (*lows[1:] - 1e-9, *highs[:-1] + 1e-9):
        yield binom.pmf(counts, problems, rate)[(lows <= rate) & (rate <= highs)].sum()


def of_one_pair(problems, steps=100):
    """Exact, on a grid of the chances that a problem is won and that it is lost."""

    def splits(total):
        return [(a, b, total - a - b) for a in range(total + 1) for b in range(total + 1 - a)]

    no, yes, counts = Score(0, 1), Score(1, 1), numpy.array(splits(problems))
    pairs = ([(no, yes)] * won + [(yes, no)] * lost + [(no, no)] * n for won, lost, n in counts)
    lows, highs = numpy.array([contrast(some).interval for some in pairs]).T
    for shares in numpy.array(splits(steps)) / steps:
        truth = shares[0] - shares[1]
        yield multinomial.pmf(counts, problems, shares)[(lows <= truth) & (truth <= highs)].sum()


def of_a_rate(rate, likeness, problems, samples, runs=RUNS):
    rng, interval = Random(0), cache(lambda scores: pass_interval(scores).interval)

    def drawn():
        return sorted(score(rng, p, samples) for p in chances(rng, rate, likeness, problems))

    return fmean(holds(interval(tuple(drawn())), rate) for _ in range(runs))


def of_a_difference(rate, kept, problems, samples, runs=RUNS):
    """The second cell keeps so much of each problem's chance in the first."""
    rng, interval = Random(0), cache(lambda pairs: contrast(pairs).interval)

    def drawn():
        own = chances(rng, rate, 0.5, problems)
        return sorted((score(rng, p, samples), score(rng, kept * p, samples)) for p in own)

    return fmean(holds(interval(tuple(drawn())), (kept - 1) * rate) for _ in range(runs))


def seeded_passes(rng, rate, effect, ease, seeds):
    """A row for each seed. `effect` is the seeds' standard deviation, where the problems' is 1."""
    bar = NormalDist(0, (2 + effect**2) ** 0.5).inv_cdf(rate)
    shifts = [rng.gauss(0, effect) for _ in range(seeds)]
    return [[rng.gauss(own + shift, 1) < bar for own in ease] for shift in shifts]


def scores_of(table):
    return [Score(sum(passes), len(table)) for passes in zip(*table, strict=True)]


def by_seed(table):
    return [dict(enumerate(row)) for row in table]


def of_seeds(seeds, rate, effect, problems=100, runs=RUNS):
    rng = Random(0)

    def interval():
        table = seeded_passes(rng, rate, effect, [rng.gauss(0, 1) for _ in range(problems)], seeds)
        return pass_interval(scores_of(table), 0, by_seed(table)).interval

    return fmean(holds(interval(), rate) for _ in range(runs))


def of_a_gap_over_seeds(seeds, rate, effect, problems=100, runs=RUNS):
    """From a cell at a half that no seed affects, to one at `rate` that seeds do."""
    rng = Random(0)

    def interval():
        ease = [rng.gauss(0, 1) for _ in range(problems)]
        first, second = (seeded_passes(rng, *c, ease, seeds) for c in ((0.5, 0), (rate, effect)))
        changes = by_seed(numpy.subtract(second, first, dtype=int).tolist())
        pairs = list(zip(scores_of(first), scores_of(second), strict=True))
        return contrast(pairs, 0, changes, (by_seed(first), by_seed(second))).interval

    return fmean(holds(interval(), rate - 0.5) for _ in range(runs))


def main():
    sizes, seeded = ((21, 2), (50, 4)), list(product((0.05, 0.1, 0.5), (0.3, 1.2)))
    cases = {
        "a rate, one sample": (c for n in (5, 21, 50, 600) for c in of_one_sample(n)),
        "a rate, several": (of_a_rate(r, c, *n) for r, c, n in product(RATES, LIKENESS, sizes)),
        "a difference, one sample": (c for n in (5, 21, 50) for c in of_one_pair(n)),
        "a difference, several": (
            of_a_difference(*case, 21, 2) for case in product(RATES, (0.02, 0.5, 1))
        ),
        "a rate, 2 seeds": (of_seeds(2, *case) for case in seeded),
        "a rate, 3 seeds": (of_seeds(3, *case) for case in seeded),
        "a rate, 5 seeds": (of_seeds(5, *case) for case in seeded),
        "a difference, 2 seeds": (of_a_gap_over_seeds(2, *case) for case in seeded),
        "a difference, 5 seeds": (of_a_gap_over_seeds(5, *case) for case in seeded),
    }
    lowest = 1
    for name, coverages in cases.items():
        found = list(coverages)
        print(f"{name}: lowest {min(found):.1%}, mean {fmean(found):.1%}", flush=True)
        lowest = min(lowest, *found)
    return int(lowest < LEAST)


if __name__ == "__main__":
    sys.exit(main())
