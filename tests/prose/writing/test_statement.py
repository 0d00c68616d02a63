import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from soundplan import Step, read_answer
from soundplan.mystery import rename
from soundplan.pddl import read_plan
from soundplan.prose import Phrasing, phrasing_of
from soundplan.prose.writing.statement import (
    describe_domain,
    describe_facts,
    describe_plan,
    describe_problem,
)
from tests.prose.blocks import COLOURS, TASK
from tests.tasks import ipc_cases, small


def statement(task, phrasing=None):
    phrasing = phrasing or phrasing_of(task)
    return f"{describe_domain(task, phrasing)}\n{describe_problem(task, phrasing)}"


def test_states_the_rules_and_the_problem():
    text = statement(TASK, COLOURS)
    assert re.search(r"Action: put down the \?\w+\n  Needs: the hand is holding the \?\w+\.", text)
    initially, goal = text.split("The goal")
    assert "- the orange block is on top of the red block" in initially
    assert "- the red block is on top of the blue block" in goal


def test_states_numbers_time_constraints_and_the_metric():
    task = small(
        """(:types car) (:predicates (p ?x - car)) (:functions (fuel ?x - car))
        (:durative-action go :parameters (?x - car) :duration (= ?duration 2)
          :condition (over all (>= (fuel ?x) 1))
          :effect (at end (forall (?y - car) (decrease (fuel ?y) 0.5))))""",
        """(:objects c - car) (:init (= (fuel c) 3) (at 5 (p c))) (:goal (not (p c)))
        (:constraints (within 9 (p c))) (:metric minimize (total-time))""",
    )
    text = statement(task)
    for words in (
        "its duration equals 2",
        "while it runs, the fuel of ?x is no less than 1",
        "for every ?y of type car, the fuel of ?y falls by 0.5",
        "Objects of type car: c.",
        "the fuel of c is 3",
        "from time 5, p c",
        "it is false that p c",
        "by time 9, p c",
        "minimize the time that the plan takes",
    ):
        assert words in text


def test_a_fact_with_an_empty_template_is_not_stated():
    phrasing = Phrasing(predicates={"truck": "", "at": "{} is at {}"})
    assert describe_facts({("truck", "t"), ("at", "t", "x")}, (), phrasing) == "- t is at x"


def test_a_renamed_task_keeps_its_secret():
    names = "on ontable table clear holding handempty hand block stack unstack pick put"
    words = re.findall(r"\w+", statement(rename(TASK, "random").task).lower())
    assert {*words}.isdisjoint(names.split())


def test_competition_tasks_are_stated_and_their_plans_read_back():
    cases = [(case, task) for case, task in ipc_cases() if case["id"].endswith("/planner")]
    assert len(cases) > 50
    for case, task in cases[::2]:
        phrasing, plan = phrasing_of(task), read_plan(case["plan"])[:40]
        plan = plan if task.temporal else tuple(Step(*step[:2]) for step in plan)
        assert all(action.name in describe_domain(task, phrasing) for action in task.domain.actions)
        assert read_answer(task, describe_plan(plan, phrasing)).steps == plan, case["id"]


def plans(task):
    def steps(action):
        arguments = st.tuples(*[st.sampled_from(sorted(task.objects))] * len(action.parameters))
        number = st.fractions(0, 50, max_denominator=8) if task.temporal else st.none()
        return st.builds(Step, st.just(action.name), arguments, number, number)

    return st.lists(st.sampled_from(task.domain.actions).flatmap(steps), max_size=6).map(tuple)


def assert_reads_back(task, plan, phrasing):
    answer = read_answer(task, describe_plan(plan, phrasing), phrasing)
    assert (answer.steps, answer.has_plan) == (plan, True)


@given(plans(TASK))
def test_an_english_plan_reads_back(plan):
    assert_reads_back(TASK, plan, COLOURS)


@pytest.mark.parametrize("scheme", ["classic", "deceptive", "random", "swap"])
@given(data=st.data(), seed=st.integers(0, 30))
def test_a_renamed_plan_reads_back(scheme, data, seed):
    task = rename(TASK, scheme, seed).task
    assert_reads_back(task, data.draw(plans(task)), phrasing_of(task))


AWKWARD = "a the it then to step action plan note no is first i v x-1 x_1 x1 go go-to unsolvable b_"


@given(st.data(), st.permutations(AWKWARD.split()), st.booleans())
def test_a_plan_reads_back_even_if_its_names_are_common_words(data, names, temporal):
    actions = [
        f"(:action {name} :parameters ({' '.join(f'?v{n}' for n in range(arity))}) :effect (p))"
        for arity, name in enumerate(names[:3])
    ]
    task = small(
        f"(:predicates (p)) {' '.join(actions)}",
        f"(:objects {' '.join(names[2:9])}) (:init {'(at 1 (p))' * temporal}) (:goal (p))",
    )
    assert_reads_back(task, data.draw(plans(task)), phrasing_of(task))


def test_a_time_with_no_exact_decimal_is_a_fraction():
    assert describe_plan([Step("go", (), Fraction(1, 3), 2)], Phrasing()) == "1/3: (go) [2]"
