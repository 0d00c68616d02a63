"""validate, check, mystery and restore, and what every command shares."""

import json
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from soundplan import __version__
from soundplan.cli import COMMANDS, main
from soundplan.domains.catalogue import builtin_domain, builtin_problem
from tests.tasks import SUSSMAN_PLAN


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("domain.pddl").write_text(builtin_domain("blocksworld").text)
    Path("p.pddl").write_text(builtin_problem("blocksworld", "sussman").text)
    Path("good.plan").write_text(SUSSMAN_PLAN)
    Path("bad.plan").write_text("(pick-up a)\n(fly)\n")


def run(line, stdin=None):
    return CliRunner().invoke(main, line.split(), input=stdin)


def test_a_valid_plan_exits_with_0_and_an_invalid_one_with_1():
    good = run("validate blocksworld sussman -", SUSSMAN_PLAN)
    assert (good.exit_code, good.stdout) == (0, "valid: 6 steps\n")
    both = run("validate domain.pddl p.pddl good.plan bad.plan")
    assert both.exit_code == 1
    assert both.stdout.splitlines() == [
        "good.plan: valid: 6 steps",
        "bad.plan: invalid",
        "  step 1, (pick-up a): needs (clear a), which never held, while (on c a) holds",
    ]


def test_json_has_one_line_for_each_plan():
    result = run("validate domain.pddl p.pddl good.plan bad.plan --json --all --states")
    good, bad = map(json.loads, result.stdout.splitlines())
    assert (good["valid"], good["steps"], good["value"], good["flaws"]) == (True, 6, 6, [])
    assert "(holding c)" in good["states"][1]["facts"]
    assert [(flaw["kind"], flaw["step"]) for flaw in bad["flaws"]] == [
        ("precondition", 1),
        ("unknown-action", 2),
        ("goal", None),
    ]


def test_states_show_what_each_step_changes():
    output = run("validate domain.pddl p.pddl good.plan --states").stdout
    assert "after step 2, (put-down c):\n  - (holding c)\n  + (clear c)\n" in output


def test_whole_states_show_what_a_step_leaves_alone_too():
    output = run("validate domain.pddl p.pddl good.plan --states --whole").stdout
    facts = "(clear a)", "(clear b)", "(holding c)", "(ontable a)", "(ontable b)"
    assert "\n  ".join(["after step 1, (unstack c a):", *facts]) + "\nafter step 2" in output


def test_steps_at_one_time_pass_only_in_order():
    plan = "".join(f"0: {line}\n" for line in SUSSMAN_PLAN.splitlines())
    assert "--in-order" in run("validate blocksworld sussman -", plan).stdout
    assert run("validate blocksworld sussman - --in-order", plan).stdout == "valid: 6 steps\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("validate missing.pddl p.pddl good.plan", "missing.pddl:1:1: cannot read the file"),
        ("validate blocks sussman good.plan", "no built-in domain: "),
        ("validate domain.pddl good.plan p.pddl", "good.plan:1:1: expected (define (problem"),
        ("validate domain.pddl p.pddl .", "cannot read the file"),
        ("validate - - good.plan", "<stdin>:1:1: the file holds no PDDL"),
        ("validate domain.pddl - -", "<stdin>"),
        ("validate domain.pddl p.pddl", "give it twice"),
        ("validate domain.pddl p.pddl good.plan --tolerance nan", "tolerance"),
        ("restore good.plan good.plan", "good.plan:1:1: not JSON"),
        ("check domain.pddl missing.pddl", "missing.pddl:1:1: cannot read the file"),
    ],
)
def test_unusable_input_exits_with_2_and_says_where(line, message):
    result = run(line, "")
    assert result.exit_code == 2
    assert message in result.stderr


def test_an_unreadable_plan_file_does_not_stop_the_others():
    result = run("validate domain.pddl p.pddl missing.plan good.plan")
    assert (result.exit_code, result.stdout) == (2, "good.plan: valid: 6 steps\n")


def test_check_exits_with_2_for_an_error_and_0_for_a_warning():
    Path("warn.pddl").write_text(Path("p.pddl").read_text().replace("blocksworld", "other"))
    Path("wrong.pddl").write_text(Path("p.pddl").read_text().replace("(ontable a", "(on-table a"))
    assert run("check domain.pddl p.pddl").stdout == "0 errors, 0 warnings\n"
    assert run("check domain.pddl warn.pddl").exit_code == 0
    result = run("check domain.pddl warn.pddl wrong.pddl --json")
    assert result.exit_code == 2
    assert json.loads(result.stdout.splitlines()[1]) == {
        "severity": "error",
        "file": "wrong.pddl",
        "line": 5,
        "column": 20,
        "message": "predicate 'on-table' is not declared; did you mean 'ontable'?",
    }


def test_a_renamed_plan_is_valid_there_and_restores_to_the_original():
    assert run("mystery domain.pddl p.pddl --plan good.plan --out m --seed 3").exit_code == 0
    names = {path.name for path in Path("m").iterdir()}
    assert names == {"domain.pddl", "p.pddl", "good.plan", "renaming.json", "phrasing.json"}
    assert ";" not in Path("m/domain.pddl").read_text()
    assert run("validate m/domain.pddl m/p.pddl m/good.plan").exit_code == 0
    assert run("restore m/renaming.json m/good.plan").stdout == SUSSMAN_PLAN
    assert run("restore m/renaming.json good.plan").exit_code == 1


@pytest.mark.parametrize(
    "line",
    [
        "mystery domain.pddl p.pddl --out .",
        "mystery domain.pddl p.pddl good.plan --out m",
        "mystery domain.pddl p.pddl ./p.pddl --out m",
        "mystery domain.pddl p.pddl --plan missing.plan --out m",
        "mystery domain.pddl p.pddl --out good.plan/m",
        "mystery gripper p.pddl --scheme classic --out m",
    ],
)
def test_a_failed_renaming_writes_nothing(line):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert run(line).exit_code == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_bug_cannot_pass_for_an_invalid_plan(monkeypatch):
    monkeypatch.delenv("SOUNDPLAN_DEBUG", raising=False)
    monkeypatch.setattr("soundplan.commands.validate.task_of", lambda *arguments: 1 / 0)
    assert run("validate domain.pddl p.pddl good.plan").exit_code == 70


@pytest.mark.parametrize("name", COMMANDS)
def test_every_commands_help_has_an_example(name):
    assert f"soundplan {name}" in run(f"{name} --help").stdout.partition("Example")[2]


def test_the_version_is_printed():
    assert run("--version").stdout == f"soundplan {__version__}\n"


def test_no_color_turns_colour_off(monkeypatch):
    def output():
        return CliRunner().invoke(
            main, ["validate", "domain.pddl", "p.pddl", "good.plan"], color=True
        )

    monkeypatch.delenv("NO_COLOR", raising=False)
    assert click.style("valid: 6 steps", fg="green") in output().stdout
    monkeypatch.setenv("NO_COLOR", "1")
    assert output().stdout == "valid: 6 steps\n"


def test_a_closed_pipe_ends_quietly():
    Path("long.plan").write_text("(pick-up b)\n(put-down b)\n" * 5000)
    arguments = ["-m", "soundplan", "validate", "domain.pddl", "p.pddl", "long.plan", "--states"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, *arguments], **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_validating_imports_no_heavy_library():
    arguments = ["-m", "soundplan", "validate", "domain.pddl", "p.pddl", "good.plan"]
    done = subprocess.run([sys.executable, "-X", "importtime", *arguments], capture_output=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "lark" in imported
    assert not imported & {"openai", "unified_planning", "dask", "matplotlib", "jsonschema", "tqdm"}


def test_a_pattern_that_takes_in_the_domain_is_understood():
    assert run("check domain.pddl ./domain.pddl p.pddl").stdout == "0 errors, 0 warnings\n"
    assert run("mystery domain.pddl ./domain.pddl p.pddl --out renamed").exit_code == 0


def test_a_faulty_tolerance_is_not_blamed_on_the_plan():
    result = run("validate domain.pddl p.pddl good.plan --tolerance nan")
    assert result.exit_code == 2
    assert "--tolerance: must be a finite number" in result.stderr


def test_a_problem_in_the_domains_file_is_checked_beside_the_others():
    faulty = Path("p.pddl").read_text().replace("(on a b)", "(onn a b)")
    Path("both.pddl").write_text(Path("domain.pddl").read_text() + faulty)
    assert "'onn' is not declared" in run("check both.pddl both.pddl p.pddl").stderr


def test_mystery_takes_the_two_files_either_way_round():
    assert run("mystery p.pddl domain.pddl --out renamed").exit_code == 0
    assert "(define (problem" in Path("renamed/p.pddl").read_text()


@pytest.mark.parametrize("task", ["domain.pddl p.pddl", "p.pddl domain.pddl", "- p.pddl"])
def test_solve_finds_examples_however_the_domain_is_given(task):
    Path("other.pddl").write_text(builtin_problem("blocksworld", "p3-1").text)
    line = f"solve {task} --model baseline:optimal --shots 1 --transcript"
    assert "an example problem" in run(line, Path("domain.pddl").read_text()).stdout
