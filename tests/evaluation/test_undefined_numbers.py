"""Stored texts are judged as leniently as the user asked, and no more."""

import json

import pytest

from soundplan import evaluate
from tests.evaluation.lamps import run
from tests.tasks import domain_text, problem_text

REPLY = "[PLAN]\n(go)\n[PLAN END]"


@pytest.fixture
def suite(tmp_path):
    (folder := tmp_path / "unset").mkdir()
    domain = """(:predicates (done) (low)) (:functions (fuel)) (:derived (low) (< (fuel) 5))
      (:action go :precondition (not (low)) :effect (done))"""
    (folder / "domain.pddl").write_text(domain_text(domain))
    (folder / "p.pddl").write_text(problem_text("(:init) (:goal (done))"))
    return folder


def test_eval_keeps_the_two_readings_apart(suite, store):
    options = {"models": {"m": lambda _: REPLY}, "strategies": "once", "store": store}
    assert [cell.solved for cell in evaluate(suite, **options).cells] == [0]
    assert {cell.solved for cell in evaluate(suite, lenient=True, **options).cells} == {0, 1}


@pytest.mark.parametrize("flags", [[], ["--lenient"]])
def test_grade_reads_a_task_as_prompts_did(suite, tmp_path, flags):
    record = json.loads(run("prompts", suite, *flags).stdout) | {"response": REPLY}
    (answers := tmp_path / "a.jsonl").write_text(json.dumps(record))
    assert json.loads(run("grade", answers, "--json").stdout)["valid"] == bool(flags)
