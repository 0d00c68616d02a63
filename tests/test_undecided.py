"""A limit of ours is not the model's failure, whoever asks for the verdict."""

import json
from math import isnan

import pytest

from soundplan import Budget, evaluate, solve, validate
from soundplan.integrations.inspect_ai import plans
from soundplan.integrations.reward import reward
from soundplan.integrations.verl import compute_score
from soundplan.pddl import read_plan
from soundplan.prose import Answer, judge_answer
from tests.evaluation.lamps import Counted, counts, run
from tests.integrations import test_inspect_ai
from tests.tasks import domain_text, problem_text, small

DOMAIN = """(:predicates (done)) (:functions (x))
  (:action square :effect (scale-up (x) (x)))
  (:action finish :precondition (not (done)) :effect (done))"""
PROBLEM = "(:init (= (x) 10)) (:goal (done))"
HUGE = "(square)\n" * 12 + "(finish)\n"  # valid, with a number of 4,097 digits
RIGHT, WRONG = "(finish)\n", "(square)\n"


@pytest.fixture
def suite(tmp_path):
    (folder := tmp_path / "squares").mkdir()
    (folder / "domain.pddl").write_text(domain_text(DOMAIN))
    (folder / "p.pddl").write_text(problem_text(PROBLEM))
    return folder


def reply(plan):
    return f"[PLAN]\n{plan}[PLAN END]"


def test_a_verdict_is_undecided_only_if_nothing_is_known_against_the_plan():
    task = small(DOMAIN, PROBLEM)
    verdict = judge_answer(task, Answer(read_plan(HUGE)))
    assert not verdict.valid
    assert "number size limit" in str(verdict.undecided)
    assert verdict.to_json()["undecided"] is True
    assert not any(judge_answer(task, Answer(read_plan(p))).undecided for p in (RIGHT, WRONG))
    for states in (False, True):
        faulty = validate(task, RIGHT * 2 + HUGE, all_flaws=True, states=states)
        assert (faulty.flaws[0].step, faulty.undecided) == (2, None)


@pytest.mark.parametrize(
    ("second", "expected"), [(WRONG, (0, 0, 1)), (HUGE, (0, 0, 1)), (RIGHT, (1, 1, 0))]
)
def test_eval_leaves_the_trial_unjudged_unless_another_round_solves_it(suite, second, expected):
    model = Counted(lambda messages: reply(second if len(messages) > 1 else HUGE))
    for _ in "12":
        (cell,) = evaluate(suite, {"m": model}, store=suite.parent / "runs.db").cells
        assert (cell.solved, cell.total, cell.errors) == expected
    assert sum(len(messages) == 1 for messages in model.calls) == 1


def test_a_step_past_a_limit_leaves_a_stepwise_run_undecided():
    def run_from(start):
        task = small(DOMAIN, f"(:init (= (x) {start})) (:goal (done))")
        return solve(task, lambda _: "(square)", strategy="react", budget=Budget(calls=3))

    assert "number size limit" in str(run_from("1e600").undecided)
    assert run_from("1").undecided is None


def test_grade_leaves_the_answer_unjudged(suite):
    asked = json.loads(run("prompts", suite).stdout)
    answers, store = suite.parent / "a.jsonl", suite.parent / "runs.db"
    lines = [asked | {"id": n, "response": reply(p)} for n, p in enumerate((HUGE, RIGHT, WRONG))]
    answers.write_text("\n".join(map(json.dumps, lines)))
    output = run("grade", answers, "--json", "--store", store, code=3).stdout
    assert [json.loads(line)["valid"] for line in output.splitlines()] == [None, True, False]
    assert counts(store) == [(1, 2, 1)]


def test_it_has_no_reward_and_does_not_stop_verl():
    texts = {"domain": domain_text(DOMAIN), "problem": problem_text(PROBLEM)}
    assert reward([*map(reply, (HUGE, RIGHT, WRONG))], **texts) == [None, 1, 0]
    assert compute_score("squares", reply(HUGE), texts) == 0


def test_validate_refuses_the_answer_as_it_does_the_plan_file(suite):
    files = suite / "domain.pddl", suite / "p.pddl"
    result = run("validate", *files, "-", "--answer", input=reply(HUGE), code=2)
    assert "number size limit" in result.stderr


def test_inspect_leaves_the_sample_unscored(suite, tmp_path):
    task = plans(str(suite))
    log = test_inspect_ai.evaluate(task, [reply(HUGE)], tmp_path)
    (score,) = test_inspect_ai.scores(task, log)
    assert isnan(score.value)
    assert log.results.scores[0].unscored_samples == 1
