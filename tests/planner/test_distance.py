import math
from random import Random

import pytest

from soundplan import InputError
from soundplan.domains import builtin_task, generate
from soundplan.planner import distance as module
from soundplan.planner import find_plan
from soundplan.planner.coverage import UnsupportedTask
from soundplan.planner.distance import Distance, distance
from soundplan.space import choosing
from soundplan.verifier import State, applicable_steps, initial_state, restart, successor
from tests.planner.test_builtin import trip
from tests.random_tasks import CLASSICAL, RICH, random_task
from tests.verifier.reference import least_cost


def walk(task, length, seed=0):
    rng, state = Random(seed), initial_state(task)
    yield state
    for _ in range(length):
        if steps := applicable_steps(task, state):
            yield (state := successor(task, state, rng.choice(steps)))


@pytest.mark.parametrize("way", ["search", "table"])
@pytest.mark.parametrize("features", [CLASSICAL, RICH - {"vars"}])
def test_it_equals_an_exhaustive_search_from_each_state(features, way, monkeypatch):
    monkeypatch.setattr(module, "_TABLE_WORK" if way == "search" else "_SEARCH_WORK", -1)
    for seed in range(8):
        task = random_task(Random(seed), features)
        for state in walk(task, 2):
            values = frozenset(item for item in state.values if item[0] != ("total-cost",))
            expected = least_cost(restart(task, State(state.facts, values)))
            found = distance(task, state, by_metric=True)
            assert found == Distance(math.inf if expected is None else expected, True), seed
            assert found.dead_end == (expected is None)


def test_it_counts_steps_unless_asked_for_the_metric():
    assert (distance(trip()).value, distance(trip(), by_metric=True).value) == (1, 2.5)


def test_a_state_that_no_steps_lead_to_has_its_own_distance():
    task = trip()
    start = initial_state(task)
    assert distance(task, start._replace(facts=start.facts - {("road", "a", "c")})).value == 2
    assert distance(task, start._replace(facts=start.facts - {("at", "a")})).dead_end


def test_past_the_limit_it_is_a_lower_bound_whatever_was_asked_before():
    suite = generate("blocksworld", size=7, count=1, seed=3, optimal=False)
    task, again = suite.task("p7-1"), suite.task("p7-1")
    states = list(walk(task, 3))
    rough = [distance(task, state, effort=0.01) for state in states]
    assert rough[::-1] == [distance(again, state, effort=0.01) for state in states[::-1]]
    assert not all(bound.exact for bound in rough)
    for state, bound in zip(states, rough, strict=True):
        least = len(find_plan(restart(task, state), optimal=True).plan)
        assert least / 2 <= bound.value <= least


def test_goals_that_exclude_each_other_are_a_dead_end_at_any_effort():
    task = generate("gripper", size=9, count=1, unsolvable=True).task("p9-1")
    assert distance(task, effort=0.01).dead_end


def test_a_task_too_large_to_ground_counts_its_unmet_goals(monkeypatch):
    monkeypatch.setattr(choosing, "MOST_BYTES", 0)
    assert distance(trip(goal="(and (at b) (at c))")) == Distance(2, False)
    assert distance(trip(goal="(at a)")) == Distance(0, True)


def test_what_it_cannot_measure_is_refused():
    with pytest.raises(UnsupportedTask):
        distance(trip(rest="(:constraints (sometime (at b)))"))
    with pytest.raises(InputError, match="effort"):
        distance(builtin_task("blocksworld", "sussman"), effort=0)
