"""How often the report's 95% intervals hold the true value, in seeded simulations.

Run it as `python benchmarks/intervals.py`.
"""

from functools import cache
from itertools import product
from math import comb, exp
from random import Random
from statistics import fmean

from soundplan.evaluation.statistics import Score, contrast, pass_interval, wilson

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


def of_one_sample(rate, problems):
    """Exact, as the count is binomial."""
    counts = (k for k in range(problems + 1) if holds(wilson(k, problems), rate))
    return sum(comb(problems, k) * rate**k * (1 - rate) ** (problems - k) for k in counts)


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


def of_seeds(seeds, effect, problems=100, runs=RUNS):
    """`effect` is the standard deviation of a seed's log odds. The true rate is a half."""
    rng = Random(0)

    def interval():
        ease = [rng.gauss(0, 1) for _ in range(problems)]
        shifts = [rng.gauss(0, effect) for _ in range(seeds)]
        table = [[rng.random() < 1 / (1 + exp(-e - shift)) for e in ease] for shift in shifts]
        scores = [Score(sum(passes), seeds) for passes in zip(*table, strict=True)]
        return pass_interval(scores, 0, [dict(enumerate(row)) for row in table]).interval

    return fmean(holds(interval(), 0.5) for _ in range(runs))


if __name__ == "__main__":
    sizes = ((21, 2), (50, 4))
    cases = {
        "a rate, one sample": (of_one_sample(n / 1000, 50) for n in range(1, 1000)),
        "a rate, several": (of_a_rate(r, c, *n) for r, c, n in product(RATES, LIKENESS, sizes)),
        "a difference, one sample": (
            of_a_difference(*case, 1) for case in product(RATES, (0.02, 0.5, 1), (21, 50))
        ),
        "a difference, several": (
            of_a_difference(*case, 21, 2) for case in product(RATES, (0.02, 0.5, 1))
        ),
        **{f"{n} seeds": map(of_seeds, [n] * 3, (0, 0.25, 0.5)) for n in (2, 3, 5)},
    }
    for name, coverages in cases.items():
        found = list(coverages)
        print(f"{name}: lowest {min(found):.1%}, mean {fmean(found):.1%}", flush=True)
