import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from soundplan import InputError, load, parse, validate
from soundplan.domains import builtin_task, generate, load_suite
from soundplan.planner import find_plan, resources
from tests.corpus import corpus, records
from tests.tasks import small
from tests.verifier.reference import least_cost

ROADS = """(define (domain roads) (:predicates (at ?x) (road ?x ?y))
  (:functions (total-cost) (toll ?x ?y))
  (:action go :parameters (?x ?y) :precondition (and (at ?x) (road ?x ?y))
   :effect (and (not (at ?x)) (at ?y) {charge})))"""
TRIP = """(define (problem trip) (:domain roads) (:objects a b c)
  (:init (at a) (road a b) (road b a) (road b c) (road a c)
         (= (toll a b) 1) (= (toll b a) {back}) (= (toll b c) 1.5) (= (toll a c) 9))
  (:goal {goal}) {rest})"""


def trip(
    charge="(increase (total-cost) (toll ?x ?y))",
    back=1,
    goal="(at c)",
    rest="(:metric minimize (total-cost))",
):
    return parse(ROADS.format(charge=charge), TRIP.format(back=back, goal=goal, rest=rest))


def test_the_sussman_anomaly_takes_six_steps_at_best():
    task = builtin_task("blocksworld", "sussman")
    assert len(find_plan(task, optimal=True).plan) == least_cost(task) == 6


@pytest.mark.parametrize(
    ("name", "longest", "every"),
    [("blocksworld", 16, 4), ("mystery_blocksworld_3", 16, 4), ("logistics", 16, 3)],
)
def test_optimal_plans_have_the_lengths_that_planbench_gives(name, longest, every):
    suite = load_suite(corpus("planbench", "tasks", name))
    expected = dict([item for item in suite.optimal.items() if item[1] <= longest][::every])
    assert len(expected) > 15
    assert {one: len(find_plan(suite.task(one), optimal=True).plan) for one in expected} == expected


def test_planbench_s_unsolvable_problems_are_proved_so():
    suite = load_suite(corpus("planbench", "tasks", "unsolvable_blocksworld"))
    statuses = {find_plan(suite.task(name)).status for name in list(suite.problems)[::5]}
    assert statuses == {"unsolvable"}


@pytest.mark.parametrize("level", ["strips", "costs", "adl", "derived", "numeric"])
def test_competition_tasks_with_a_known_plan_are_solved(level):
    cases = [c for c in records(corpus("ipc", "cases.jsonl")) if c["level"] == level and c["valid"]]
    case = min(cases, key=lambda case: corpus("ipc", case["problem"]).stat().st_size)
    task = load(corpus("ipc", case["domain"]), corpus("ipc", case["problem"]))
    assert validate(task, find_plan(task).plan)


def test_the_cheapest_plan_need_not_be_the_shortest():
    assert [*map(str, find_plan(trip(), optimal=True).plan)] == ["(go a b)", "(go b c)"]
    assert [*map(str, find_plan(trip(rest=""), optimal=True).plan)] == ["(go a c)"]


def test_a_goal_that_holds_at_first_takes_no_steps():
    assert find_plan(trip(goal="(at a)")).plan == ()


def test_a_rising_cost_does_not_keep_a_search_from_ending():
    task = trip(goal="(or (and (at a) (at b)) (and (at b) (at c)))")
    assert find_plan(task, expansions=10).status == "unsolvable"


def test_negative_preconditions_guide_the_search():
    names = [f"x{n}" for n in range(30)]
    task = parse(
        """(define (domain d) (:predicates (on ?x) (done ?x))
          (:action off :parameters (?x) :precondition (on ?x) :effect (not (on ?x)))
          (:action fix :parameters (?x) :precondition (not (on ?x)) :effect (done ?x)))""",
        f"""(define (problem p) (:domain d) (:objects {" ".join(names)})
          (:init {" ".join(f"(on {x})" for x in names)})
          (:goal (and {" ".join(f"(done {x})" for x in names)})))""",
    )
    assert len(find_plan(task, optimal=True, expansions=60).plan) == 60


def test_greedy_search_solves_fifteen_blocks():
    task = generate("blocksworld", size=15, count=1).task("p15-1")
    assert find_plan(task, expansions=20_000).status == "solved"


@pytest.mark.parametrize(
    ("limits", "reason"), [({"expansions": 2}, "2 expansions"), ({"seconds": 0}, "time limit")]
)
@pytest.mark.parametrize("optimal", [False, True])
def test_at_a_limit_it_gives_up_and_claims_nothing(limits, reason, optimal):
    result = find_plan(builtin_task("blocksworld", "sussman"), optimal=optimal, **limits)
    assert (result.status, result.plan) == ("gave-up", None)
    assert reason in result.reason


def endless_grounding():
    return parse(
        """(define (domain d) (:predicates (p ?a ?b ?c ?d ?e ?f) (g))
          (:action a :parameters (?a ?b ?c ?d ?e ?f) :effect (p ?a ?b ?c ?d ?e ?f)))""",
        f"""(define (problem p) (:domain d) (:objects {" ".join(f"o{n}" for n in range(50))})
          (:init) (:goal (g)))""",
    )


def endless_search():
    return parse(
        """(define (domain d) (:functions (n)) (:action a :effect (increase (n) 2)))""",
        "(define (problem p) (:domain d) (:init (= (n) 0)) (:goal (= (n) 1)))",
    )


@pytest.mark.parametrize("make", [endless_grounding, endless_search])
def test_time_and_memory_are_bounded_in_grounding_and_in_search(make, monkeypatch):
    assert "time limit of 0.1 s" in find_plan(make(), seconds=0.1).reason
    monkeypatch.setattr(resources, "MEMORY", 2**20)
    assert "memory limit of 1 MiB" in find_plan(make(), seconds=None).reason


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rest": "(:constraints (sometime (at b)))"}, "trajectory constraints"),
        ({"rest": "(:metric maximize (total-cost))"}, "not a sum of action costs"),
        ({"back": -5}, "negative cost"),
        ({"charge": "(when (at a) (increase (total-cost) 1))"}, "no fixed cost"),
        ({"charge": "(increase (total-cost) (total-cost))"}, "no fixed cost"),
    ],
)
def test_what_is_beyond_it_is_named_with_a_pointer_to_engines(changes, cause):
    with pytest.raises(InputError, match=f"{cause}.*--engine"):
        find_plan(trip(**changes), optimal=True)


def test_preferences_do_not_stand_in_the_way_of_a_plan():
    task = trip(rest="(:constraints (forall (?x) (preference p (sometime (at ?x)))))")
    assert find_plan(task).status == "solved"


@pytest.mark.parametrize("limits", [{"seconds": -1}, {"seconds": float("nan")}, {"expansions": -1}])
def test_a_limit_that_makes_no_sense_is_refused(limits):
    with pytest.raises(InputError, match="0 or more"):
        find_plan(trip(), **limits)


def test_threads_that_share_a_task_get_the_same_plan():
    task = builtin_task("logistics", "p3-2")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(find_plan, [task] * 8)) == {find_plan(task)}


def test_problems_and_plans_do_not_depend_on_the_hash_seed():
    program = """
from soundplan.domains import load_suite
from soundplan.planner import find_plan
for suite in map(load_suite, ["blocksworld", "logistics", "gripper", "keys"]):
    task = suite.task("p4-1")
    print(task.problem, find_plan(task), find_plan(task, optimal=True))
"""
    command = [sys.executable, "-c", program]
    runs = [subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": n}) for n in "12"]
    assert runs[0] == runs[1]
    assert runs[0].count(b"'solved'") == 8


def test_a_quantified_goal_guides_the_search_as_its_conjunction_would():
    objects = [f"o{i}" for i in range(60)]
    task = small(
        "(:predicates (due ?x) (done ?x)) (:action do :parameters (?x) :effect (done ?x))",
        f"(:objects {' '.join(objects)}) (:init {' '.join(f'(due {o})' for o in objects[:40])})"
        "(:goal (forall (?x) (imply (due ?x) (done ?x))))",
    )
    result = find_plan(task, expansions=200)
    assert (result.status, len(result.plan)) == ("solved", 40)
    assert 40 <= result.expansions <= 200
