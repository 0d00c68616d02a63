from functools import partial

import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv

from soundplan.domains.tasks import task_named
from soundplan.integrations.gymnasium import PlanningEnv
from tests.tasks import SUSSMAN_PLAN

TASK = task_named("blocksworld", "sussman")


@pytest.mark.parametrize("options", [{}, {"form": "english", "mystery": "random", "hints": True}])
def test_passes_the_checker_and_takes_each_step_that_it_lists(options):
    env = PlanningEnv(TASK, **options)
    check_env(env, skip_render_check=True)
    for step in env.reset()[1]["legal_steps"]:
        env.reset()
        assert env.step(step)[4]["legal"]


def test_only_the_step_that_completes_the_plan_is_paid():
    env = PlanningEnv(TASK)
    assert "(:goal" in env.reset()[0]
    results = [env.step(step)[1:4] for step in SUSSMAN_PLAN.splitlines()]
    assert results == [(0, False, False)] * 5 + [(1, True, False)]
    with pytest.raises(ResetNeeded):
        env.step("(unstack a b)")


def test_a_refused_action_changes_nothing_and_counts_against_the_limit():
    env = PlanningEnv(TASK, max_steps=2)
    legal = env.reset()[1]["legal_steps"]
    seen, _, _, cut, info = env.step("(pick-up a)")
    assert ("(clear a)" in seen.splitlines()[0], cut) == (True, False)
    assert info == {"legal": False, "legal_steps": legal}
    assert env.step(SUSSMAN_PLAN)[1:] == (0, False, True, info)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("options", [{}, {"shared_memory": False}, {"context": "spawn"}])
def test_other_processes_show_what_one_would(options):
    makers = [partial(PlanningEnv, TASK), partial(PlanningEnv, TASK, form="english")]
    alone, together = [make() for make in makers], AsyncVectorEnv(makers, **options)
    try:
        first, _ = together.reset()
        expected = tuple(env.reset()[0] for env in alone)
        for step in ["(vole été \ud83d)", *SUSSMAN_PLAN.splitlines()]:
            seen, earned, *_ = together.step((step, step))
            assert seen == tuple(env.step(step)[0] for env in alone)
        assert (first, earned[0]) == (expected, 1)
    finally:
        together.close()
