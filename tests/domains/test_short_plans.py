"""A horizon is measured in the steps of generated plans, so those must be near the shortest."""

from itertools import islice
from random import Random

import pytest

from soundplan import validate
from soundplan.domains import generate
from soundplan.domains.generation.builtin import GENERATORS, builtin_drafts, domain_of
from soundplan.domains.generation.drafts import Sieve
from soundplan.planner import find_plan
from soundplan.planner.shortening import shortened


def steps_in(suite):
    return sum(map(suite.best_length, suite.problems))


def greedy_steps(suite):
    tasks = map(suite.task, suite.problems)
    return sum(len(shortened(task, find_plan(task, seconds=None).plan)) for task in tasks)


@pytest.mark.parametrize("domain", GENERATORS)
def test_plans_are_near_the_optimal_ones(domain):
    size, optimal = max(GENERATORS[domain].optimal.items())
    suite = generate(domain, size=size, count=len(optimal), optimal=False)
    assert sum(optimal) <= steps_in(suite) <= 1.15 * sum(optimal)


@pytest.mark.parametrize("domain", ["blocksworld", "ferry", "gripper", "keys", "logistics"])
def test_the_greedy_planner_does_no_better_on_long_problems(domain):
    suite = generate(domain, size=14, count=3, seed=1, optimal=False)
    assert steps_in(suite) <= 1.05 * greedy_steps(suite)


def test_nor_on_small_sokoban():
    suite = generate("sokoban", size=3, count=4, seed=1, optimal=False)
    assert steps_in(suite) <= greedy_steps(suite)


def test_large_sokoban_has_far_less_walking_than_the_pulls_had():
    drawn = [GENERATORS["sokoban"].draw(Random(seed), 15, True) for seed in range(6)]
    assert sum(len(one.best_plan()) for one in drawn) < 0.7 * sum(len(one.plan) for one in drawn)


def test_a_walked_problem_does_not_keep_the_walk_as_its_plan():
    suite = generate(generate("gripper", size=10, count=1, optimal=False), count=2, optimal=False)
    assert steps_in(suite) <= greedy_steps(suite)


@pytest.mark.parametrize("domain", GENERATORS)
def test_both_plans_are_valid(domain):
    for size in GENERATORS[domain].sizes[:9:2]:
        for alone in (True, False):
            sieve = Sieve(domain_of(domain), False, ())
            drafts = builtin_drafts(domain, size, 5, True, sieve, alone)
            assert all(validate(one.task, one.plan) for one in islice(drafts, 3))
