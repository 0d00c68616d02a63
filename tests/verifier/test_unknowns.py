"""A condition on a number that has no value is neither true nor false, wherever it stands."""

from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

from soundplan import validate
from soundplan.planner import find_plan
from soundplan.verifier import applicable_steps, initial_state, state_space, step_flaws
from tests.random_tasks import named_by_rules
from tests.tasks import small

LOW = "(< (fuel b) 5)"
DECLARATIONS = """(:constants a b) (:predicates (low ?x) (ok) (alarm) (never) (seen))
  (:functions (fuel ?x) (clock)) (:derived (low ?x) (< (fuel ?x) 5))
  (:action fill :effect (assign (fuel b) 9))"""
TICK = "(:process tick :effect (increase (clock) (* #t 1)))"


def task_of(domain, problem="", fuel=""):
    init = f"(:init (= (fuel a) 9) (= (clock) 0) {fuel and f'(= (fuel b) {fuel})'})"
    return small(DECLARATIONS + domain, f"{init} (:goal (and (ok) (not (alarm)))) {problem}")


def go(precondition="(and)", effect=""):
    return f"(:action go :precondition {precondition} :effect (and (ok) {effect}))"


def lasting(condition="(and)", effect=""):
    return f"""(:durative-action go :duration (= ?duration 2) :condition {condition}
      :effect (and (at end (ok)) {effect}))"""


def both_ways(task):
    return task, named_by_rules(task, Random(0), chance=1)


def assert_rests_on_the_fuel(plan, *texts, lenient=True):
    for task in both_ways(task_of(*texts)):
        assert "(fuel b) is undefined" in str(validate(task, plan).flaws[0])
    assert validate(replace(task_of(*texts), lenient=True), plan).valid == lenient
    assert all(validate(task, plan) for task in both_ways(task_of(*texts, fuel="9")))


@pytest.mark.parametrize(
    ("action", "lenient"),
    [
        (go(f"(not {LOW})"), False),
        (go("(not (low b))"), True),
        (go("(imply (low b) (never))"), True),
        (go("(forall (?x) (not (low ?x)))"), True),
        (go("(not (exists (?x) (low ?x)))"), True),
        (go("(exists (?x) (and (= ?x b) (not (low ?x))))"), True),
        (go(effect=f"(when {LOW} (alarm))"), True),
        (go(effect="(forall (?x) (when (low ?x) (alarm)))"), True),
        ("(:action go :vars (?x) :precondition (or (= ?x a) (low ?x)) :effect (ok))", True),
    ],
)
def test_a_step_that_rests_on_an_unknown_is_refused_everywhere(action, lenient):
    assert_rests_on_the_fuel("(go)", action, lenient=lenient)
    task = task_of(action)
    start, space = initial_state(task), state_space(task)
    assert "(fuel b) is undefined" in str(step_flaws(task, start, "(go)")[0])
    assert [*map(str, applicable_steps(task, start))] == ["(fill)"]
    assert [str(step) for step, _ in space.successors(space.initial)] == ["(fill)"]
    assert [*map(str, find_plan(task).plan)] == ["(fill)", "(go)"]
    assert len(find_plan(replace(task, lenient=True), optimal=True).plan) == 2 - lenient


@pytest.mark.parametrize(
    "constraint",
    [
        f"(always-within 1 {LOW} (never))",
        f"(sometime-after {LOW} (never))",
        f"(sometime-before {LOW} (never))",
        f"(at-most-once {LOW})",
        "(always (not (low b)))",
        "(forall (?x) (sometime-after (low ?x) (never)))",
    ],
)
def test_a_constraint_that_rests_on_an_unknown_fails_though_the_value_comes_later(constraint):
    assert_rests_on_the_fuel("(go) (fill)", go(), f"(:constraints {constraint})")


@pytest.mark.parametrize(
    ("domain", "plan"),
    [
        *[
            (lasting(f"({moment} (not (low b)))"), "0: (go) [2]")
            for moment in ("at start", "over all", "at end")
        ],
        *[
            (lasting(effect=f"(when ({moment} {LOW}) (at end (alarm)))"), "0: (go) [2]")
            for moment in ("at start", "over all", "at end")
        ],
        (lasting(effect=f"(when (at start {LOW}) (increase (clock) (* #t 1)))"), "0: (go) [2]"),
        (
            f"{go()} (:event warn :precondition (and {LOW} (not (alarm))) :effect (alarm))",
            "1: (go)",
        ),
        (f"{go()} (:process leak :precondition {LOW} :effect (increase (clock) #t))", "1: (go)"),
    ],
)
def test_a_timed_plan_that_rests_on_an_unknown_fails(domain, plan):
    assert_rests_on_the_fuel(plan, domain)


def test_an_event_fails_the_plan_only_from_when_the_rest_of_its_condition_holds():
    condition = f"(and {LOW} (> (clock) 3) (not (alarm)))"
    for task in both_ways(
        task_of(f"{go()} {TICK} (:event e :precondition {condition} :effect (alarm))")
    ):
        assert validate(task, "2: (go)")
        assert validate(task, "2: (fill)\n5: (go)")
        assert validate(task, "5: (go)").flaws[0].time == 3


@pytest.mark.parametrize(
    ("domain", "problem", "plan"),
    [
        (go("(or (low b) (not (low a)))"), "", "(go)"),
        (go("(not (forall (?x) (low ?x)))"), "", "(go)"),
        (go(effect="(when (and (low b) (never)) (alarm))"), "", "(go)"),
        (go(), "(:constraints (sometime-after (low b) (ok)))", "(go)"),
        (go(), "(:constraints (sometime (not (low b))))", "(go) (fill)"),
        (
            lasting(effect="(when (and (at start (low b)) (at end (never))) (at end (alarm)))"),
            "",
            "0: (go) [2]",
        ),
        (
            lasting(effect="(when (over all (low b)) (at end (alarm)))"),
            "",
            "0: (go) [2]\n1: (fill)",
        ),
        (
            go() + "(:event e :precondition (and (low b) (not (seen))) :effect (seen))",
            "",
            "1: (go)",
        ),
    ],
)
def test_an_unknown_that_decides_nothing_does_no_harm(domain, problem, plan):
    assert all(validate(task, plan) for task in both_ways(task_of(domain, problem)))


@pytest.mark.parametrize(
    ("domain", "constraint", "plan"),
    [
        (go("(preference p (not (low b)))"), "(and)", "(go)"),
        (go(), "(preference p (always (not (low b))))", "(go)"),
        (go(), f"(preference p (sometime-after {LOW} (never)))", "(go) (fill)"),
        (lasting("(preference p (over all (not (low b))))"), "(and)", "0: (go) [2]"),
    ],
)
def test_an_unknown_preference_leaves_the_plan_valid_and_its_value_unknown(
    domain, constraint, plan
):
    problem = f"(:constraints {constraint}) (:metric minimize (is-violated p))"
    for fuel, value in ("", None), ("9", 0), ("1", 1):
        for task in both_ways(task_of(domain, problem, fuel)):
            verdict = validate(task, plan)
            assert (verdict.valid, verdict.value) == (True, value)


def test_the_flaw_names_the_fluent_that_matters_at_the_end_of_a_long_chain_of_rules():
    names = [f"o{n}" for n in range(1200)]
    links = " ".join(f"(next {a} {b})" for a, b in pairwise(names))
    task = small(
        """(:predicates (next ?x ?y) (last ?x) (risky ?x)) (:functions (idle) (load))
        (:derived (risky ?x) (or (and (> (idle) 0) (next ?x ?x)) (and (last ?x) (> (load) 0))))
        (:derived (risky ?x) (exists (?y) (and (next ?x ?y) (risky ?y))))""",
        f"(:objects {' '.join(names)}) (:init {links} (last o1199)) (:goal (not (risky o0)))",
    )
    assert str(validate(task, "").flaws[0]) == (
        "the goal needs (not (risky o0)), which is unknown [(> (load) 0), but (load) is undefined]"
    )


def test_a_division_by_zero_is_unknown_too():
    task = task_of(go(effect="(when (> (/ 1 (clock)) 0) (alarm))"), fuel="9")
    space = state_space(task)
    assert [str(step) for step, _ in space.successors(space.initial)] == ["(fill)"]
    assert str(validate(task, "(go)").flaws[0]).endswith("but it divides by zero")
