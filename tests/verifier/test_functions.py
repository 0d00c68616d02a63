"""ENHSP's ^, abs, sin and cos, beside Python's own and beside closed forms."""

import math
from fractions import Fraction

import pytest

import soundplan
from soundplan import InputError, validate
from soundplan.models.replies import Reply
from soundplan.pddl import read_plan
from soundplan.pddl.writer import write_domain, write_problem
from soundplan.planner import find_plan
from soundplan.questions import judge_reply
from soundplan.questions.options import Options
from soundplan.questions.posing import pose
from soundplan.questions.readback import question_asked
from tests.tasks import small
from tests.verifier.hybrid.test_closed_forms import ending
from tests.verifier.hybrid.test_hybrid import event, first, guard, plant, process
from tests.verifier.hybrid.test_long_waits import CLOCK, close, watcher


def computing(expression, goal="(and)", x=3, needs="(and)"):
    return small(
        f"(:functions (x) (y))(:action go :precondition {needs} :effect (assign (y) {expression}))",
        f"(:init (= (x) {x}) (= (y) 0)) (:goal {goal}) (:metric minimize (y))",
    )


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("(^ (x) 2)", 9),
        ("(^ (- (x)) -3)", Fraction(-1, 27)),
        ("(^ (/ 8 27) (/ 2 3))", Fraction(4, 9)),
        ("(^ 0 0)", 1),
        ("(^ 0 0.5)", 0),
        ("(^ -1 1e900)", 1),
        ("(abs (- 1 (x)))", 2),
        ("(+ (sin 0) (cos 0))", 1),
        ("(^ (x) 0.5)", close(math.sqrt(3))),
        ("(^ (x) (sin 1))", close(3 ** math.sin(1))),
        ("(sin 1e-30)", close(1e-30)),
        ("(abs (cos (x)))", close(-math.cos(3))),
        ("(sin 1e15)", close(math.sin(1e15))),
    ],
)
def test_the_value_of_an_expression(expression, value):
    task = computing(expression)
    assert validate(task, "(go)").value == value
    again = soundplan.parse(write_domain(task.domain), write_problem(task.problem))
    assert again.domain.actions == task.domain.actions


@pytest.mark.parametrize("expression", ["(^ 0 -1)", "(^ -8 0.5)", "(^ 0 -0.5)", "(sin (/ 1 0))"])
def test_what_has_no_value_allows_no_step(expression):
    assert validate(computing(expression), "(go)").flaws[0].kind == "effect"
    assert not validate(computing("1", needs=f"(not (> {expression} 0))"), "(go)")


@pytest.mark.parametrize(
    ("expression", "goal", "words"),
    [
        ("(^ 10 1e9)", "(and)", "size limit"),
        ("(^ 10.5 100000.5)", "(and)", "size limit"),
        ("(^ (x) 0.5)", "(= (* (y) (y)) 3)", "too close to call"),
        ("(sin 1e900)", "(> (y) 0)", "too close to call"),
        ("(^ 2)", "(and)", "cannot take 1 operand"),
        ("(sin 1 2)", "(and)", "cannot take 2 operands"),
    ],
)
def test_what_cannot_be_known_is_refused(expression, goal, words):
    with pytest.raises(InputError, match=words):
        validate(computing(expression, goal), "(go)")


def test_a_value_equals_the_same_one_computed_again():
    assert validate(computing("(sin (x))", "(= (y) (sin (x)))"), "(go)")


def test_a_domains_own_function_keeps_its_name():
    task = small("(:functions (abs ?a) (sin))", "(:objects a) (:init (= (abs a) -1) (= (sin) 2))"
                 "(:goal (< (abs a) 0 )) (:metric minimize (sin))")  # fmt: skip
    assert validate(task, "").value == 2


@pytest.mark.parametrize("naming", [None, "deceptive"])
def test_they_survive_renaming_and_english(naming):
    task = computing("(+ (^ 2 (x)) (abs (sin (cos (x)))))", "(and (> (y) 8.83) (< (y) 8.84))")
    question = pose(task, Options(form="english"), naming)
    prompt = question.messages()[0]["content"]
    assert "(the absolute value of (the sine of (the cosine of " in prompt
    reply = Reply(question.view.plan_reply(read_plan("(go)")))
    assert judge_reply(question_asked(prompt), reply).valid


def test_a_search_takes_what_its_states_can_hold():
    task = computing("(^ (x) 2)", "(= (y) 9)", needs="(> (sin (x)) 0)")
    assert len(find_plan(task).plan) == 1
    result = find_plan(computing("(sin (x))", "(> (y) 0)"))
    assert result.status == "gave-up"
    assert "(sin (x)) has no exact value" in result.reason


@pytest.mark.parametrize(
    ("rate", "value"),
    [
        ("(cos (n))", 1 + math.sin(5)),
        ("(abs (sin (n)))", 4 + math.cos(5)),
        ("(abs (- (n) 2))", 7.5),
        ("(^ (x) 0.5)", 3.5**2),
        ("(^ (x) -2)", 16 ** (1 / 3)),
        ("(^ 2 (n))", 1 + 31 / math.log(2)),
        ("(^ (+ 1 (n)) (- 1 (y)))", 18.5),
        ("(sin (x))", 2 * math.atan(math.tan(0.5) * math.exp(5))),
    ],
)
def test_in_a_rate(rate, value):
    assert ending([CLOCK, process("move", "()", x=rate)], 5, x=1)["x"] == close(value)


def test_a_tank_drains_by_torricellis_law_and_stays_empty():
    drain = process("drain", "()", x="(- (^ (x) 0.5))")
    assert [ending([drain], time, x=4)["x"] for time in (2, 9)] == [1, 0]


@pytest.mark.parametrize(
    ("condition", "time"),
    [
        ("(> (sin (n)) 0.999999)", math.asin(0.999999)),
        ("(>= (n) (sin 1))", math.sin(1)),
        ("(<= (sin 1) (n))", math.sin(1)),
        ("(< (cos (* (n) (n))) -0.5)", math.sqrt(2 * math.pi / 3)),
        ("(>= (^ (+ 9 (^ (n) 2)) 0.5) 4)", math.sqrt(7)),
        ("(>= (^ (+ (^ (n) 2) (^ (n) 4)) 0.5) (^ 6 0.5))", math.sqrt(2)),
        ("(<= (abs (- (n) 5)) 1)", 4),
        ("(>= (^ 2 (n)) 10)", math.log2(10)),
    ],
)
def test_in_a_condition_while_time_passes(condition, time):
    assert ending([CLOCK, watcher(condition)], 6)["z"] == close(time)
    assert first(plant(CLOCK, guard(f"(not {condition})")), "0: (guard) [6]")[2] == close(time)


def test_a_turn_keeps_its_speed():
    turn = event("turn", "(and (not (p)) (>= (n) 1))", "(and (p) (assign (x) (cos (n))))")
    assert validate(plant(CLOCK, turn, goal="(= (+ (^ (x) 2) (^ (sin 1) 2)) 1)"), "2: (idle)")
