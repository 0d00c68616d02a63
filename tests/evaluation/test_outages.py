"""What an evaluation stores, and pays for, when its model or its process fails."""

import json
import os
import resource
import signal

import pytest

from soundplan import Budget, InputError, ModelError, Reply, evaluate
from soundplan.questions.options import WORDING
from tests.corpus import corpus, records
from tests.evaluation.lamps import Counted, cells, counts, reciter, run, served, start, wait_until
from tests.evaluation.store.test_store import sql
from tests.server import Response, completion

WRONG = "[PLAN]\n(light dud)\n[PLAN END]"


def slow_learner(messages):
    """Right at its fourth call."""
    return Reply(reciter(messages) if len(messages) == 7 else WRONG, 100, 10, "stop")


def failing_after(calls, model=slow_learner):
    def answer(messages):
        if len(messages) > 2 * calls:
            raise ModelError("down")
        return model(messages)

    return {model.__name__: answer}


@pytest.fixture
def command(suite, store, chat_server):
    return ["eval", suite, "--model", "m", "--base-url", chat_server.url, "--store", store]


@pytest.mark.parametrize("workers", [1, 3])
def test_a_trial_goes_on_from_its_last_reply(suite, store, workers):
    evaluate(suite, failing_after(3), store=store, workers=workers)
    assert counts(store) == [(0, 0, 3)]
    model = Counted(slow_learner)
    (cell,) = evaluate(suite, model, store=store, workers=workers).cells
    assert [len(messages) for messages in model.calls] == [7] * 3
    assert (cell.solved, cell.used["calls"], cell.used["input_tokens"]) == (3, 12, 1200)
    assert sql(store, "SELECT * FROM pending_calls") == []


def test_stored_calls_count_against_the_budget_of_their_trial(suite, store):
    evaluate(suite, failing_after(2), store=store, budget=Budget(calls=3))
    model = Counted(slow_learner)
    evaluate(suite, model, store=store, budget=Budget(calls=3))
    assert (len(model.calls), counts(store)) == (3, [(0, 3, 0)])


def test_a_stored_reply_answers_only_the_messages_that_it_answered(suite, store):
    def asking(request):
        def strategy(run):
            for _ in range(2):
                yield run.read(run.ask([{"role": "user", "content": request}]))

        return {"mine": strategy}

    replies = iter([WRONG, None] * 3)

    def flaky(messages):
        if reply := next(replies):
            return reply
        raise ModelError("down")

    evaluate(suite, flaky, store=store, strategies=asking("Plan."))
    model = Counted(lambda messages: WRONG)
    evaluate(suite, {"flaky": model}, store=store, strategies=asking("Plan, please."))
    assert (len(model.calls), counts(store)) == (6, [(0, 3, 0)])


def test_a_killed_run_pays_again_only_for_the_call_in_flight(command, store, chat_server):
    def hang(request):
        chat_server.closing.wait(120)
        return ""

    chat_server.script = [WRONG, WRONG, WRONG, hang, served(slow_learner)]
    process = start(*command)
    try:
        wait_until(lambda: len(chat_server.requests) == 4)
        os.kill(process.pid, signal.SIGKILL)
        process.communicate(timeout=30)
    finally:
        process.kill()
    run(*command)
    assert (len(chat_server.requests), counts(store)) == (12 + 1, [(3, 3, 0)])


def test_a_model_that_has_moved_keeps_its_trials_only_if_the_user_says_so(
    command, store, chat_server, caplog
):
    chat_server.script = [served(reciter)]
    run(*command)
    moved = [*command, "--base-url", f"{chat_server.url}/new", "--samples", 2]
    assert json.loads(run(*moved, "--dry-run", "--json").stdout)["stored"] == 0
    assert "--same-as" in caplog.text
    assert "none at" in run(*moved, "--same-as", "http://127.0.0.1:9/v1", code=2).stderr
    run(*moved, "--same-as", chat_server.url)
    assert (len(chat_server.requests), counts(store)) == (6, [(6, 6, 0)])


def test_only_an_endpoint_can_have_moved(suite, store):
    with pytest.raises(InputError, match="earlier URL"):
        evaluate(suite, reciter, store=store, same_as="http://127.0.0.1:9/v1")


def test_every_kind_of_reply_is_stored_as_what_it_means(
    tmp_path, command, chat_server, monkeypatch
):
    monkeypatch.setattr("soundplan.models.backoff._FIRST_WAIT", 0)
    expected = {  # the exit code, and how the second call leaves the first trial
        "outage": (3, "model-error", None),
        "stop": (3, "model-error", None),
        "refused": (0, "budget", "refused"),
        "truncated": (0, "budget", "truncated"),
        "context-full": (0, "budget", "precondition"),
    }
    for case in records(corpus("endpoint-replies.jsonl")):
        headers = {"Retry-After": "0"} if case["means"] == "outage" else case["headers"]
        reply = Response(case["body"], case["status"], headers)

        def answer(request, reply=reply):
            first = "l2" not in request["messages"][0]["content"]
            if not first:
                return reciter(request["messages"])
            return reply if len(request["messages"]) > 1 else WRONG

        chat_server.script, store = [answer], tmp_path / f"{case['id']}.db"
        code, *trial = expected[case["means"]]
        run(*command, "--max-calls", 2, "--store", store, code=code)
        others = [] if case["means"] == "stop" else [("solved", None)] * 2
        found = sql(store, "SELECT outcome, failure FROM trials ORDER BY id")
        assert found == [tuple(trial), *others], case["id"]


@pytest.mark.parametrize(
    ("response", "most"),
    [
        (Response({"error": {"message": "slow down"}}, 429, {"Retry-After": "3600"}), 8),
        (Response({"error": {"message": "down"}}, 503, {"Retry-After": "0"}), 4 * 20),
    ],
)
def test_a_run_stops_as_a_whole(command, store, chat_server, response, most):
    chat_server.script = [response]
    result = run(*command, "--samples", 100, "--workers", 8, code=3)
    assert "run the same command again" in result.stderr
    assert len(chat_server.requests) <= most
    (cell,) = cells(store)
    assert (cell["total"], cell["errors"] + cell["pending"]) == (0, 300)


def test_what_a_reply_tells_is_kept_through_an_outage(command, store, chat_server):
    told = completion(WRONG, usage=(100, 50))
    told.body["model"] = "m-2026"
    told.body["choices"][0]["message"]["reasoning_content"] = "Perhaps the dud."
    told.body["usage"] |= {
        "prompt_tokens_details": {"cached_tokens": 64},
        "completion_tokens_details": {"reasoning_tokens": 40},
    }
    chat_server.script = [told, Response({"error": {"message": "pay up"}}, 402), told]
    run(*command, "--max-calls", 2, code=3)
    run(*command, "--max-calls", 2)
    query = "SELECT text, reasoning_tokens, cached_tokens, model FROM calls JOIN texts"
    calls = sql(store, f"{query} ON id = reasoning")
    assert calls == [("Perhaps the dud.", 40, 64, "m-2026")] * 6
    query = "SELECT DISTINCT reasoning_tokens, cached_tokens, wording FROM trials"
    assert sql(store, query) == [(80, 128, WORDING)]


@pytest.mark.parametrize(("limit", "mib"), [("RLIMIT_DATA", 500), ("RLIMIT_AS", 1000)])
def test_under_a_memory_cap_fewer_workers_store_every_call(command, store, chat_server, limit, mib):
    def cap():
        resource.setrlimit(resource.RLIMIT_STACK, (8 * 2**20,) * 2)
        resource.setrlimit(getattr(resource, limit), (mib * 2**20,) * 2)

    chat_server.script = [served(reciter)]
    process = start(*command, "--samples", 20, "--workers", 256, preexec_fn=cap)
    assert "of 60 workers" in process.communicate(timeout=120)[1]
    assert (process.returncode, len(chat_server.requests), counts(store)) == (0, 60, [(60, 60, 0)])
