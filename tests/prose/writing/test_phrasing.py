import json
import pickle

import pytest

import soundplan
from soundplan import InputError, Step
from soundplan.prose import Phrasing, phrasing_of
from tests.prose.blocks import COLOURS, TASK
from tests.tasks import domain_text, problem_text


@pytest.fixture
def load(tmp_path):
    def load(phrasing):
        domain = "(:predicates (p ?x)) (:action give :parameters (?x ?y) :effect (p ?x))"
        (tmp_path / "d.pddl").write_text(domain_text(domain))
        (tmp_path / "p.pddl").write_text(problem_text("(:objects x y) (:init) (:goal (p x))"))
        (tmp_path / "phrasing.json").write_text(phrasing, encoding="utf-8")
        return soundplan.load(tmp_path / "d.pddl", tmp_path / "p.pddl")

    return load


def test_survives_json_and_pickling():
    assert Phrasing.from_json(json.loads(json.dumps(COLOURS.to_json()))) == COLOURS
    assert {pickle.loads(pickle.dumps(COLOURS))} == {COLOURS}


def test_feedback_is_english():
    flaw = soundplan.validate(TASK, "(unstack c a)\n(pick-up b)").flaws[0]
    assert flaw.describe(COLOURS) == (
        'step 2, pick up the blue block: needs "the hand is empty", which step 1, '
        "unstack the orange block from on top of the red block, made false"
    )


def test_a_malformed_step_is_said_as_pddl():
    assert COLOURS.step(Step("fly", ("a",))) == "(fly a)"
    assert COLOURS.step(Step("stack", ("a",))) == "(stack a)"


def test_the_file_beside_the_domain_is_completed_from_the_names(load):
    task = load('\ufeff{"actions": {"GIVE": "hand {1} over to {0}"}, "objects": {"x": "Ann"}}')
    phrasing = phrasing_of(task)
    assert phrasing.step(Step("give", ("x", "y"))) == "hand y over to Ann"
    assert phrasing.fact(("p", "x")) == "p Ann"
    assert soundplan.read_answer(task, "Hand y over to Ann.").steps == (Step("give", ("x", "y")),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"actions": }', "phrasing.json:2:12: not JSON"),
        ("[]", "a phrasing is a JSON object"),
        ('{"action": {}}', "did you mean 'actions'"),
        ('{"actions": {"give": "give {}"}}', "'give' has 2 arguments"),
        ('{"objects": {"x": 1}}', "must be a string"),
        ('{"objects": {"x": "it", "y": "It"}}', "'x' and 'y' are both called"),
        ('{"version": 2}', "only version 1"),
    ],
)
def test_a_faulty_file_is_refused_with_the_reason(load, text, message):
    with pytest.raises(InputError, match=message):
        phrasing_of(load(text))
