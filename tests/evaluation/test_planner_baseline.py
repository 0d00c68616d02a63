import json

import pytest
from click.testing import CliRunner

from soundplan import InputError
from soundplan.cli import main
from soundplan.domains import generate
from soundplan.evaluation import evaluate
from soundplan.modulo import Baseline


def test_it_solves_long_problems_and_knows_those_with_no_plan(tmp_path):
    suite = generate("ferry", size=27, count=1, optimal=False)
    hopeless = generate("gripper", size=3, count=1, unsolvable=True)
    cells = evaluate([suite, hopeless], "baseline:planner", store=tmp_path / "s.db").cells
    assert [(cell.solved, cell.settings["planner"]) for cell in cells] == [
        (1, "built-in, 60 s")
    ] * 2


def test_each_time_limit_has_a_cell_and_running_out_of_it_fails(tmp_path):
    suite = generate("gripper", size=3, count=2)
    for seconds in (0, 30):
        report = evaluate(suite, Baseline("planner", seconds=seconds), store=tmp_path / "s.db")
    assert [(cell.variant, cell.solved, cell.total) for cell in report.cells] == [
        ("planner=built-in, 0 s", 0, 2),
        ("planner=built-in, 30 s", 2, 2),
    ]


def run(tmp_path, *words):
    rest = ["--trials", "1", "--json", "--store", str(tmp_path / "s.db")]
    return CliRunner().invoke(main, ["horizon", "gripper", *words, *rest])


def test_the_command_gives_it_its_time(tmp_path):
    result = run(tmp_path, "--model", "baseline:planner", "--planner-seconds", "20")
    assert json.loads(result.stdout)["cells"][0]["settings"]["planner"] == "built-in, 20 s"


def test_its_options_are_refused_for_other_models(tmp_path):
    result = run(tmp_path, "--model", "baseline:random", "--engine", "pyperplan")
    assert (result.exit_code, "are for --model baseline:planner" in result.output) == (2, True)
    with pytest.raises(InputError, match="only baseline:planner"):
        Baseline("optimal", seconds=1)
