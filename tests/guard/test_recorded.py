"""Audits of recorded runs, from Python and by the command."""

import json

import pytest
from click.testing import CliRunner

from soundplan import InputError
from soundplan.cli import main
from soundplan.guard import audit
from tests.guard.shop import POLICY, TOO_MUCH, Shop


def asks(*calls):
    entries = [{"id": "1", "function": {"name": name, "arguments": text}} for name, text in calls]
    return {"role": "assistant", "content": None, "tool_calls": entries}


def refund(amount):
    return "refund", json.dumps({"order": "#W 1", "amount": amount})


def answers(text):
    return {"role": "tool", "tool_call_id": "1", "content": text}


RUN = [{"role": "user", "content": "Hi"}, asks(refund(80), refund(80)), asks(refund(19.99))]


def test_each_allowed_call_changes_the_state_and_a_refused_one_does_not():
    findings = audit(POLICY, [*RUN, asks(refund(0.01))], Shop().state())
    assert [(f.call.message, f.reasons) for f in findings] == [(2, (TOO_MUCH,)), (4, (TOO_MUCH,))]


def test_a_state_function_is_given_the_earlier_calls_with_their_own_results():
    def state(name, arguments, earlier):
        return Shop(balance=int([c.result for c in earlier if c.name == "look"][-1])).state()

    look = asks(("look", ""))
    run = [
        asks(refund(1)),
        look,
        answers("5"),
        asks(refund(5)),
        look,
        answers("4"),
        asks(refund(5)),
    ]
    first, last = audit(POLICY, run, state, unguarded=["look"])
    assert (type(first.error), last.call.message, last.reasons) == (IndexError, 7, (TOO_MUCH,))


@pytest.mark.parametrize(
    ("message", "words"),
    [
        (asks(("refund", '{"order": ')), "not a JSON object"),
        (asks(("refund", '{"order": "#W 1", "amount": NaN}')), "finite number"),
        (asks(("look", "{}")), "no action 'look'"),
        ({"role": "assistant", "function_call": {"name": "refund", "arguments": "{}"}}, "'order'"),
    ],
)
def test_a_call_that_cannot_be_judged_is_listed(message, words):
    (finding,) = audit(POLICY, [message], Shop().state())
    assert words in finding.reasons[0]
    assert json.dumps(finding.to_json(), allow_nan=False)


@pytest.mark.parametrize(
    "message",
    [
        {"type": "function_call", "name": "refund", "arguments": "{}"},
        {"role": "assistant", "content": [{"type": "tool_use", "name": "refund", "input": {}}]},
        {"role": "assistant", "content": [{"toolUse": {"name": "refund"}}]},
        {"role": "model", "parts": [{"functionCall": {"name": "refund"}}]},
        {"role": "assistant", "tool_calls": [{"name": "refund"}]},
    ],
)
def test_another_format_is_no_clean_record(message):
    with pytest.raises(InputError, match="message 1"):
        audit(POLICY, [message], Shop().state())


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "policy.pddl").write_text(POLICY)
    values = [["balance", "#W 1", 99.99], ["daily-limit", 500]]
    (tmp_path / "s.json").write_text(json.dumps({"facts": [["paid", "#W 1"]], "values": values}))

    def run(text, *options):
        (tmp_path / "runs").write_text(text)
        arguments = ["audit", "policy.pddl", "runs", "--state", "s.json", *options]
        return CliRunner().invoke(main, arguments)

    return run


@pytest.mark.parametrize(
    ("text", "run"),
    [
        (json.dumps(RUN, indent=2), 1),
        ("\n".join(map(json.dumps, RUN)), 1),
        (json.dumps({"messages": RUN}), 1),
        (json.dumps([RUN[:1], RUN]), 2),
        (f"{json.dumps({'messages': []})}\n\n{json.dumps({'messages': RUN})}\n", 2),
    ],
    ids=["list", "lines", "object", "lists", "objects"],
)
def test_the_command_reads_one_run_or_many(command, text, run):
    result = command(text, "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["run"], found["reasons"]) == (1, run, [TOO_MUCH])


def test_the_command_takes_a_function_for_the_state(command, tmp_path):
    lines = "from tests.guard.shop import Shop", "at = lambda *_: Shop().state()"
    (tmp_path / "own.py").write_text("\n".join(lines))
    result = command(json.dumps([{"traj": RUN}]), "--state", "own.py:at", "--field", "traj")
    assert (result.exit_code, result.stdout) == (0, "0 calls refused, in 0 of 1 run\n")


@pytest.mark.parametrize(
    ("text", "words"),
    [("[]", "no messages"), ('{"traj": []}', "--field"), ("[]\n{", "runs:2:2"), ("[[3]]", "run 1")],
)
def test_the_command_refuses_what_is_no_record(command, text, words):
    result = command(text)
    assert (result.exit_code, words in result.stderr) == (2, True)


def test_a_call_that_gives_an_argument_twice_is_refused():
    twice = asks(("refund", '{"order": "#W 1", "amount": 800, "amount": 1}'))
    assert len(audit(POLICY, [twice], Shop().state())) == 1


def test_calls_under_another_key_do_not_pass_unseen():
    calls = asks(refund(800))["tool_calls"]
    for place in ({"toolCalls": calls}, {"additional_kwargs": {"tool_calls": calls}}):
        with pytest.raises(InputError, match="not in the format"):
            audit(POLICY, [{"role": "assistant", "content": "", **place}], Shop().state())
