"""What the model is told: the rules before its first answer, and the reasons after a rejection."""

import pytest

from soundplan import Budget, InputError, parse, solve
from soundplan.modulo import translate
from soundplan.modulo.critics import forbid, max_cost, max_length
from soundplan.modulo.stop_rule import progress
from soundplan.verifier import validate
from tests.modulo.cast import RIGHT, SUSSMAN, TEMPORAL, WRONG, Scripted, answer, prompts
from tests.tasks import small

DOMAIN = """(define (domain rover)
  (:predicates (at ?r ?p) (road ?a ?b))
  (:functions (battery ?r) (distance ?a ?b))
  ; Driving drains the battery.
  (:action drive :parameters (?r ?a ?b)
    :precondition (and (at ?r ?a) (road ?a ?b) (>= (battery ?r) (distance ?a ?b)))
    :effect (and (not (at ?r ?a)) (at ?r ?b) (decrease (battery ?r) (distance ?a ?b)))))"""
ROVER = parse(
    DOMAIN,
    """(define (problem trip) (:domain rover) (:objects r1 home hill lake)
      (:init (at r1 home) (road home hill) (road hill lake) (= (battery r1) 5)
             (= (distance home hill) 4) (= (distance hill lake) 3))
      (:goal (at r1 lake)))""",
)
TOO_FAR = answer(["(drive r1 home hill)", "(drive r1 hill lake)"])


def told(task, reply, **options):
    return prompts(solve(task, Scripted(reply), budget=Budget(calls=2), **options))


@pytest.mark.parametrize("strategy", ["backprompt", "react", "beam", "translate"])
def test_the_critics_rules_are_in_the_first_prompt(strategy):
    def gentle(plan):
        """Block c is moved only once.

        Its implementation is no business of the model's.
        """

    critics = [max_length(7), max_cost(SUSSMAN, 9), forbid(SUSSMAN, "(stack c *)"), gentle]
    first = told(SUSSMAN, WRONG, critics=critics, strategy=strategy)[0]
    for rule in ("no more than 7 steps", "no more than 9", "(stack c *)", "moved only once"):
        assert rule in first
    assert "business" not in first


def test_a_rule_is_renamed_with_the_task():
    first = told(SUSSMAN, WRONG, critics=[forbid(SUSSMAN, "put-down")], mystery="random")[0]
    assert "no step like" in first
    assert "put-down" not in first


def test_only_a_temporal_task_states_the_gap():
    assert ["0.001 apart" in told(task, WRONG)[0] for task in (TEMPORAL, SUSSMAN)] == [True, False]


def test_a_numeric_flaw_names_the_fluent_and_what_drained_it():
    assert "(battery r1) is 1, after step 1" in told(ROVER, TOO_FAR)[1]


def test_a_fact_that_never_held_comes_with_what_holds_instead():
    assert "(at r1 home)" in told(ROVER, answer(["(drive r1 hill lake)"]))[1]


def test_the_level_state_adds_the_state_in_which_the_plan_failed():
    state = "never change):\n(at r1 hill) (= (battery r1) 1)\n"
    assert state in told(ROVER, TOO_FAR, feedback="state")[1]
    assert state in told(ROVER, answer(["(drive r1 home hill)"]), feedback="state")[1]
    assert state not in told(ROVER, TOO_FAR)[1]


def test_react_observes_no_number_that_never_changes():
    observation = told(ROVER, "Action: (drive r1 home hill)", strategy="react")[1]
    assert "(= (battery r1) 1)" in observation
    assert "distance" not in observation


def test_comments_are_shown_on_request_and_never_under_a_renaming():
    assert "drains the battery" in told(ROVER, TOO_FAR, comments=True)[0]
    assert "drains the battery" not in told(ROVER, TOO_FAR)[0]
    with pytest.raises(InputError, match="renamed task cannot have comments"):
        told(ROVER, TOO_FAR, comments=True, mystery="random")


def test_a_critics_exception_is_logged_and_kept_but_not_sent_and_a_third_ends_the_run(caplog):
    def broken(plan):
        raise OSError("password=hunter2")

    result = solve(SUSSMAN, Scripted(RIGHT), critics=[broken])
    assert (result.outcome, result.plan, result.used.calls) == ("critic-error", None, 3)
    assert "hunter2" in result.rounds[0].flaws[0].message
    assert "hunter2" in caplog.text
    assert "hunter2" not in str(result.transcript)


@pytest.mark.parametrize("goal", ["(and)", "()", "(and (and))"])
def test_a_translation_with_an_empty_goal_is_sent_back(goal):
    problem = f"(define (problem p) (:domain rover) (:init) (:goal {goal}))"
    result = translate(DOMAIN, "Drive to the lake.", Scripted(problem), budget=Budget(calls=2))
    assert not result
    assert "goal" in prompts(result)[1]


def test_progress_counts_every_unmet_goal_and_not_just_those_shown():
    objects = " ".join(f"o{n}" for n in range(40))
    task = small(
        "(:predicates (done ?x)) (:action do :parameters (?x) :effect (done ?x))",
        f"(:objects {objects}) (:init) (:goal (forall (?x) (done ?x)))",
    )
    plan = [f"(do o{n})" for n in range(10)]
    assert progress(task, plan, validate(task, plan).flaws) == 0.5 + 10 / 40 / 2
