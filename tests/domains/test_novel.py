from itertools import permutations

import pytest

from soundplan import InputError
from soundplan.domains import fingerprint, generate
from soundplan.pddl import check
from soundplan.pddl.reader.texts import checked_domain
from soundplan.verifier import applicable_steps, initial_state, successor
from tests.verifier.reference import least_cost


@pytest.fixture(scope="module")
def suites():
    return [generate("novel", seed=seed, size=3, length=range(5, 9), count=8) for seed in (0, 1)]


def test_the_lengths_are_the_optimal_ones_and_those_asked_for(suites):
    for suite in suites:
        assert check(suite.domain, suite.problems.values()) == []
        assert {name: least_cost(suite.task(name)) for name in suite.problems} == suite.optimal
        assert sorted(suite.optimal.values()) == [5, 5, 6, 6, 7, 7, 8, 8]


def test_every_action_is_used(suites):
    for suite in suites:
        used = {step.name for plan in suite.plans.values() for step in plan}
        assert used == {action.name for action in suite.task("p3-1").actions}


def test_some_order_of_taking_the_goals_one_by_one_fails(suites):
    def nearest(task, state, fact):
        layer, seen = {state}, set()
        while layer and not any(fact in one.facts for one in layer):
            seen |= layer
            layer = {successor(task, s, step) for s in layer for step in applicable_steps(task, s)}
            layer -= seen
        return {one for one in layer if fact in one.facts}

    def may_fail(task, order, state, rest):
        if not rest:
            return not state.facts.issuperset(order)
        ends = nearest(task, state, rest[0])
        return not ends or any(may_fail(task, order, end, rest[1:]) for end in ends)

    for task in (suite.task(name) for suite in suites for name in ("p3-1", "p3-2", "p3-3")):
        orders = permutations(atom.fact for atom in task.problem.goal.parts)
        assert any(may_fail(task, order, initial_state(task), order) for order in orders)


def test_seeds_differ_in_more_than_names_and_each_keeps_its_domain(suites):
    assert len({fingerprint(checked_domain(suite.domain), names=False) for suite in suites}) == 2
    assert generate("novel", seed=1, size=3, length=9, count=1).domain == suites[1].domain


@pytest.mark.parametrize("more", [{"size": 40}, {"length": 1}, {"length": 99}])
def test_what_is_out_of_range_is_refused(more):
    with pytest.raises(InputError, match="novel has"):
        generate("novel", **more)
