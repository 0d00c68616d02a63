import json
from dataclasses import asdict

import pytest

from soundplan import InputError, parse
from soundplan.questions.examples import choose_examples
from soundplan.questions.options import Options
from soundplan.questions.posing import pose
from tests.modulo.cast import DOMAIN, PROBLEM, SUSSMAN, TEMPORAL, lines, with_goal

EASY, OTHER = with_goal("(holding b)"), with_goal("(ontable c)")


def asked(task=SUSSMAN, mystery=None, examples=(), **options):
    return pose(task, Options(**options), mystery, examples).messages()[-1]["content"]


def test_the_pddl_in_a_question_reads_back_as_the_task():
    text = asked()
    assert (
        parse(text[text.index("(define") : text.index("Here is the problem")], PROBLEM) == SUSSMAN
    )
    assert PROBLEM.strip() in text


def test_an_english_question_has_no_pddl():
    text = asked(form="english")
    assert "block c is on block a" in text
    assert "(define" not in text


def test_a_system_message_comes_first():
    messages = pose(SUSSMAN, Options(system="Be brief.")).messages()
    assert messages[0] == {"role": "system", "content": "Be brief."}


def test_the_seed_decides_the_renaming():
    assert asked(mystery="random") == asked(mystery="random") != asked(mystery="random", seed=1)


def test_an_example_is_shown_with_its_plan_before_the_problem():
    text = asked(examples=[EASY], shots=1)
    assert text.index("[PLAN]\n(pick-up b)\n[PLAN END]") < text.index(PROBLEM.strip())


def test_examples_are_renamed_with_the_task():
    text = asked(mystery="classic", examples=[EASY], shots=1)
    assert "[PLAN]\n(attack " in text
    assert "pick-up" not in text


def test_the_task_is_not_its_own_example_under_another_name():
    twin = parse(DOMAIN, PROBLEM.replace("sussman", "twin"))
    with pytest.raises(InputError, match="2 worked examples wanted, but only 1"):
        choose_examples(SUSSMAN, [twin, EASY, EASY], 2, 0)


def test_an_examples_own_plan_is_used_if_it_is_valid():
    detour = ["(pick-up b)", "(put-down b)", "(pick-up b)"]
    assert lines(choose_examples(SUSSMAN, [(EASY, detour)], 1, 0)[0].plan) == detour
    with pytest.raises(InputError, match="fails"):
        choose_examples(SUSSMAN, [(OTHER, detour)], 1, 0)


def test_an_example_of_another_domain_is_refused():
    with pytest.raises(InputError, match="another domain"):
        choose_examples(SUSSMAN, [TEMPORAL], 1, 0)


def test_options_survive_json():
    options = Options(hints=True, patience=2, min_gain=0.1, depth=8)
    assert Options(**json.loads(json.dumps(asdict(options)))) == options


@pytest.mark.parametrize(
    "options",
    [
        {"form": "latin"},
        {"feedback": "some"},
        {"shots": -1},
        {"width": 0},
        {"branches": 1.5},
        {"depth": 0},
        {"patience": 0},
        {"patience": 2, "min_gain": float("nan")},
        {"min_gain": 0.1},
    ],
)
def test_senseless_options_are_refused(options):
    with pytest.raises(InputError):
        Options(**options)
