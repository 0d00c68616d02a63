import pytest

from soundplan import Budget, InputError, solve
from soundplan.domains import builtin_task
from soundplan.modulo import Baseline
from tests.tasks import small

SUSSMAN = builtin_task("blocksworld", "sussman")


@pytest.mark.parametrize("scheme", [None, "classic", "deceptive", "random", "swap"])
def test_the_optimal_baseline_finds_six_steps_under_every_naming(scheme):
    result = solve(SUSSMAN, Baseline("optimal"), mystery=scheme)
    assert (len(result.plan), result.used.calls) == (6, 1)


def test_the_optimal_baseline_says_when_no_plan_exists():
    task = small("(:predicates (p))", "(:init) (:goal (p))")
    assert solve(task, Baseline("optimal")).outcome == "claimed-unsolvable"


def test_the_subgoal_baseline_improves_only_by_what_feedback_tells_it():
    assert not solve(SUSSMAN, Baseline("subgoal"), feedback="bare", budget=Budget(calls=3))
    assert solve(SUSSMAN, Baseline("subgoal")).used.calls == 2


def test_the_random_baseline_takes_legal_steps_that_its_seed_decides():
    def walks(seed):
        result = solve(SUSSMAN, Baseline("random", seed), strategy="resample", budget=Budget(3))
        assert all(flaw.kind == "goal" for round_ in result.rounds for flaw in round_.flaws)
        return [round_.plan for round_ in result.rounds]

    assert walks(1) == walks(1) != walks(2)
    assert len(set(walks(1))) == len(walks(1))


def test_a_baseline_refuses_what_is_no_question_of_ours():
    with pytest.raises(InputError, match="only the prompts"):
        Baseline("optimal")([{"role": "user", "content": "hello"}])
