import re
from pathlib import Path

import pytest
from click.testing import CliRunner

import soundplan
from soundplan.cli import main

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def task_files(name):
    return [str(EXAMPLES / name / f"{part}.pddl") for part in ("domain", "problem")]


def plot(path, name, plan):
    arguments = ["validate", *task_files(name), "-", "--plot", str(path)]
    return CliRunner().invoke(main, arguments, input=plan)


def test_the_failing_step_is_marked_and_the_fluents_are_drawn(tmp_path):
    plan = (EXAMPLES / "kiln" / "late.plan").read_text()
    assert plot(tmp_path / "a.svg", "kiln", plan).exit_code == 1
    texts = re.findall(r">([^<>]+)</text>", (tmp_path / "a.svg").read_text())
    assert {"2. (glaze jug)", "✗ 3. (glaze vase)", "(fuel)"} <= {*texts}


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_any_text_can_be_drawn_in_each_format(tmp_path, suffix, start):
    assert plot(tmp_path / f"a.{suffix}", "bath", "0: (open-tap)\n$\\frac{ <b>").exit_code == 1
    assert (tmp_path / f"a.{suffix}").read_bytes().startswith(start)


def test_an_unknown_format_is_refused(tmp_path):
    assert plot(tmp_path / "a.doc", "bath", "").exit_code == 2


def test_a_fluent_is_drawn_through_its_continuous_change():
    task = soundplan.load(*task_files("bath"))
    verdict = soundplan.validate(task, "1: (open-tap)\n9: (close-tap)", states=True)
    course = verdict.states.course(("level",))
    assert course[-1] == (9, 32)
    assert all(level == 4 * max(0, time - 1) for time, level in course)


@pytest.mark.parametrize(
    ("name", "plan"),
    [("kiln", "1e400: (fire) [10]"), ("bath", "0: (open-tap)\n1e400: (close-tap)")],
)
def test_a_time_that_no_float_can_hold_is_drawn(tmp_path, name, plan):
    assert plot(tmp_path / "a.svg", name, plan).exit_code == 1
    assert "invalid" in (tmp_path / "a.svg").read_text()
