import json
from pathlib import Path

import pytest

from soundplan.authoring import assert_cases, parse_cases, run_cases
from soundplan.domains.catalogue import builtin_domain
from tests.commands.test_plan import run

BLOCKS = builtin_domain("blocksworld").text
GREEDY = BLOCKS.replace("(ontable ?block) (handempty))\n    :effect", "(ontable ?block)) :effect")
TWO_HELD = "(exists (?x ?y) (and (holding ?x) (holding ?y) (not (= ?x ?y))))"
KILN = Path(__file__).parents[3] / "examples" / "kiln"


def problem(goal="(on a b)", blocks="abc", more=""):
    start = " ".join(f"(ontable {block}) (clear {block})" for block in blocks)
    parts = f"(:objects {' '.join(blocks)}) (:init (handempty) {start}) (:goal {goal}) {more}"
    return f"(define (problem p) (:domain blocksworld) {parts})"


def written(**fields):
    return json.dumps([{"name": "it", "problem": problem(), **fields}])


def result(domain=BLOCKS, seconds=60, **fields):
    return run_cases(domain, parse_cases(written(**fields)), seconds=seconds).cases[0]


@pytest.mark.parametrize(
    ("plan", "passing"),
    [
        ("(pick-up a) (stack a b)", ["valid", "allowed"]),
        ("(pick-up a)", ["invalid", "allowed"]),
        ("(pick-up a) (pick-up b)", ["invalid", "refused"]),
        ("(stack a b) (pick-up b) (pick-up c)", ["invalid"]),
        ("(pick-up a) (pickup b)", []),
        ("(pick-up a) (pick-up z)", []),
        ("(pick-up a) (pick-up b c)", []),
        ("(stack a b) (pickup b)", []),
        ("(stack a b) (pick-up z)", []),
    ],
)
def test_what_may_be_expected_of_a_plan(plan, passing):
    expects = ["valid", "invalid", "allowed", "refused"]
    assert [expect for expect in expects if result(plan=plan, expect=expect)] == passing


def test_a_step_that_breaks_a_constraint_for_good_is_refused():
    kept = problem(more="(:constraints (and (always (ontable c)) (sometime (holding b))))")
    assert result(problem=kept, plan="(pick-up a)", expect="allowed")
    assert result(problem=kept, plan="(pick-up c)", expect="refused")
    assert result(problem=kept, never="(holding c)").status == "undecided"
    assert result(problem=kept, expect="solvable").status == "undecided"
    assert result(problem=kept, never=TWO_HELD)


def test_a_bad_state_comes_with_the_steps_that_lead_to_it():
    found = result(GREEDY, never=TWO_HELD)
    assert found.status == "failed"
    assert [step[:8] for step in found.steps] == ["(pick-up"] * 2
    assert result(never="(ontable a)").reason == "(ontable a) holds at the start"


def test_what_cannot_be_reached_is_proved_without_listing_states():
    cycle = problem("(and (on a b) (on b c) (on c a))", "abcdefghijkl")
    assert result(problem=cycle, never=TWO_HELD)
    assert result(problem=cycle, expect="unsolvable")


def test_a_problem_has_a_plan_or_none():
    assert result(expect="solvable")
    assert result(expect="unsolvable").steps == ("(pick-up a)", "(stack a b)")
    assert "has no plan" in result(problem=problem("(on a a)"), expect="solvable").reason


@pytest.mark.parametrize("case", [{"never": TWO_HELD}, {"expect": "solvable"}])
def test_a_search_that_gives_up_does_not_pass(case):
    found = result(seconds=0, **case)
    assert found.status == "undecided"
    assert not found


def test_a_temporal_task_has_its_plans_judged_and_is_not_searched():
    domain, text, plan = [
        (KILN / n).read_text() for n in ("domain.pddl", "problem.pddl", "good.plan")
    ]
    assert result(domain, problem=text, plan=plan, expect="valid")
    assert result(domain, problem=text, expect="unsolvable").status == "undecided"


def test_a_case_fails_if_the_domain_lacks_its_names():
    assert "'ontable'" in result(BLOCKS.replace("ontable", "down"), expect="unsolvable").reason
    found = result(never="(holdin a)")
    assert found.status == "failed"
    assert "did you mean 'holding'" in found.reason


def test_the_command_and_the_assertion_name_the_case(tmp_path):
    (cases := tmp_path / "cases.yaml").write_text(written(never=TWO_HELD))
    (greedy := tmp_path / "greedy.pddl").write_text(GREEDY)
    assert_cases(BLOCKS, cases)
    with pytest.raises(AssertionError, match=r"(?s)failed: it.*\(pick-up"):
        assert_cases(greedy, cases)
    assert run("test", "blocksworld", cases).exit_code == 0
    assert run("test", "blocksworld", cases, "--max-seconds", 0).exit_code == 4
    assert run("test", "blocksworld", tmp_path / "none.yaml").exit_code == 2
    failed = run("test", greedy, cases, "--json")
    assert failed.exit_code == 1
    assert len(json.loads(failed.stdout)["steps"]) == 2


@pytest.mark.parametrize(
    ("formula", "status"),
    [
        ("(> (load a) 9)", "passed"),
        ("(exists (?x) (> (load ?x) 9))", "passed"),
        ("(> (mark b) 9)", "passed"),
        ("(> (load b) 9)", "failed"),
        ("(not (> (load b) 9))", "failed"),
    ],
)
def test_a_number_that_never_has_a_value_proves_nothing(formula, status):
    action = "(:action note :parameters (?x) :effect (assign (mark ?x) 1))"
    domain = f"(define (domain d) (:functions (load ?x) (mark ?x)) {action})"
    start = "(define (problem p) (:domain d) (:objects a b) (:init (= (load a) 1)) (:goal (and)))"
    found = result(domain, problem=start, never=formula)
    assert (found.status, "never has a value" in found.reason) == (status, status == "failed")
