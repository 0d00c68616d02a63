from random import Random

import pytest

from soundplan import Budget, InputError, Reply, Step, solve
from soundplan.modulo import Baseline
from tests.modulo.cast import (
    BEST,
    RIGHT,
    SUSSMAN,
    WRONG,
    Scripted,
    answer,
    lines,
    prompts,
    with_goal,
)

TWO_FAULTS = answer(["(pick-up b)", "(pick-up a)", "(stack c c)"])


def feedback_on(reply, **options):
    return prompts(solve(SUSSMAN, Scripted(reply, RIGHT), **options))[1]


@pytest.mark.parametrize("goal", ["(and (on a b) (on b c))", "(and (on b c) (on a b))"])
def test_one_goal_at_a_time_fails_sussman_after_8_steps_and_feedback_repairs_it(goal):
    result = solve(with_goal(goal), Baseline("subgoal"))
    first = result.rounds[0]
    assert (len(first.plan), [flaw.kind for flaw in first.flaws]) == (8, ["goal"])
    assert result.solved


def test_without_the_reasons_the_subgoal_baseline_never_repairs_it():
    assert solve(SUSSMAN, Baseline("subgoal"), feedback="bare").outcome == "budget"


def test_backprompt_keeps_the_conversation_and_resample_does_not():
    def roles(strategy):
        result = solve(SUSSMAN, Scripted(WRONG, RIGHT), strategy=strategy)
        assert lines(result.plan) == BEST
        return [message["role"] for message in result.transcript[1].messages]

    assert roles("backprompt") == ["user", "assistant", "user"]
    assert roles("resample") == ["user"]


def test_resampling_a_model_that_is_right_3_times_in_10_solves_83_percent_in_5_calls():
    rng, trials = Random(0), 1500

    def model(messages):
        return RIGHT if rng.random() < 0.3 else WRONG

    results = [solve(SUSSMAN, model, strategy="resample", budget=Budget(5)) for _ in range(trials)]
    # Three standard errors are 0.029.
    assert sum(map(bool, results)) / trials == pytest.approx(1 - 0.7**5, abs=0.03)


@pytest.mark.parametrize(
    ("level", "told"), [("bare", []), ("first", ["step 2"]), ("all", ["step 2", "step 3"])]
)
def test_the_feedback_level_decides_which_flaws_are_told(level, told):
    text = feedback_on(TWO_FAULTS, feedback=level)
    assert [step for step in ("step 2", "step 3") if f"- {step}" in text] == told


def test_hints_list_the_legal_steps_where_the_plan_went_wrong_and_cost_steps():
    assert "after step 1:\n(put-down b)\n(stack b c)\n" in feedback_on(TWO_FAULTS, hints=True)
    assert "(put-down b)" not in feedback_on(TWO_FAULTS)
    used = [solve(SUSSMAN, Scripted(TWO_FAULTS, RIGHT), hints=h).used.steps for h in (False, True)]
    assert used == [3 + 6, 3 + 1 + 2 + 6]


def test_hints_past_the_step_budget_are_not_given():
    result = solve(SUSSMAN, Scripted(TWO_FAULTS, RIGHT), hints=True, budget=Budget(steps=5))
    assert (result.outcome, result.used.calls) == ("budget", 1)


def test_a_repeated_plan_is_pointed_out():
    texts = prompts(solve(SUSSMAN, Scripted(WRONG, TWO_FAULTS, WRONG, RIGHT)))
    assert ["same plan before, as attempt 1" in text for text in texts] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("reply", "kind"),
    [("", "no-plan"), (None, "no-plan"), (Reply(RIGHT, finish_reason="length"), "truncated")],
)
def test_a_reply_without_a_whole_plan_is_a_failed_round(reply, kind):
    result = solve(SUSSMAN, Scripted(reply, RIGHT))
    assert (result.rounds[0].flaws[0].kind, result.used.calls) == (kind, 2)


def test_under_mystery_rounds_have_the_new_names_and_the_plan_the_original_ones():
    seen = []
    result = solve(SUSSMAN, Baseline("optimal"), mystery="classic", critics=[seen.append])
    assert result.rounds[0].plan[0].name == "feast"
    assert lines(result.plan) == lines(seen[0]) == BEST


def test_under_mystery_a_plan_in_the_original_names_does_not_pass():
    assert not solve(SUSSMAN, Scripted(RIGHT), mystery="random")


def test_a_strategy_of_ones_own_is_judged_like_any_other():
    def boast(run):
        yield (Step("stack", ("a", "b")),)
        return "done"

    result = solve(SUSSMAN, Scripted(""), strategy=boast)
    assert (result.outcome, result.plan) == ("gave-up", None)


@pytest.mark.parametrize("settings", [{"strategy": "react"}, {"strategy": "translate"}])
def test_a_baseline_is_refused_for_anything_but_whole_pddl_plans(settings):
    with pytest.raises(InputError, match="is an algorithm"):
        solve(SUSSMAN, Baseline("optimal"), **settings)
