from itertools import combinations, pairwise
from random import Random

import pytest
from scipy import stats

from benchmarks.intervals import (
    of_a_difference,
    of_a_gap_over_seeds,
    of_a_rate,
    of_one_pair,
    of_one_sample,
    of_seeds,
)
from soundplan.evaluation.statistics import (
    Score,
    clopper_pearson,
    contrast,
    holm,
    mcnemar,
    pass_at_k,
    pass_interval,
)


@pytest.mark.parametrize(("solved", "total"), [(41, 50), (0, 10), (10, 10), (1, 3), (587, 600)])
def test_one_sample_has_scipys_exact_interval(solved, total):
    expected = stats.binomtest(solved, total).proportion_ci(method="exact")
    assert clopper_pearson(solved, total) == pytest.approx(tuple(expected))


def test_no_trials_leave_every_rate_possible():
    assert pass_interval([]).interval == (0, 1)


@pytest.mark.parametrize(("first", "second"), [(0, 6), (3, 9), (9, 3), (5, 5), (2400, 2600)])
def test_mcnemar_is_scipys_exact_binomial_test(first, second):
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
    assert interval == pytest.approx(clopper_pearson(41, 50), abs=0.01)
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


@pytest.mark.parametrize("problems", [3, 21])
def test_one_sample_is_covered_at_every_rate_and_difference(problems):
    assert min(of_one_sample(problems)) >= 0.95
    assert min(of_one_pair(problems, steps=20)) >= 0.945


def test_two_seeds_allow_for_one_being_easier_than_the_other():
    assert of_seeds(2, rate=0.5, effect=0.4, runs=200) >= 0.94


def test_seeds_that_agree_near_zero_allow_for_easier_ones():
    assert of_seeds(3, rate=0.1, effect=1.2, runs=100) >= 0.945
    assert of_a_gap_over_seeds(3, rate=0.1, effect=1.2, problems=500, runs=60) >= 0.945


def test_seeds_that_change_no_outcome_hardly_widen_an_interval():
    passes = {n: int(n < 30) for n in range(100)}
    scores = [Score(3 * passed, 3) for passed in passes.values()]
    alone = pass_interval(scores).interval
    assert pass_interval(scores, 0, [passes] * 3).interval == pytest.approx(alone, abs=0.03)


def test_ten_problems_worse_and_none_better_is_no_chance():
    result = contrast([(Score(3, 3), Score(3 - (n < 10), 3)) for n in range(30)])
    assert (result.p_value, result.test) == (pytest.approx(2 / 2**10), "sign-flip")


@pytest.mark.parametrize("seed", range(5))
def test_the_sign_flip_test_is_scipys_over_all_signs(seed):
    rng = Random(seed)
    samples = [rng.choice((2, 3, 7)) for _ in range(10)]
    pairs = [(Score(rng.randint(0, n - 1), n), Score(rng.randint(0, n), n)) for n in samples]
    changes = [(b.solved - a.solved) * 42 // a.samples for a, b in pairs]
    expected = stats.permutation_test([changes], sum, permutation_type="samples", vectorized=False)
    assert contrast(pairs).p_value == pytest.approx(expected.pvalue)


def test_more_samples_on_one_side_are_no_sign_of_a_better_cell():
    """At a true rate of 5% on both sides, this happens one time in three."""
    assert contrast([(Score(0, 1), Score(5, 100))] * 20).p_value > 0.05


def test_a_difference_that_one_of_two_seeds_makes_may_be_chance():
    pairs = [(Score(0, 2), Score(1, 2))] * 50 + [(Score(0, 2), Score(2, 2))] * 5
    by_seed = [dict.fromkeys(range(55), 1), {n: int(n >= 50) for n in range(55)}]
    result = contrast(pairs, 0, by_seed)
    over_seeds = stats.ttest_1samp([1, 5 / 55], 0).pvalue
    assert (result.p_value, result.test) == (pytest.approx(over_seeds, abs=0.01), "banerjee")
    assert result.interval[0] < 0
