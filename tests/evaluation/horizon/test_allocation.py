from soundplan.evaluation.fitting import Outcome
from soundplan.evaluation.horizon.allocation import next_lengths

CLIMB = [Outcome(length, 1) for length in (4, 8) for _ in range(4)]


def test_a_slip_at_the_longest_length_leaves_trials_for_a_larger_one():
    outcomes = CLIMB + [Outcome(15 + n % 6, n != 3) for n in range(20)]
    assert next_lengths(outcomes, 20) == []
    assert min(next_lengths(outcomes, 200)) > 30


def test_one_pass_at_the_shortest_length_does_not_use_up_the_trials():
    assert next_lengths([Outcome(3 + n % 4, n == 1) for n in range(20)], 1000) == []


def test_a_rate_near_a_half_at_the_longest_length_is_tried_further():
    assert next_lengths(CLIMB + [Outcome(15 + n % 5, n % 4 > 0) for n in range(20)], 20)
