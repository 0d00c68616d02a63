"""The verifier, both state spaces and the planner beside the plain interpreter, on random tasks.

SOUNDPLAN_TEST_SEEDS=50 tries fifty times as many tasks.
"""

import os
from collections import Counter
from dataclasses import replace
from itertools import islice
from random import Random

import pytest

from soundplan import InputError, validate
from soundplan.pddl.features import unconstrained
from soundplan.planner import find_plan
from soundplan.space import choosing
from soundplan.space.lifted import LiftedSpace
from soundplan.space.packed import PackedSpace
from soundplan.verifier import (
    State,
    StepRefused,
    applicable_steps,
    initial_state,
    is_goal,
    state_space,
    successor,
)
from tests.random_tasks import (
    CLASSICAL,
    EVERYTHING,
    RICH,
    named_by_rules,
    random_plans,
    random_step,
    random_task,
)
from tests.verifier.reference import Interpreter, least_cost, without_cost

FEATURES = {
    "classical": CLASSICAL,
    "vars": CLASSICAL | {"vars"},
    "rich": RICH,
    "unbounded": RICH | {"unbounded"},
    "preferences": RICH | {"preferences"},
    "everything": EVERYTHING,
    "gaps": RICH | {"gaps"},
    "all gaps": EVERYTHING | {"gaps"},
    "lenient": EVERYTHING | {"gaps"},
}


def cases(kind, count):
    for seed in range(count * int(os.environ.get("SOUNDPLAN_TEST_SEEDS", "1"))):
        rng = Random(seed)
        task = random_task(rng, FEATURES[kind])
        task = replace(task, lenient=kind == "lenient")
        yield seed, rng, task, Interpreter(task)


def outcome(verdict):
    fault = None if verdict.valid else verdict.flaws[0].step or verdict.flaws[0].kind
    return fault, verdict.value


@pytest.mark.parametrize(
    ("kind", "count"),
    [("classical", 15), ("unbounded", 40), ("everything", 60), ("all gaps", 25), ("lenient", 15)],
)
def test_validate_gives_the_same_verdict_failing_step_and_value(kind, count):
    seen = Counter()
    for seed, rng, task, plain in cases(kind, count):
        for plan in random_plans(rng, plain):
            expected = plain.judge(plan)
            # The run for a task's first plan, the one for later plans, and the one with records.
            for judged, states in (replace(task), False), (task, False), (task, True):
                verdict = validate(judged, plan, states=states)
                assert outcome(verdict) == expected, (seed, plan)
                unmet = [f.unmet for f in verdict.flaws if f.kind in ("goal", "precondition")]
                assert all(unmet), (seed, plan)
            seen["step" if isinstance(expected.fault, int) else expected.fault] += 1
    faults = [None, "step", "goal", *["constraint"] * (kind == "everything")]
    assert all(seen[fault] > seen.total() / 20 for fault in faults), seen


def test_naming_a_condition_by_a_rule_changes_no_verdict():
    unknown = 0
    for seed, rng, task, plain in cases("all gaps", 20):
        renamed = named_by_rules(task, rng)
        for plan in random_plans(rng, plain):
            verdict = validate(renamed, plan)
            assert outcome(verdict) == outcome(validate(task, plan)), (seed, plan)
            unknown += outcome(verdict) != outcome(validate(replace(renamed, lenient=True), plan))
    assert unknown > 5


@pytest.mark.parametrize("kind", ["classical", "vars", "rich", "everything", "gaps", "lenient"])
def test_single_steps_and_both_state_spaces_lead_to_the_same_states(kind):
    moves = tasks = 0
    for seed, rng, task, plain in cases(kind, 25):
        task = unconstrained(task)
        spaces = [state_space(task), LiftedSpace(task, tallies=True)]
        assert isinstance(spaces[0], PackedSpace)
        assert initial_state(task) == plain.start
        nodes = {(): [space.initial for space in spaces]}
        for reached, plan, expected in islice(plain.breadth_first(), 10):
            state, goal, where = State(*reached), plain.is_goal(reached), (seed, plan)
            assert is_goal(task, state) == goal, where
            assert sorted(applicable_steps(task, state)) == sorted(expected), where
            assert {step: successor(task, state, step) for step in expected} == expected, where
            if (step := random_step(rng)) not in expected:
                with pytest.raises(StepRefused):
                    successor(task, state, step)
            for space, node in zip(spaces, nodes[plan], strict=True):
                assert (space.state(node), space.is_goal(node)) == (state, goal), where
                found = space.successors(node)
                assert sorted(step for step, _ in found) == sorted(expected), where
                assert {step: space.state(after) for step, after in found} == expected, where
                assert len({after for _, after in found}) == len({*expected.values()}), where
                for step, after in found:
                    nodes.setdefault((*plan, step), []).append(after)
            moves += len(expected)
        tasks += 1
    assert moves > 20 * tasks


@pytest.mark.parametrize("kind", ["classical", "vars", "rich", "preferences", "gaps"])
def test_the_planner_solves_the_same_tasks_at_the_same_least_cost(kind, monkeypatch):
    seen = Counter()
    for seed, _, task, plain in cases(kind, 30):
        states = [state for state, _, _ in islice(plain.breadth_first(), 61)]
        if len(states) > 60:
            seen["too large"] += 1
            continue
        # Every fourth task counts as too large to ground.
        monkeypatch.setattr(choosing, "MOST_BYTES", 2**27 * (seed % 4 > 0))
        space = state_space(task, tallies=False)
        nodes = [space.initial]
        for node in nodes:
            nodes += {after for _, after in space.successors(node)}.difference(nodes)
        assert len(nodes) == len(states), seed
        assert {without_cost(space.state(n)) for n in nodes} == {*map(without_cost, states)}, seed

        solvable, quick = any(map(plain.is_goal, states)), find_plan(task, seconds=None)
        assert quick.status == ("solved" if solvable else "unsolvable"), seed
        assert not solvable or plain.judge(quick.plan).fault is None, seed
        seen[min(len(quick.plan), 2) if solvable else "unsolvable"] += 1
        try:
            best = find_plan(task, optimal=True, seconds=None)
        except InputError:  # the metric is no sum of fixed costs
            assert task.problem.metric, seed
            assert kind == "preferences" or any(one.locals for one in task.domain.actions), seed
            continue
        assert best.status == quick.status, seed
        assert not solvable or plain.judge(best.plan) == (None, least_cost(task)), seed
    assert seen[2] > seen.total() / 5, seen
    assert seen["unsolvable"] > seen.total() / 20, seen
