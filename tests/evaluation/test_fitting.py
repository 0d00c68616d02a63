from math import log

import pytest

from soundplan.evaluation.fitting import Outcome, horizon_of


def outcomes(*groups):
    """Each group is a length, its passes and its problems."""
    return [Outcome(length, n < passes) for length, passes, total in groups for n in range(total)]


def test_odds_that_fall_ninefold_with_each_doubling_are_fitted_exactly():
    found = horizon_of(outcomes((10, 36, 40), (20, 20, 40), (40, 4, 40)))
    assert (found.steps, found.slope) == (20, round(log(9) / log(2), 2))
    assert found.rate_at(40) == pytest.approx(0.1, abs=0.001)
    # The logarithm has a standard error of 1 / (3.17 * sqrt(40 * (0.09 + 0.25 + 0.09))) = 0.076,
    # and 2.2 of them reach from 16.9 to 23.6.
    assert found.interval == (16, 24)


def test_a_sharp_edge_lies_between_the_last_pass_and_the_first_failure():
    found = horizon_of(outcomes((4, 9, 9), (10, 30, 30), (14, 0, 30), (30, 0, 9)))
    assert 10 < found.steps < 14
    assert found.interval == (10, 14)


def test_an_end_outside_the_lengths_tried_is_open():
    found = horizon_of(outcomes((2, 20, 20), (8, 16, 20), (16, 9, 20)))
    assert found.interval[0] < found.steps < 16
    assert found.interval[1] is None


@pytest.mark.parametrize(
    ("groups", "reason"),
    [
        ([(2, 5, 5), (4, 5, 5), (8, 5, 5)], "all passed"),
        ([(2, 0, 5), (4, 0, 5), (8, 0, 5)], "all failed"),
        ([(2, 9, 10), (40, 1, 10)], "too few lengths"),
        ([], "too few lengths"),
        ([(2, 10, 10), (4, 9, 10), (8, 8, 10)], "beyond the longest plan"),
        ([(2, 3, 10), (4, 1, 10), (8, 0, 10)], "below the shortest plan"),
        ([(2, 6, 10), (4, 5, 10), (8, 4, 10)], "no clear fall with length"),
        ([(2, 1, 10), (4, 5, 10), (8, 9, 10)], "no clear fall with length"),
    ],
)
def test_where_the_data_cannot_say_there_is_a_reason(groups, reason):
    assert horizon_of(outcomes(*groups)) == reason
