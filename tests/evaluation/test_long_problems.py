import json
import logging
from dataclasses import replace
from functools import cache

import pytest

from soundplan.domains import generate
from soundplan.evaluation import evaluate
from soundplan.evaluation.prompts import Prompter, question_in
from soundplan.models.replies import Reply
from soundplan.questions.options import Options
from soundplan.questions.question import judge_reply

SIZES = {
    "blocksworld": 38,
    "depots": 27,
    "ferry": 27,
    "floortile": 42,
    "gripper": 40,
    "hanoi": 8,
    "keys": 22,
    "lights": 120,
    "logistics": 22,
    "rovers": 24,
    "shopping": 55,
    "sokoban": 20,
}


@cache
def long_suite(domain):
    return generate(domain, size=SIZES[domain], count=1, optimal=False)


def prompts(suite, **options):
    return list(Prompter(["original"], [Options(**options)]).prompts([suite]))


@pytest.mark.parametrize("domain", SIZES)
def test_every_domain_has_a_gold_plan_of_a_hundred_steps_and_claims_no_optimum(domain):
    (prompt,) = prompts(long_suite(domain))
    judgement = judge_reply(prompt.question, Reply(prompt.question.solution))
    assert judgement.valid
    assert len(judgement.plan) == prompt.trial["best_length"] >= 100
    assert prompt.trial["optimal"] is None


@pytest.mark.parametrize("kind", ["verify", "execute", "replan"])
@pytest.mark.parametrize("domain", ["ferry", "keys", "shopping"])
def test_other_kinds_are_drawn_from_the_long_plan(domain, kind):
    (prompt,) = prompts(long_suite(domain), question=kind)
    graded = question_in(json.loads(json.dumps(prompt.record())))
    judgement = judge_reply(graded, Reply(prompt.question.solution))
    assert judgement.valid
    assert len(graded.given.steps) + len(judgement.plan) >= 50
    assert not judge_reply(graded, Reply("There is no plan.")).valid


def test_a_worked_example_is_drawn_from_its_plan_too():
    suite = generate("ferry", size=27, count=2, optimal=False)
    question = prompts(suite, question="verify", shots=1)[0].question
    ((example, plan),) = question.examples
    assert len(example.given.steps) == len(plan) >= 100


def test_a_question_from_another_plan_is_in_another_cell(tmp_path):
    suite = generate("gripper", size=2, count=2)
    for version in (replace(suite, plans={}), suite, suite):
        asked = {"question": ["plan", "verify"], "strategies": "once"}
        report = evaluate(version, "baseline:optimal", store=tmp_path / "s.db", **asked)
    cells = sorted((cell.question, cell.total) for cell in report.cells)
    assert cells == [("plan", 2), ("verify", 2), ("verify", 2)]


def test_the_report_counts_by_best_known_length_and_a_claim_of_no_plan_fails(tmp_path):
    suite = long_suite("sokoban")
    report = evaluate(suite, {"m": lambda _: "There is no plan."}, store=tmp_path / "s.db")
    (plan,), (cell,) = suite.plans.values(), report.cells
    assert cell.by_length == {len(plan): (0, 1)}
    assert cell.failures == {"claimed-unsolvable": 1}


def test_a_kept_plan_that_fails_is_not_given_as_gold(caplog):
    suite = generate("gripper", size=2, count=1, optimal=False)
    with caplog.at_level(logging.WARNING):
        (prompt,) = prompts(replace(suite, plans={"p2-1": suite.plans["p2-1"][1:]}))
    assert judge_reply(prompt.question, Reply(prompt.question.solution)).valid
    assert prompt.trial["best_length"] is None
    assert "is not used" in caplog.text
