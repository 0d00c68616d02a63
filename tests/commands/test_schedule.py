import json

import pytest
from click.testing import CliRunner

from soundplan.cli import main

TASK = """(define (domain d) (:predicates (cut ?x) (sanded ?x))
    (:action cut :parameters (?x) :effect (cut ?x))
    (:action sand :parameters (?x) :precondition (cut ?x) :effect (sanded ?x)))
    (define (problem p) (:domain d) (:objects a b) (:init) (:goal (and (sanded a) (sanded b))))"""
PLAN = "(cut a)\n(cut b)\n(sand a)\n(sand b)\n"


@pytest.fixture
def run(tmp_path):
    def invoke(*options, task=TASK, plan=PLAN):
        path = tmp_path / "task.pddl"
        path.write_text(task)
        return CliRunner().invoke(main, ["schedule", *[str(path)] * 2, "-", *options], input=plan)

    return invoke


def test_json_has_the_edges_and_the_three_figures(run):
    expected = {"edges": [[1, 3], [2, 4]], "work": 4, "critical_path": 2, "makespan": 2}
    assert json.loads(run("--json").stdout).items() >= expected.items()


def test_workers_and_durations_change_the_makespan(run):
    result = run("--workers", "1", "--duration", "CUT=2.5", "--duration", "4=0")
    assert result.stdout.endswith("work 6, critical path 3.5 (#), makespan 6 on 1 worker\n")


def test_dot_prints_the_graph(run):
    assert run("--dot").stdout.endswith("  1 -> 3;\n  2 -> 4;\n}\n")


def test_an_invalid_plan_gives_its_flaw_and_code_1(run):
    text, data, dot = (run(*form, plan="(sand a)") for form in ([], ["--json"], ["--dot"]))
    assert (text.exit_code, data.exit_code, dot.exit_code, dot.stdout) == (1, 1, 1, "")
    assert "step 1, (sand a): needs (cut a)" in text.stdout
    assert json.loads(data.stdout)["flaws"][0]["step"] == 1


def test_a_temporal_plan_is_refused_with_code_2(run):
    timed_task = run(task=TASK.replace("(:init)", "(:init (at 5 (cut a)))"))
    timed_plan = run(plan="0: (cut a)\n0: (cut b)\n1: (sand a)\n1: (sand b)")
    for result in (timed_task, timed_plan):
        assert (result.exit_code, result.stdout) == (2, "")
        assert "<stdin>:1:1: " in result.stderr
        assert "when each step starts" in result.stderr


def test_a_kept_order_is_explained(run):
    result = run(
        "--json", task=TASK.replace("(:init)", "(:init) (:constraints (sometime (cut a)))")
    )
    assert json.loads(result.stdout)["makespan"] == 4
    assert "the order is kept" in result.stderr


@pytest.mark.parametrize(
    "options",
    [
        "--duration cut",
        "--duration cut=-1",
        "--duration cut=1,5",
        "--duration saw=1",
        "--duration 5=1",
        "--duration cut=1 --duration cut=2",
        "--workers 0",
        "--json --dot",
    ],
)
def test_a_faulty_option_gives_code_2(run, options):
    result = run(*options.split())
    assert (result.exit_code, result.stdout) == (2, "")


def test_a_duration_too_large_for_a_float_is_refused(run):
    result = run("--duration", "cut=1e400")
    assert (result.exit_code, "under 1e100" in result.stderr) == (2, True)


def test_steps_keep_the_times_that_a_deadline_needs(run):
    task = TASK.replace("(:init)", "(:init) (:constraints (within 1 (sanded b)))")
    timed = "0.1: (cut a)\n0.2: (cut b)\n0.3: (sand a)\n0.4: (sand b)\n"
    steps = json.loads(run("--json", task=task, plan=timed).stdout)["steps"]
    assert [step["time"] for step in steps] == [0.1, 0.2, 0.3, 0.4]
    assert run(task=task).exit_code == 1


def test_the_schedule_is_drawn(run, tmp_path):
    assert run("--workers", "2", "--plot", str(tmp_path / "s.svg")).exit_code == 0
    assert "4. (sand b), worker" in (tmp_path / "s.svg").read_text()
