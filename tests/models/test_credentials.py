"""Where keys and headers go, and where they do not."""

import gc
import json
import sys

import pytest

from soundplan import InputError, ModelError
from soundplan.models.endpoint import key_variable, public_settings, settled
from soundplan.modulo import Endpoint
from tests.evaluation.lamps import run
from tests.models.test_endpoint import HELLO, KEY, error
from tests.tasks import SUSSMAN_PLAN

SECRET = "0f1e2d3c4b5a69788796"


def headers(**values):
    return ["--param", f"extra_headers={json.dumps(values)}".replace("_Key", "-Key")]


@pytest.fixture
def solve(chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ADMIN_KEY", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}")
    chat_server.script = [SUSSMAN_PLAN]
    return ["solve", "blocksworld", "sussman", "--model", "m", "--base-url", chat_server.url]


def test_openais_key_goes_to_another_url_only_if_it_is_asked_for(solve, chat_server):
    run(*solve)
    Endpoint("m", chat_server.url)(HELLO)
    run(*solve, "--key-env", "OTHER", env={"OTHER": "another-key"})
    run(*solve, "--key-env", "OPENAI_API_KEY")
    run(*solve, env={"OPENAI_BASE_URL": chat_server.url + "/"})
    assert [KEY in str(each) for each in chat_server.request_headers] == [False] * 3 + [True] * 2


@pytest.mark.parametrize(
    ("url", "gets_it"),
    [
        (None, True),
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com/v1", True),
        ("https://GATEWAY.test:443/openai/?api-version=1", True),
        ("https://gateway.test/groq", False),
        ("http://gateway.test/openai", False),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.other.test/v1", False),
        ("https://other.test/@gateway.test/openai", False),
    ],
)
def test_which_urls_the_usual_key_is_for(monkeypatch, url, gets_it):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.test/openai")
    endpoint = Endpoint("m", url)  # it is never called
    for_a_worker = settled(endpoint)
    assert bool(key_variable(endpoint)) == gets_it
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert bool(key_variable(for_a_worker)) == gets_it


def test_a_401_says_what_to_pass(solve, chat_server):
    chat_server.script = [error(401, "no " * 400)]
    assert "--key-env OPENAI_API_KEY" in run(*solve, code=3).stderr
    assert "OPENAI_API_KEY was refused" in run(*solve, "--key-env=OPENAI_API_KEY", code=3).stderr
    unset = run(*solve, "--key-env=gsk_pasted", code=3).stderr
    assert "is not set" in unset
    assert "gsk_pasted" not in unset


def test_a_header_is_sent_as_one_and_shown_nowhere(solve, chat_server):
    given = headers(Subscription_Key=SECRET, Tenant=SECRET)
    shown = run(*solve, *given, "--json").output
    shown += run("prompts", "blocksworld", *given).output
    shown += run("prompts", "blocksworld", *given, "--batch", "m").output
    chat_server.script = [error(400, f"what is {SECRET}?")]
    shown += run(*solve, *given, code=3).output
    assert chat_server.request_headers[0]["Subscription-Key"] == SECRET
    assert SECRET not in shown + str(chat_server.requests)


def test_a_store_keeps_no_header_and_a_new_key_makes_no_new_trial(chat_server, tmp_path):
    command = ["eval", "blocksworld", "--model", "m", "--base-url", chat_server.url]
    command += ["--strategy", "once", "--store", store := tmp_path / "runs.db"]
    calls = []
    for key, route in [(SECRET, SECRET), ("rotated", SECRET), ("rotated", "other")]:
        run(*command, *headers(Subscription_Key=key, Route=route))
        calls.append(len(chat_server.requests))
    assert calls == [21, 21, 42]
    assert SECRET.encode() not in store.read_bytes()


def test_headers_for_a_proxy_to_pass_on_are_not_recorded_either():
    endpoint = Endpoint("m", params={"extra_body": {"headers": {"Tenant": SECRET}}})
    assert SECRET not in repr([endpoint, public_settings(endpoint)])


@pytest.mark.parametrize("given", [f"Key: {SECRET}", {"Key": f"{SECRET}\nX: y"}, {"Key": 1}])
def test_headers_that_cannot_be_sent_are_refused_unquoted(given):
    with pytest.raises(InputError, match="extra_headers must look like") as caught:
        Endpoint("m", params={"extra_headers": given})
    assert SECRET not in str(caught.value)


def test_a_client_that_cannot_be_made_leaves_no_traceback(chat_server, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "unknown://127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", "")
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setattr(sys, "unraisablehook", (raised := []).append)
    with pytest.raises(ModelError, match="proxy"):
        Endpoint("m", chat_server.url)(HELLO)
    gc.collect()
    assert not raised
