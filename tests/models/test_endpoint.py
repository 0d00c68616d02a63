import pickle
import socket

import pytest

from soundplan import Budget, InputError, ModelError, Reply, solve
from soundplan.domains import builtin_task
from soundplan.modulo import Endpoint
from tests.server import Response, completion
from tests.tasks import SUSSMAN_PLAN

HELLO = [{"role": "user", "content": "hello"}]
KEY = "sk-secret-0123456789"
NOW = {"Retry-After": "0"}


def error(status, message="no", code=None, headers=NOW):
    return Response({"error": {"message": message, "code": code}}, status, headers)


def test_only_what_the_user_set_is_sent(chat_server):
    chat_server.script = ["hi"]
    assert Endpoint("m", chat_server.url)(HELLO) == Reply("hi", 10, 5, "stop")
    tuned = Endpoint("m", chat_server.url, temperature=0, max_tokens=9, params={"top_k": 3})
    pickle.loads(pickle.dumps(tuned))(HELLO)
    assert chat_server.requests == [
        {"model": "m", "messages": HELLO},
        {"model": "m", "messages": HELLO, "temperature": 0, "max_tokens": 9, "top_k": 3},
    ]


def test_the_environment_gives_the_url_and_the_key_but_no_account_details(chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", chat_server.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-private")
    Endpoint("m")(HELLO)
    Endpoint("m", key_env=None)(HELLO)
    first, second = chat_server.request_headers
    assert first["Authorization"] == f"Bearer {KEY}"
    assert "org-private" not in str(first)
    assert KEY not in str(second)


@pytest.mark.parametrize(
    ("response", "reply"),
    [
        (completion(None, "length"), Reply("", 10, 5, "length")),
        (completion([{"type": "text", "text": "a"}, {"text": "b"}, 3]), Reply("ab", 10, 5, "stop")),
        (completion("a", "odd", usage=None), Reply("a", None, None, "odd")),
        (completion("a", None, usage=(None, "5")), Reply("a")),
    ],
)
def test_an_odd_completion_is_still_a_reply(chat_server, response, reply):
    chat_server.script = [response]
    assert Endpoint("m", chat_server.url)(HELLO) == reply


@pytest.mark.parametrize("status", [408, 409, 429, 500, 503])
def test_a_passing_outage_is_retried_and_costs_no_call(chat_server, status):
    chat_server.script = [error(status), error(status), SUSSMAN_PLAN]
    result = solve(builtin_task("blocksworld", "sussman"), Endpoint("m", chat_server.url))
    assert (result.solved, result.used.calls, len(chat_server.requests)) == (True, 1, 3)


@pytest.mark.parametrize(
    "body",
    [b"<html>hi</html>", b"{", b"\xff", [], {"choices": []}, {"choices": [1]}, {"error": "busy"}],
)
def test_a_success_without_a_completion_is_an_outage(chat_server, body):
    chat_server.script = [Response(body)]
    with pytest.raises(ModelError) as caught:
        Endpoint("m", chat_server.url, retries=0)(HELLO)
    assert not caught.value.fatal


@pytest.mark.parametrize(
    ("response", "requests", "fatal"),
    [
        (error(401), 1, True),
        (error(404), 1, True),
        (error(429, code="insufficient_quota"), 1, True),
        (error(200, code=401), 1, True),
        (error(503), 4, False),
        (error(429, headers={"Retry-After": "3600"}), 1, True),
    ],
)
def test_what_will_not_pass_is_not_retried_for_long(chat_server, response, requests, fatal):
    chat_server.script = [response]
    result = solve(builtin_task("blocksworld", "sussman"), Endpoint("m", chat_server.url))
    assert (result.outcome, result.used.calls, result.error.fatal) == ("model-error", 0, fatal)
    assert len(chat_server.requests) == requests


def test_a_context_that_the_model_filled_ends_the_budget_and_is_no_outage(chat_server):
    chat_server.script = ["(fly)", error(400, "too long", "context_length_exceeded")]
    task = builtin_task("blocksworld", "sussman")
    assert solve(task, Endpoint("m", chat_server.url), budget=Budget(calls=5)).outcome == "budget"


def test_the_timeout_limits_a_whole_call_however_it_trickles(chat_server):
    chat_server.script = [Response(completion("slow").body, pause=0.1)]
    with pytest.raises(ModelError, match=r"no reply within 0\.3 seconds"):
        Endpoint("m", chat_server.url, timeout=0.3, retries=0)(HELLO)


def test_a_closed_port_is_an_outage_whose_message_has_no_password():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://me:hunter2@127.0.0.1:{unused.getsockname()[1]}/v1"
        with pytest.raises(ModelError, match="cannot connect") as caught:
            Endpoint("m", url, retries=0)(HELLO)
    assert "hunter2" not in str(caught.value)


def test_an_echoed_key_reaches_neither_a_message_nor_a_reply(chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    chat_server.script = [f"your key is {KEY}", error(401, f"Incorrect key {KEY}")]
    endpoint = Endpoint("m", chat_server.url, "OPENAI_API_KEY")
    assert endpoint(HELLO).text == "your key is [key]"
    with pytest.raises(ModelError, match=r"Incorrect key \[key\]"):
        endpoint(HELLO)


@pytest.mark.parametrize(
    "settings", [{"base_url": "localhost:80"}, {"timeout": 0}, {"params": {"stream": True}}]
)
def test_settings_that_cannot_work_are_refused(settings):
    with pytest.raises(InputError):
        Endpoint("m", **{"base_url": "http://127.0.0.1:9/v1", **settings})


def test_the_loop_runs_against_a_real_server(real_model_url):
    model = Endpoint("tiny", real_model_url, max_tokens=16)
    result = solve(builtin_task("blocksworld", "sussman"), model, budget=Budget(calls=2))
    assert result.outcome in ("budget", "claimed-unsolvable")
    assert result.used.input_tokens > 300
    assert 0 < result.used.output_tokens <= 32


def test_no_kind_of_credential_reaches_a_message(chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "short")
    chat_server.script = [error(401, "shortly: short, in-query, in-body, nested, pass word")]
    url = chat_server.url.replace("//", "//me:pass%20word@") + "?api-key=in-query"
    params = {"token": "in-body", "extra": {"api_key": "nested"}}
    with pytest.raises(ModelError) as caught:
        Endpoint("m", url, "OPENAI_API_KEY", params=params)(HELLO)
    refusal = str(caught.value).partition(";")[0]
    assert refusal == f"{chat_server.url}: HTTP 401: shortly: " + ", ".join(["[key]"] * 5)


def test_a_request_that_the_models_reply_made_too_large_is_no_outage(chat_server):
    chat_server.script = ["(fly)", Response(b"<h1>Request Entity Too Large</h1>", 413)]
    task = builtin_task("blocksworld", "sussman")
    assert solve(task, Endpoint("m", chat_server.url)).outcome == "budget"


def test_a_faulty_url_in_the_environment_is_bad_input_and_no_outage(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "127.0.0.1:9/v1")
    with pytest.raises(InputError, match="OPENAI_BASE_URL must look like"):
        Endpoint("m")(HELLO)
