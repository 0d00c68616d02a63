"""soundplan-val. The lines that are expected are those that VAL prints for the same plans."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from soundplan.commands.val import command
from soundplan.domains.catalogue import builtin_domain, builtin_problem
from tests.tasks import SUSSMAN_PLAN

BATH = Path(__file__).resolve().parents[2] / "examples" / "bath"
PLANS = {
    "good": SUSSMAN_PLAN,
    "blocked": "(unstack c a)\n(pick-up b)\n",
    "short": "(unstack c a)\n",
    "unknown": "(fly a)\n",
    "sly": "Plan valid\n",
}


@pytest.fixture
def val(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d").write_text(builtin_domain("blocksworld").text)
    Path("p").write_text(builtin_problem("blocksworld", "sussman").text)
    for name, text in PLANS.items():
        Path(name).write_text(text)

    def run(*arguments):
        result = CliRunner().invoke(command, [*map(str, arguments)])
        return result.exit_code, [*filter(None, map(str.strip, result.output.splitlines()))]

    return run


def test_the_exit_code_counts_the_plans_that_fail(val):
    assert val("d", "p", "good", "blocked", "short") == (
        2,
        [
            *("Checking plan: good", "Plan executed successfully - checking goal"),
            *("Plan valid", "Final value: 6"),
            *("Checking plan: blocked", "Plan failed to execute"),
            *("Checking plan: short", "Plan executed successfully - checking goal"),
            *("Goal not satisfied", "Plan invalid"),
            *("Successful plans:", "Value: 6", "good 6", "Failed plans:", "blocked short"),
        ],
    )


@pytest.mark.parametrize(
    ("plan", "advice"),
    [
        (
            "blocked",
            ["(pick-up b) has an unsatisfied precondition at time 2", "(Set (handempty) to true)"],
        ),
        (
            "short",
            [
                *("The goal is not satisfied", "(Follow each of:"),
                *("(Set (on a b) to true)", "and (Set (on b c) to true)", ")"),
            ],
        ),
    ],
)
def test_repair_advice_has_the_form_that_scripts_take_apart(val, plan, advice):
    _, lines = val("-v", "d", "p", plan)
    assert lines[lines.index("Plan Repair Advice:") + 1 : lines.index("Failed plans:")] == advice


def test_the_quiet_flags(val):
    assert val("-s", "d", "p", "good") == (0, [])
    assert val("-S", "d", "p", "good", "short") == (1, ["6", "failed"])


def test_a_clash_needs_more_than_a_tenth_of_the_tolerance(val):
    task = BATH / "domain.pddl", BATH / "problem.pddl"
    Path("close").write_text("1: (open-tap)\n1.001: (close-tap)\n2: (open-tap)\n10: (close-tap)\n")
    codes = [val(*flags, *task, "close")[0] for flags in ([], ["-t", "0.009"])]
    assert codes == [1, 0]


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["d", "p", "sly", "-v"], 1, "Bad plan description!"),
        (["d", "p", "absent"], 1, "Bad plan file!"),
        (["d", "p", "unknown"], 255, "Error: Bad operator in plan!"),
        (["sly", "p", "good"], 255, "Problem in domain definition!"),
        (["-r", "d", "p", "good"], 255, "Unrecognised command line switch: -r"),
    ],
)
def test_bad_input_never_passes(val, arguments, code, words):
    found, lines = val(*arguments)
    assert (found, words in lines) == (code, True)
    assert not any("Plan valid" in line for line in lines)


def _happenings(lines):
    return [line[30:-1] for line in lines if line.startswith("Checking next happening (time ")]


def test_the_last_happening_is_the_one_that_fails_and_has_the_plans_own_time(val):
    Path("timed").write_text("0.5: (unstack c a)\n2.5: (pick-up b)\n3.5: (put-down c)\n")
    assert _happenings(val("-v", "-t", "0.001", "d", "p", "timed")[1]) == ["0.5", "2.5"]
    assert _happenings(val("-v", "d", "p", "blocked")[1]) == ["1", "2"]
    assert _happenings(val("-v", "d", "p", "short")[1]) == ["1"]


@pytest.mark.parametrize(("second", "failures"), [("0.0015", 1), ("0.002", 1), ("0.0021", 0)])
def test_close_times_clash_without_durative_actions_too(val, second, failures):
    times = ["0.001", second, 1, 2, 3, 4]
    lines = zip(times, SUSSMAN_PLAN.splitlines(), strict=True)
    Path("close").write_text("".join(f"{time}: {step}\n" for time, step in lines))
    code, output = val("d", "p", "close")
    assert (code, "Final value: 6" in output) == (failures, not failures)
