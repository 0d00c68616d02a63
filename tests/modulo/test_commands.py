import json
from dataclasses import fields
from pathlib import Path

import pytest
from click.testing import CliRunner

from soundplan.cli import main
from soundplan.commands import solve as solve_command
from soundplan.questions.options import WORDING, Options
from tests.modulo.cast import BEST, PROBLEM, RIGHT, WRONG, Pupil
from tests.server import Response


def soundplan(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), **options)


def solve(*arguments):
    return soundplan("solve", "blocksworld", "sussman", *arguments)


@pytest.fixture
def served(chat_server):
    return "--model", "m", "--base-url", chat_server.url


@pytest.fixture
def statement(tmp_path):
    path = tmp_path / "statement.txt"
    path.write_text("Put a on b, and b on c.")
    return path


def test_the_demo_fails_once_repairs_its_plan_and_says_it_is_no_model():
    result = soundplan("demo")
    assert result.exit_code == 0
    for words in ("an algorithm, not a model", "8. (", "invalid:", "Round 2", "valid: 6 steps"):
        assert words in result.stdout


def test_the_plan_goes_to_standard_output_and_the_rounds_to_standard_error(chat_server, served):
    chat_server.script = [WRONG, RIGHT]
    result = solve(*served)
    assert (result.exit_code, result.stdout.splitlines()) == (0, BEST)
    assert "round 1: 2 steps, invalid\n  step 1, (pick-up a): needs (clear a)" in result.stderr


def test_json_has_the_outcome_the_work_and_the_settings(chat_server, served):
    chat_server.script = [WRONG]
    result = solve(*served, "--json", "--transcript", "--patience", 1, "--hints")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["outcome"], found["plan"]) == (1, "stalled", None)
    assert (found["used"]["calls"], found["used"]["input_tokens"]) == (2, 20)
    assert len(found["rounds"]) == len(found["transcript"]) == 2
    assert (found["settings"]["hints"], found["settings"]["patience"]) == (True, 1)
    assert found["settings"]["wording"] == WORDING


def test_every_option_has_a_flag_with_the_same_default():
    flags = {parameter.name for parameter in solve_command.command.params}
    assert {field.name for field in fields(Options)} - {"question", "example_kind"} <= flags
    settings = json.loads(solve("--model", "baseline:optimal", "--json").stdout)["settings"]
    assert Options(**{field.name: settings[field.name] for field in fields(Options)}) == Options()


def test_a_tree_search_runs_through_an_endpoint(chat_server, served):
    pupil = Pupil()
    chat_server.script = [lambda request: pupil(request["messages"])]
    assert solve(*served, "--strategy", "uct").stdout.splitlines() == BEST


def test_a_refused_key_is_code_3(chat_server, served, statement):
    chat_server.script = [Response({"error": {"message": "bad key"}}, 401)]
    assert solve(*served).exit_code == 3
    assert soundplan("translate", "blocksworld", statement, *served).exit_code == 3


def test_faulty_pddl_from_the_model_is_code_1(chat_server, served, statement):
    chat_server.script = ["(define (problem \x1b[2J (:objects"]
    for result in (
        solve(*served, "--strategy", "translate", "--max-calls", 2),
        soundplan("translate", "blocksworld", statement, *served, "--max-calls", 2),
    ):
        assert (result.exit_code, result.stdout) == (1, "")
        assert "\x1b" not in result.stderr


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (["--max-length", 6, "--max-cost", 6, "--forbid", "(stack c *)"], 0),
        (["--max-length", 5], 1),
        (["--max-cost", 5], 1),
        (["--forbid", "put-down"], 1),
        (["--forbid", "putdown"], 2),
        (["--max-cost", "nan"], 2),
        (["--critic", "nowhere.py:f"], 2),
        (["--critic", "nothing"], 2),
        (["--min-gain", 0.1], 2),
        (["--strategy", "beam"], 2),
        (["--max-steps", 5], 1),
        (["--shots", 1, "--mystery", "deceptive"], 0),
    ],
)
def test_exit_code(flags, code):
    assert solve("--model", "baseline:optimal", "--max-calls", 1, *flags).exit_code == code


def test_a_critic_is_loaded_from_a_file(tmp_path):
    file = tmp_path / "rules.py"
    file.write_text("def picky(plan):\n    return f'not {plan[0].name} first'\n")
    result = solve("--model", "baseline:optimal", "--max-calls", 1, "--critic", f"{file}:picky")
    assert (result.exit_code, "not unstack first" in result.stderr) == (1, True)
    assert solve("--model", "baseline:optimal", "--critic", f"{file}:absent").exit_code == 2
    file.write_text("\ndef picky(:\n")
    broken = solve("--model", "baseline:optimal", "--critic", f"{file}:picky")
    assert (broken.exit_code, f"{file}:2:" in broken.stderr) == (2, True)


def test_translate_prints_english_and_saves_the_problem(chat_server, served, tmp_path):
    chat_server.script, out = [f"```\n{PROBLEM}```"], tmp_path / "problem.pddl"
    result = soundplan("translate", "blocksworld", "-", *served, "--out", out, input="Stack them.")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "stack block a on block b")
    assert "valid only for the model's translation" in result.stderr
    assert out.read_text().startswith(f"{PROBLEM}; Written by soundplan translate")
    assert "Stack them." in chat_server.requests[0]["messages"][0]["content"]


def test_translate_never_calls_its_result_solved(chat_server, served, statement):
    chat_server.script = [PROBLEM]
    result = soundplan("translate", "blocksworld", statement, *served, "--json")
    found = json.loads(result.stdout)
    assert (found["outcome"], found["problem"]) == ("translated", PROBLEM.strip())


def test_translate_refuses_to_overwrite_its_input_before_any_call(chat_server, served, statement):
    result = soundplan("translate", "blocksworld", statement, *served, "--out", statement)
    assert (result.exit_code, chat_server.requests) == (2, [])


def test_solve_runs_against_a_real_server(real_model_url):
    model = "--model", "tiny", "--base-url", real_model_url, "--max-tokens", 24
    result = solve(*model, "--max-calls", 1, "--json")
    assert result.exit_code in (0, 1)
    assert json.loads(result.stdout)["used"]["output_tokens"] > 0


def test_json_records_the_models_settings_and_the_budget_but_no_credential(chat_server, served):
    chat_server.script = [RIGHT]
    params = "--param", "top_p=0.5", "--param", 'extra={"api_key": "hunter2", "n": 1}'
    limits = "--temperature", 0.2, "--timeout", 7, "--max-calls", 3, "--max-seconds", "inf"
    settings = json.loads(solve(*served, *params, *limits, "--json").stdout)["settings"]
    assert (settings["temperature"], settings["timeout"]) == (0.2, 7)
    assert settings["params"] == {"top_p": 0.5, "extra": {"n": 1}}
    assert settings["budget"] == {"calls": 3, "steps": None, "tokens": None, "seconds": None}


@pytest.mark.parametrize(
    "option", ["--param=x=1e999", "--system=\udcff", "--model=\udcff", "--key-env=sk-pasted"]
)
def test_what_cannot_be_sent_is_refused_before_any_call(chat_server, served, option):
    result = solve(*served, option)
    assert (result.exit_code, chat_server.requests) == (2, [])
    assert "sk-pasted" not in result.stderr


def test_a_parameter_too_deep_for_json_is_sent_as_text(chat_server, served):
    chat_server.script = [RIGHT]
    assert solve(*served, "--param", "x=" + "[" * 50_000).exit_code == 0
    assert chat_server.requests[0]["x"] == "[" * 50_000


def test_a_baseline_refuses_a_temporal_task_without_advising_a_flag_that_solve_lacks():
    kiln = Path(__file__).parents[2] / "examples" / "kiln"
    files = kiln / "domain.pddl", kiln / "problem.pddl"
    result = soundplan("solve", *files, "--model", "baseline:optimal")
    assert result.exit_code == 2
    assert result.stderr.endswith("does not handle durative actions\n")


@pytest.mark.parametrize(("lost", "code", "said"), [("", 0, "same:"), ("(on a b)", 1, "differs:")])
def test_translate_exits_as_compare_does_with_a_reference(chat_server, served, lost, code, said):
    chat_server.script = [PROBLEM.replace(lost, "")]
    result = soundplan(
        "translate", "blocksworld", "-", *served, "--reference", "sussman", input="?"
    )
    assert (result.exit_code, said in result.stderr) == (code, True)
