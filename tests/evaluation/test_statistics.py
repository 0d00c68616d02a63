from itertools import combinations
from random import Random

import pytest

from soundplan.evaluation.statistics import (
    Score,
    contrast,
    mcnemar,
    pass_at_k,
    pass_interval,
    wilson,
)


@pytest.mark.parametrize(("solved", "total"), [(41, 50), (0, 10), (10, 10), (1, 3), (587, 600)])
def test_wilson_agrees_with_scipy(solved, total):
    stats = pytest.importorskip("scipy.stats")
    expected = stats.binomtest(solved, total).proportion_ci(method="wilson")
    assert wilson(solved, total) == pytest.approx(tuple(expected))


def test_no_trials_leave_every_rate_possible():
    assert pass_interval([]).interval == (0, 1)


@pytest.mark.parametrize(("first", "second"), [(0, 6), (3, 9), (9, 3), (5, 5), (2400, 2600)])
def test_mcnemar_is_scipys_exact_binomial_test(first, second):
    stats = pytest.importorskip("scipy.stats")
    assert mcnemar(first, second) == pytest.approx(stats.binomtest(first, first + second).pvalue)


def test_cells_that_agree_on_every_problem_do_not_differ():
    for samples in (1, 4):
        pairs = [(Score(n % 2, samples), Score(n % 2, samples)) for n in range(20)]
        result = contrast(pairs)
        assert (result.difference, result.p_value) == (0, 1)
        assert result.interval[0] < 0 < result.interval[1]


@pytest.mark.parametrize("k", range(1, 7))
def test_pass_at_k_is_the_share_of_subsets_that_hold_a_pass(k):
    problems = [[True] * solved + [False] * (6 - solved) for solved in (0, 1, 1, 4)]
    subsets = [any(subset) for samples in problems for subset in combinations(samples, k)]
    scores = [Score(sum(samples), 6) for samples in problems]
    assert pass_at_k(scores)[k] == pytest.approx(sum(subsets) / len(subsets))


def test_copies_of_one_result_do_not_narrow_the_interval():
    interval, method = pass_interval([Score(20 * (n < 41), 20) for n in range(50)])
    assert method == "bootstrap"
    assert interval == pytest.approx((0.692, 0.902), abs=0.03)
    assert pass_interval([Score(20, 20)] * 10).interval == pytest.approx((0.025**0.1, 1), abs=0.01)


def test_the_bootstrap_depends_on_its_seed_and_not_on_order():
    scores = [Score(n * n % 31, 31) for n in range(25)]
    assert pass_interval(scores, 1) == pass_interval(scores[::-1], 1) != pass_interval(scores, 2)


def test_two_problems_prove_nothing_however_many_samples():
    assert contrast([(Score(0, 50), Score(50, 50))] * 2).p_value == 0.5


@pytest.mark.parametrize("samples", [1, 5])
def test_a_contrast_covers_the_true_difference_and_seldom_cries_wolf(samples):
    rng = Random(0)

    def pairs(gain):
        chances = [0.7 * rng.random() for _ in range(60)]
        draw = lambda p: Score(sum(rng.random() < p for _ in range(samples)), samples)  # noqa: E731
        return [(draw(chance), draw(chance + gain)) for chance in chances]

    gains = [contrast(pairs(0.3)) for _ in range(100)]
    assert sum(low <= 0.3 <= high for _, (low, high), _, _ in gains) >= 88
    assert sum(result.p_value < 0.05 for result in gains) >= 80
    assert sum(contrast(pairs(0)).p_value < 0.05 for _ in range(100)) <= 11
