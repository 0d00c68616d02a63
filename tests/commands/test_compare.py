import json
from pathlib import Path

import pytest

from soundplan.domains.catalogue import builtin_domain, builtin_problem
from tests.commands.test_plan import run

DOMAIN, PROBLEM = builtin_domain("blocksworld").text, builtin_problem("blocksworld", "sussman").text
GREEDY = DOMAIN.replace("(ontable ?block) (handempty))\n    :effect", "(ontable ?block)) :effect")
KILN = Path(__file__).parents[2] / "examples" / "kiln"


@pytest.fixture
def against(tmp_path):
    def against(domain, problem, *options):
        (tmp_path / "d.pddl").write_text(domain)
        (tmp_path / "p.pddl").write_text(problem)
        files = tmp_path / "d.pddl", tmp_path / "p.pddl"
        return run("compare", "blocksworld", "sussman", *files, *options)

    return against


@pytest.fixture
def suite(tmp_path):
    (folder := tmp_path / "suite").mkdir()
    (folder / "domain.pddl").write_text(DOMAIN)
    (folder / "three.pddl").write_text(PROBLEM)
    one = "(:objects a) (:init (ontable a) (clear a) (handempty)) (:goal (holding a))"
    (folder / "one.pddl").write_text(f"(define (problem one) (:domain blocksworld) {one})")
    return folder


def test_each_verdict_has_its_exit_code(against):
    results = [against(DOMAIN, PROBLEM), against(GREEDY, PROBLEM)]
    results.append(against(GREEDY, PROBLEM, "--max-seconds", 0))
    found = [(result.exit_code, result.stdout.split(":")[0]) for result in results]
    assert found == [(0, "same"), (1, "differs"), (4, "unknown")]


def test_a_witness_is_explained_as_a_flaw_is(against):
    lines = against(GREEDY, PROBLEM).stdout.splitlines()
    assert lines[0] == "differs: the other task allows step 2, and the reference refuses it"
    assert lines[2].startswith("  2. (pick-up ")
    assert lines[3].endswith(f"needs (handempty), which step 1, {lines[1][5:]}, made false")


def test_json_has_the_witness_and_the_matching(against):
    renamed = GREEDY.replace("put-down", "drop")
    found = json.loads(against(renamed, PROBLEM, "--any-names", "--json").stdout)
    assert (found["verdict"], found["kind"], len(found["steps"])) == ("differs", "allows", 2)
    assert {"reference": "put-down", "other": "drop", "parameters": [1]} in found["matching"][
        "actions"
    ]


def test_a_suite_is_summed_up(suite):
    result = run("compare", suite, "-", input=GREEDY)
    lines = result.stdout.splitlines()
    assert [line.split(": ")[:2] for line in lines[:2]] == [["one", "same"], ["three", "differs"]]
    assert (result.exit_code, lines[-1]) == (1, "2 problems: 1 same, 1 different, 0 unknown")
    rows = map(json.loads, run("compare", suite, "-", "--json", input=GREEDY).stdout.splitlines())
    assert {row["problem"]: row["verdict"] for row in rows} == {"one": "same", "three": "differs"}


def test_a_fault_in_a_shared_problem_names_the_task_that_cannot_read_it(suite):
    result = run("compare", suite, "-", input=DOMAIN.replace("ontable", "down"))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "one.pddl:1:66: in the other task: predicate 'ontable'" in result.stderr


def test_time_is_refused_by_name_and_place():
    kiln = KILN / "domain.pddl", KILN / "problem.pddl"
    result = run("compare", *kiln, "blocksworld", "sussman")
    assert result.exit_code == 2
    assert "the reference has durative actions" in result.stderr
    assert "(:durative-action fire" in result.stderr


def test_three_arguments_are_refused():
    result = run("compare", "blocksworld", "sussman", "blocksworld")
    assert (result.exit_code, "or a suite and a domain" in result.stderr) == (2, True)
