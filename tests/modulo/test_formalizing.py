import asyncio
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from click.testing import CliRunner

from soundplan import Budget, InputError, aio
from soundplan.authoring import read_cases, run_cases
from soundplan.cli import main
from soundplan.models.replies import Reply
from soundplan.modulo import Baseline, ModelError, formalize, formalizing
from tests.modulo.cast import Scripted, prompts

AIRLOCK = Path(__file__).parents[2] / "examples" / "airlock"
DESCRIPTION, CASES = (AIRLOCK / "description.md").read_text(), AIRLOCK / "cases.yaml"
SLIPPED = "(define" + (AIRLOCK / "draft.pddl").read_text().partition("(define")[2].rstrip()
MENDED = SLIPPED.replace("(not (is-open ?door))", "(forall (?any - door) (not (is-open ?any)))", 1)


def run(*replies, cases=CASES, calls=2):
    return formalize(DESCRIPTION, Scripted(*replies), cases=cases, budget=Budget(calls=calls))


def test_a_failed_case_goes_back_with_its_name_and_its_witness():
    result = run(f"Sure.\n```pddl\n{SLIPPED}\n```", MENDED)
    assert (result.outcome, result.domain) == ("formalized", MENDED)
    first, told = prompts(result)
    assert DESCRIPTION.strip() in first
    assert first.count("(define (problem spacewalk)") == 1
    assert "'the air stays in'" in told
    assert "(open inner) (walk inner cabin chamber) (open outer)" in told
    assert "she can get out" not in told
    assert "3 cases" in result.caveat
    assert "walk" in result.explanation


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        ("I cannot.", "no PDDL domain was found"),
        (f"<think>{MENDED}</think>", "no PDDL domain was found"),
        (Reply(MENDED, finish_reason="length"), "cut off"),
        (MENDED[:-1], "domain:1:1"),
        (MENDED.replace("(occupied ?from)", "(ocupied ?from)", 1), "did you mean 'occupied'"),
        (MENDED.replace("(:types room door)", "(:types room)"), "'door' is not declared"),
        (MENDED.replace("room", "place"), "'room' is not declared"),
        ("(define (domain airlock))", "no action"),
        (MENDED.replace("borders", "links"), "problem 1:"),
        (MENDED.replace("action walk", "action go"), "a closed door stops her"),
    ],
)
def test_no_domain_comes_of_a_reply_that_does_not_pass(reply, told):
    result = run(reply)
    assert (bool(result), result.outcome, result.domain) == (False, "budget", None)
    assert told in prompts(result)[1]
    assert "--lenient" not in prompts(result)[1]
    assert str(AIRLOCK) not in "".join(prompts(result))


def test_a_fault_that_all_cases_share_is_told_once():
    assert len(run(MENDED.replace("borders", "links"), calls=1).rounds[0].flaws) == 1


def test_the_model_cannot_change_a_case_or_its_problem():
    problem = (AIRLOCK / "problem.pddl").read_text().replace("(borders outer chamber)", "")
    assert not run(f"{SLIPPED}\n{problem}\n```yaml\n- name: the air stays in\n```")


def test_a_case_that_is_undecided_does_not_pass(monkeypatch):
    monkeypatch.setattr(formalizing, "_SECONDS", 0)
    result = run(MENDED, calls=1)
    assert not result
    assert [flaw.kind for flaw in result.rounds[0].flaws] == ["limit"]


def test_warnings_are_advice_and_reject_nothing():
    stays = MENDED.replace("(and (occupied ?to) (not (occupied ?from)))", "(occupied ?to)")
    twice = "(and (occupied cabin) (occupied chamber))"
    result = run(stays, cases=[replace(read_cases(CASES)[-1], formula=twice)])
    assert "'walk'" in prompts(result)[1].partition("These warnings")[2]
    assert any("'walk'" in one and one.startswith("domain:") for one in run(stays).warnings)


def test_with_no_cases_it_says_that_only_the_form_was_checked():
    result = run("(define (domain", SLIPPED, cases=())
    assert (result.domain, len(result.rounds)) == (SLIPPED, 2)
    assert "only the form was checked" in result.caveat


def test_bad_input_is_refused_before_any_call(tmp_path):
    with pytest.raises(InputError, match="empty"):
        formalize(" ", pytest.fail)
    with pytest.raises(InputError, match="cannot read"):
        formalize(DESCRIPTION, pytest.fail, cases=tmp_path / "none.yaml")
    with pytest.raises(InputError, match="algorithm"):
        formalize(DESCRIPTION, Baseline("optimal"))


def test_an_outage_is_no_verdict():
    assert run(SLIPPED, ModelError("down")).outcome == "model-error"


def test_the_async_twin_awaits_the_model_and_the_callback():
    script, seen = Scripted(SLIPPED, MENDED), []

    async def model(messages):
        return script(messages)

    async def show(round_):
        seen.append(round_.valid)

    result = asyncio.run(aio.formalize(DESCRIPTION, model, cases=CASES, on_round=show))
    assert (result.domain, seen) == (MENDED, [False, True])


@pytest.fixture
def command(chat_server, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(AIRLOCK, tmp_path / "airlock"))

    def invoke(replies, options="--cases cases.yaml --out domain.pddl"):
        chat_server.script = replies
        words = f"formalize description.md --model m --base-url {chat_server.url} {options}"
        return CliRunner().invoke(main, words.split())

    return invoke


def test_the_command_writes_a_domain_that_passes_and_explains_it(command):
    result = command([SLIPPED, MENDED])
    assert result.exit_code == 0
    assert "round 1: 3 cases: 2 passed, 1 failed" in result.stderr
    assert result.stdout.strip() == run(MENDED).explanation.strip()
    assert run_cases("domain.pddl", "cases.yaml")


def test_the_command_writes_nothing_unless_every_case_passes(command):
    result = command([SLIPPED], "--cases cases.yaml --out domain.pddl --max-calls 1 --transcript")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["domain"], Path("domain.pddl").exists()) == (1, None, False)
    assert [case["status"] for case in found["rounds"][0]["cases"]][-1] == "failed"
    assert found["transcript"][0]["reply"]["text"] == SLIPPED


def test_the_command_without_cases_says_so(command):
    result = command([SLIPPED], "--out domain.pddl")
    assert (result.exit_code, "only the form was checked" in result.stderr) == (0, True)


@pytest.mark.parametrize("out", ["draft.pddl", "problem.pddl --force", "cases.yaml --force"])
def test_the_command_replaces_none_of_the_users_files(command, chat_server, out):
    result = command([MENDED], f"--cases cases.yaml --out {out}")
    assert (result.exit_code, chat_server.requests) == (2, [])
