"""grade, and validate --answer."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from soundplan.cli import main
from soundplan.domains.catalogue import builtin_domain, builtin_problem
from tests.prose.blocks import COLOURS
from tests.tasks import SUSSMAN_PLAN

DOMAIN, PROBLEM = builtin_domain("blocksworld").text, builtin_problem("blocksworld", "sussman").text


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("run").mkdir()
    Path("run/d.pddl").write_text(DOMAIN)
    Path("run/p.pddl").write_text(PROBLEM)
    Path("colours.json").write_text(json.dumps(COLOURS.to_json()))


def row(name, response=SUSSMAN_PLAN, **more):
    return json.dumps(
        {"id": name, "domain": "d.pddl", "problem": "p.pddl", "response": response} | more
    )


def run(line, stdin=None):
    return CliRunner().invoke(main, line.split(), input=stdin)


def grade(rows, options=""):
    Path("run/a.jsonl").write_text("\n".join(rows))
    return run(f"grade run/a.jsonl {options}")


def verdicts(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_ends_with_the_pass_rate_and_the_failures_by_kind():
    result = grade([row(1), row(2, "(pick-up a)"), row(3, "(pick-up a)"), row("\x1b[2J", "")])
    assert result.exit_code == 0
    assert result.stdout.startswith("1: valid: 6 steps\n2: invalid: step 1, (pick-up a): needs")
    summary = " ".join(result.stdout.split()[-9:])
    assert summary == "1 of 4 valid (25.0%) 2 precondition 1 no-plan"
    assert "\x1b" not in result.stdout


def test_a_task_may_be_paths_text_or_built_in_and_an_answer_may_be_messages():
    messages = [{"role": "user", "content": "?"}, {"role": "assistant", "content": SUSSMAN_PLAN}]
    rows = [
        row(1),
        row(2, domain=DOMAIN, problem=PROBLEM),
        row(3, messages, domain="blocksworld", problem="sussman"),
    ]
    found = verdicts(grade(rows, "--json"))
    assert [(v["id"], v["valid"], v["plan"]) for v in found] == [
        (number, True, SUSSMAN_PLAN.splitlines()) for number in (1, 2, 3)
    ]


def test_broken_records_are_placed_and_the_rest_are_judged():
    rows = ["{oops", row(2, problem="gone.pddl"), row(3, 7), '{"id": 4}', row(5, domain="(define")]
    result = grade([*rows, row(6)], "--json")
    assert result.exit_code == 2
    assert [verdict["id"] for verdict in verdicts(result)] == [6]
    places = [line.split(":")[:2] for line in result.stderr.splitlines()[:5]]
    assert places == [["run/a.jsonl", str(line)] for line in range(1, 6)]


def test_a_missing_file_is_reported_and_standard_input_is_read():
    result = run("grade gone.jsonl - --root run", row(1))
    assert (result.exit_code, result.stdout.splitlines()[0]) == (2, "1: valid: 6 steps")
    assert "gone.jsonl:1:1: cannot read the file" in result.stderr


def test_a_changed_file_is_read_again():
    assert verdicts(grade([row(1)], "--json"))[0]["valid"]
    Path("run/p.pddl").write_text(PROBLEM.replace("(on a b)", "(on b a) "))
    assert not verdicts(grade([row(1)], "--json"))[0]["valid"]


def test_the_plan_field_is_a_plan_file():
    rows = [row(1, plan=SUSSMAN_PLAN.splitlines()), row(2, plan="Here:\n" + SUSSMAN_PLAN)]
    assert [v["valid"] for v in verdicts(grade(rows, "--field plan --json"))] == [True, False]


def test_against_lists_only_the_differences_with_the_plan_read():
    rows = [row("same", theirs=True), row("other", "1. pick up a", theirs="True"), row("none")]
    text = grade(rows, "--against theirs").stdout
    assert "same" not in text
    assert "other: invalid" in text
    assert "plan read: (pick-up a)" in text
    assert "0 valid only here, 1 valid only there; 1 have no verdict there" in text
    assert grade(rows, "--against thiers").exit_code == 2


def test_a_phrasing_comes_from_the_option_or_the_record():
    text = "pick up the blue block"
    for rows, options in (
        ([row(1, text)], "--phrasing colours.json"),
        ([row(1, text, phrasing="../colours.json")], ""),
        ([row(1, text, phrasing=COLOURS.to_json())], ""),
    ):
        assert verdicts(grade(rows, f"--json {options}"))[0]["plan"] == ["(pick-up b)"]


def test_result_files_are_graded_in_a_checkout_of_planbench():
    Path("configs").mkdir()
    Path("run").rename("instances")
    Path("instances/p.pddl").rename("instances/instance-7.pddl")
    Path("configs/suite.yaml").write_text("instance_dir: .\ndomain_file: d.pddl\n")
    instance = {"instance_id": 7, "llm_raw_response": SUSSMAN_PLAN}
    Path("result.json").write_text(json.dumps({"domain": "suite", "instances": [instance]}))
    assert run("grade result.json").stdout.startswith("suite/7: valid")


def test_validate_reads_an_answer_and_shows_what_it_read():
    line = "validate run/d.pddl run/p.pddl - --answer --phrasing colours.json"
    reply = "My plan:\n1. Pick up the red block."
    result = run(line, reply)
    assert result.exit_code == 1
    assert 'needs "the red block is clear"' in result.stdout
    assert "1. (pick-up a)  (line 2)" in result.stdout
    assert verdicts(run(f"{line} --json", reply))[0]["plan"] == ["(pick-up a)"]


BLOCK = f"[PLAN]\n{SUSSMAN_PLAN}\n[PLAN END]"
PROSE = "I would do this:\n" + "".join(
    f"{n}. {step}\n" for n, step in enumerate(SUSSMAN_PLAN.splitlines(), 1)
)


def test_each_verdict_has_its_reading_and_inferred_passes_are_counted_apart():
    result = grade([row(1, BLOCK), row(2, PROSE), row(3, "I pass.")], "--json")
    assert [(v["valid"], v["reading"]) for v in verdicts(result)] == [
        (True, "declared"),
        (True, "inferred"),
        (False, None),
    ]
    assert "1 declared and 1 inferred" in result.stderr


@pytest.mark.parametrize(
    ("reply", "reading", "strictly"), [(BLOCK, "declared", True), (PROSE, "inferred", False)]
)
def test_strict_passes_only_a_declared_plan(reply, reading, strictly):
    line = "validate run/d.pddl run/p.pddl - --answer --json"
    assert verdicts(run(line, reply))[0]["reading"] == reading
    assert verdicts(run(f"{line} --strict", reply))[0]["valid"] == strictly
    assert verdicts(grade([row(1, reply)], "--strict --json"))[0]["valid"] == strictly


def test_strict_without_an_answer_is_refused():
    assert run("validate run/d.pddl run/p.pddl - --strict", SUSSMAN_PLAN).exit_code == 2


@pytest.mark.parametrize("field", ["response", "plan"])
def test_a_reply_that_was_cut_off_has_no_answer(field):
    reasons = ("stop", None, "length", "content_filter")
    rows = [row(1, plan=SUSSMAN_PLAN, finish_reason=reason) for reason in reasons]
    found = verdicts(grade(rows, f"--json --field {field}"))
    assert [[flaw["kind"] for flaw in v["flaws"]] for v in found] == [
        [],
        [],
        ["truncated"],
        ["refused"],
    ]


@pytest.mark.parametrize("wrap", [str, lambda text: {"role": "assistant", "content": text}])
def test_several_responses_are_never_one_plan(wrap):
    halves = SUSSMAN_PLAN.splitlines()[:3], SUSSMAN_PLAN.splitlines()[3:]
    rows = [row(1, [wrap("\n".join(half)) for half in halves]), row(2, [wrap(SUSSMAN_PLAN)])]
    result = grade(rows, "--json")
    assert result.exit_code == 2
    assert "a.jsonl:1:1: 'response' is a list of 2 responses" in result.stderr
    assert [(v["id"], v["valid"]) for v in verdicts(result)] == [(2, True)]


def test_a_record_is_judged_as_the_kind_of_question_that_it_names():
    rows = [row(1, question="landmark"), row(2, question="plan"), row(3, question="What now?")]
    result = grade(rows, "--json")
    assert [verdict["valid"] for verdict in verdicts(result)] == [False, True, True]


def planbench(**header):
    Path("tasks/towers").mkdir(parents=True)
    Path("tasks/towers/domain.pddl").write_text(DOMAIN)
    Path("tasks/towers/instance-7.pddl").write_text(PROBLEM)
    instances = [{"instance_id": n, "llm_raw_response": SUSSMAN_PLAN} for n in (7, 7.0)]
    # Sorted, so that "task" comes after the instances.
    Path("result.json").write_text(json.dumps(header | {"instances": instances}, sort_keys=True))
    return run("grade result.json")


def test_another_task_of_planbench_is_refused_once_by_name():
    result = planbench(domain="towers", task="task_4_plan_reuse")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (2, "0 of 0 valid")
    assert result.stderr.count("task_4_plan_reuse") == 1


@pytest.mark.parametrize("suite", ["towers_zero_shot", "towers_zero_shot_pddl"])
def test_a_suite_named_with_the_style_of_its_prompt_finds_its_tasks(suite):
    assert "2 of 2 valid" in planbench(domain=suite, task="task_1_plan_generation").stdout


def test_a_suite_is_not_guessed_from_a_like_name():
    result = planbench(domain="towers_3")
    assert result.exit_code == 2
    assert "cannot find the tasks of PlanBench's suite 'towers_3'" in result.stderr


@pytest.mark.parametrize(
    "line", ["grade run/a.jsonl", "validate run/d.pddl run/p.pddl plan --answer"]
)
def test_judging_starts_without_the_loop_or_the_planner(line):
    Path("run/a.jsonl").write_text(row(1))
    Path("plan").write_text(SUSSMAN_PLAN)
    command = [sys.executable, "-X", "importtime", "-m", "soundplan", *line.split()]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "soundplan.questions" in imported
    assert "soundplan.modulo" not in imported
    assert "soundplan.planner" not in imported


def test_a_record_cannot_call_a_problem_unsolvable_that_has_a_known_plan():
    fields = {"domain": "blocksworld", "problem": "sussman", "unsolvable": True}
    result = grade([row("a", "No plan exists.", **fields)])
    assert (result.exit_code, result.stdout.splitlines()[0]) == (2, "0 of 0 valid")
    assert "suite knows a plan" in result.stderr
