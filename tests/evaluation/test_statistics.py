from itertools import combinations, pairwise
from random import Random

import pytest

from benchmarks.intervals import of_a_difference, of_a_rate, of_seeds
from soundplan.evaluation.statistics import (
    Score,
    contrast,
    holm,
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


def test_holms_correction_steps_down_and_never_reorders():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]


def test_one_more_pass_raises_both_ends():
    found = [pass_interval([Score(n < k, 2) for n in range(21)]).interval for k in range(4)]
    assert all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(found))


@pytest.mark.parametrize("rate", [0.005, 0.03, 0.5, 0.97])
@pytest.mark.parametrize("likeness", [0.01, 0.5, 0.99])
def test_the_interval_covers_the_rate_near_none_and_all(rate, likeness):
    assert of_a_rate(rate, likeness, problems=21, samples=2, runs=200) >= 0.94


@pytest.mark.parametrize("samples", [1, 2])
@pytest.mark.parametrize("rate", [0.03, 0.97])
def test_the_interval_covers_a_fall_to_almost_none(rate, samples):
    assert of_a_difference(rate, kept=0.02, problems=21, samples=samples, runs=200) >= 0.94


def test_a_pooled_interval_allows_for_seeds_that_are_easier_than_others():
    assert of_seeds(6, effect=0.5, runs=100) >= 0.9
