"""What providers and servers reply, and what a run makes of it."""

import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from soundplan import Budget, ModelError, solve
from soundplan.models.endpoint import public_settings
from soundplan.models.protocol import ContextFull, PassingOutage
from soundplan.models.responses import read_response
from soundplan.modulo import Endpoint
from tests.corpus import corpus, records
from tests.models.test_endpoint import HELLO, KEY, error
from tests.modulo.cast import RIGHT, SUSSMAN, WRONG
from tests.server import Response, completion


def test_each_reply_of_the_corpus_means_what_it_should(chat_server):
    # The outcome, whether the run must stop, and the kind of each round's first flaw.
    meanings = {
        "outage": ("model-error", False, ["precondition"]),
        "stop": ("model-error", True, ["precondition"]),
        "refused": ("budget", None, ["precondition", "refused"]),
        "truncated": ("budget", None, ["precondition", "truncated"]),
        "context-full": ("budget", None, ["precondition"]),
    }
    for case in records(corpus("endpoint-replies.jsonl")):
        chat_server.requests.clear()
        chat_server.script = [WRONG, Response(case["body"], case["status"], case["headers"])]
        result = solve(SUSSMAN, Endpoint("m", chat_server.url, retries=0), budget=Budget(calls=2))
        kinds = [round_.flaws[0].kind for round_ in result.rounds]
        found = result.outcome, result.error and result.error.fatal, kinds
        assert found == meanings[case["means"]], case["id"]


@pytest.mark.parametrize(
    "message",
    [
        "prompt is too long: 208310 tokens > 200000 maximum",
        "Input is too long for requested model.",
        "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096",
        "Please reduce the length of the messages or completion.",
        "Prompt contains 40000 tokens, too large for model with 32768 maximum context length",
    ],
)
def test_a_full_context_is_known_in_other_words_too(message):
    with pytest.raises(ContextFull):
        read_response(400, {"error": {"message": message}})


def test_a_wait_is_read_from_seconds_a_date_or_the_body():
    def wait(headers, **details):
        with pytest.raises(PassingOutage) as caught:
            read_response(429, {"error": {"message": "slow down", "details": [details]}}, headers)
        return caught.value.wait

    assert wait({"Retry-After": "7"}) == wait({}, retryDelay="7s") == 7
    assert 50 < wait({"Retry-After": formatdate(time.time() + 100, usegmt=True)}) <= 100
    assert wait({"Retry-After": "soon"}) is None


def outcomes(endpoint, calls, threads=1):
    def call(_):
        with pytest.raises(ModelError) as caught:
            endpoint(HELLO)
        return caught.value.fatal

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(call, range(calls)))


def test_after_a_long_wait_is_asked_for_no_call_goes_out(chat_server):
    chat_server.script = [error(429, headers={"Retry-After": "3600"})]
    assert all(outcomes(Endpoint("m", chat_server.url), calls=40, threads=4))
    assert len(chat_server.requests) <= 4


def test_a_server_that_stays_down_stops_the_run(chat_server):
    chat_server.script = [error(503)]
    assert outcomes(Endpoint("m", chat_server.url), calls=3) == [False, False, True]


def test_a_rate_limit_holds_back_the_other_calls_too(chat_server):
    chat_server.script = [error(429, headers={"Retry-After": "60"})]
    endpoint = Endpoint("m", chat_server.url)
    results = [solve(SUSSMAN, endpoint, budget=Budget(seconds=30)) for _ in range(3)]
    assert ({each.outcome for each in results}, len(chat_server.requests)) == ({"model-error"}, 1)


def test_a_reply_keeps_its_reasoning_its_counts_and_its_model(chat_server):
    usage = {
        "prompt_tokens": 10,
        "completion_tokens": 9,
        "prompt_tokens_details": {"cached_tokens": 4},
        "completion_tokens_details": {"reasoning_tokens": 7},
    }
    choice = {"message": {"content": RIGHT, "reasoning_content": "Hm."}}
    chat_server.script = [Response({"model": "m-0613", "choices": [choice], "usage": usage})]
    result = solve(SUSSMAN, Endpoint("m", chat_server.url))
    reply = result.transcript[0].reply
    assert (reply.reasoning, reply.model) == ("Hm.", "m-0613")
    assert (result.used.reasoning_tokens, result.used.cached_tokens) == (7, 4)


def test_thinking_that_shows_only_in_the_total_counts_against_the_budget(chat_server):
    response = completion(WRONG, usage=(500, 50))
    response.body["usage"]["total_tokens"] = 8550
    chat_server.script = [response]
    used = solve(SUSSMAN, Endpoint("m", chat_server.url), budget=Budget(tokens=5000)).used
    assert (used.calls, used.output_tokens, used.reasoning_tokens) == (1, 8050, 8000)


def test_the_query_of_a_base_url_comes_after_the_path(chat_server):
    Endpoint("m", chat_server.url + "?api-version=2024-10-21")(HELLO)
    assert chat_server.paths == ["/v1/chat/completions?api-version=2024-10-21"]


def test_a_model_that_wants_max_completion_tokens_gets_it_from_then_on(chat_server):
    refusal = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    chat_server.script = [lambda body: error(400, refusal) if "max_tokens" in body else "hi"]
    endpoint = Endpoint("m", chat_server.url, max_tokens=9)
    assert endpoint(HELLO).text == endpoint(HELLO).text == "hi"
    assert [body.get("max_completion_tokens") for body in chat_server.requests] == [None, 9, 9]


def test_custom_headers_go_only_with_the_environments_key(chat_server, monkeypatch):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: private\nAuthorization: Bearer private")
    monkeypatch.setenv("OPENAI_BASE_URL", chat_server.url)
    for settings in ({}, {"key_env": None}, {"api_key": KEY}):
        Endpoint("m", chat_server.url, **settings)(HELLO)
    assert ["private" in str(each) for each in chat_server.request_headers] == [True, False, False]


def test_a_key_given_as_an_argument_is_sent_and_never_recorded(chat_server):
    chat_server.script = [f"{KEY} {WRONG}", error(401, f"bad key {KEY}")]
    endpoint = Endpoint("m", chat_server.url, api_key=KEY)
    result = solve(SUSSMAN, endpoint)
    assert chat_server.request_headers[0]["Authorization"] == f"Bearer {KEY}"
    assert KEY not in repr([endpoint, public_settings(endpoint), result])


def test_a_prompt_that_the_server_cut_is_a_full_context(chat_server):
    chat_server.script = [completion(WRONG, usage=(n, 1)) for n in (40, 900, 40)]
    first, later = (solve(SUSSMAN, Endpoint("m", chat_server.url)) for _ in "12")
    assert (first.outcome, first.error.fatal, later.outcome) == ("model-error", False, "budget")
    assert "raise its context size" in first.reason
