import csv
import json
import threading

import pytest

from soundplan.modulo.strategies import STRATEGIES
from tests.evaluation.lamps import cells, counts, reciter, run, served
from tests.server import ChatServer, Response

DOWN = Response({"error": {"message": "overloaded"}}, 503, {"retry-after": "0"})


@pytest.fixture
def command(suite, store, chat_server):
    chat_server.script = [served(reciter)]
    return ["eval", suite, "--model", "m", "--base-url", chat_server.url, "--store", store]


@pytest.fixture
def other_server():
    with ChatServer() as server:
        server.script = [served(reciter)]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_eval_prints_its_report_and_pays_once(command, chat_server):
    assert "3/3  100.0%  29.2% to 100.0%" in run(*command).stdout
    again = run(*command, "--json", "--workers", 2)
    assert json.loads(again.stdout)["cells"][0]["used"]["input_tokens"] == 30
    assert len(chat_server.requests) == 3


def test_a_dry_run_counts_and_makes_nothing(command, store, chat_server):
    wider = [*command, "--strategy", "once", "--strategy", "backprompt", "--samples", 2]
    assert run(*wider, "--dry-run").stdout == "12 trials: 0 stored, 12 to run\nat most 66 calls\n"
    assert (chat_server.requests, store.exists()) == ([], False)
    run(*command)
    forecast = json.loads(run(*wider, "--dry-run", "--json").stdout)
    assert forecast == {"trials": 12, "stored": 3, "most_calls": 36}


def test_an_outage_exits_3_after_the_other_trials(command, store, chat_server):
    chat_server.script = [*[DOWN] * 4, served(reciter)]
    assert "1 trial unjudged" in run(*command, code=3).stderr
    assert counts(store) == [(2, 2, 1)]
    run(*command)
    assert counts(store) == [(3, 3, 0)]


def test_a_spent_quota_stops_the_run_at_once(command, store, chat_server):
    spent = Response({"error": {"code": "insufficient_quota", "message": "pay up"}}, 429)
    chat_server.script = [served(reciter), spent]
    assert "pay up" in run(*command, code=3).stderr
    assert (len(chat_server.requests), counts(store)) == (2, [(1, 1, 1)])


def test_a_spent_total_exits_1(command, store):
    result = run(*command, "--strategy", "once", "--total-calls", 2, code=1)
    assert "leaves 1 trial to run" in result.stderr
    assert cells(store)[0]["pending"] == 1


def test_a_bad_problem_file_is_refused_before_any_call(command, suite, store, chat_server):
    (suite / "p3.pddl").write_text("(define (problem p) (:domain lamps)\n (:goal (lt x)))")
    assert "p3.pddl:2:" in run(*command, code=2).stderr
    assert (chat_server.requests, store.exists()) == ([], False)


def test_a_model_at_its_own_endpoint_gets_only_its_own_key(command, chat_server, other_server):
    keys = {"OPENAI_API_KEY": "shared-secret", "B_KEY": "secret-of-b"}
    own = [f"--model-url={name}={other_server.url}" for name in "ab"]
    own += ["--key-env=OPENAI_API_KEY", "--model-key-env=b=B_KEY"]
    run(*command, "--model=a", "--model=b", *own, env=keys)
    sent = {
        (request["model"], headers["Authorization"])
        for server in (chat_server, other_server)
        for request, headers in zip(server.requests, server.request_headers, strict=True)
    }
    assert sent == {
        ("m", "Bearer shared-secret"),
        ("a", "Bearer none"),
        ("b", "Bearer secret-of-b"),
    }


@pytest.mark.parametrize(
    "option", ["--model-url=typo=http://127.0.0.1:9/v1", "--model-key-env=m=sk-pasted-by-mistake"]
)
def test_a_faulty_setting_of_one_model_is_refused(command, store, option):
    assert "sk-pasted" not in run(*command, option, code=2).stderr
    assert not store.exists()


def test_a_missing_key_is_found_before_a_store_is_made(suite, store, monkeypatch):
    monkeypatch.setattr("soundplan.modulo.Endpoint.__call__", lambda *_: pytest.fail("called"))
    monkeypatch.delenv("OPENAI_BASE_URL")
    assert "OPENAI_API_KEY" in run("eval", suite, "--model", "m", "--store", store, code=3).stderr
    assert not store.exists()


def test_no_credential_reaches_the_store(command, store, chat_server):
    echo = Response({"error": {"message": "too long a prompt for key-hunter2"}}, 400)
    chat_server.script = ["my key is key-hunter2", echo, served(reciter)]

    def attempt(secret, code):
        url = chat_server.url.replace("//", f"//me:{secret}@") + f"?api-key={secret}"
        secrets = ["--base-url", url, "--param", f"api_key={secret}"]
        run(*command, *secrets, env={"OPENAI_API_KEY": f"key-{secret}"}, code=code)

    attempt("hunter2", 3)
    assert b"hunter" not in store.read_bytes()
    attempt("hunter3", 0)
    assert [(c["total"], c["settings"]["endpoint"]) for c in cells(store)] == [(3, chat_server.url)]


def test_the_endpoint_from_the_environment_is_part_of_a_trial(
    suite, store, chat_server, other_server
):
    for server in (chat_server, other_server):
        command = ["eval", suite, "--model", "m", "--strategy", "once", "--store", store]
        run(*command, env={"OPENAI_BASE_URL": server.url})
    assert [cell["variant"] for cell in cells(store)] == [
        f"endpoint={server.url}" for server in (chat_server, other_server)
    ]


def test_every_strategy_is_stored_and_reported(tmp_path, command, store):
    strategies = [f"--strategy={name}" for name in STRATEGIES]
    run(*command, *strategies, "--max-calls", 3, "--html", tmp_path / "report.html")
    assert [(c["strategy"], c["total"]) for c in cells(store)] == [(s, 3) for s in STRATEGIES]


def test_eval_runs_against_a_real_server(tmp_path, suite, store, real_model_url):
    for name in ("p2", "p3"):
        (suite / f"{name}.pddl").unlink()
    model = ["--model", "tiny", "--base-url", real_model_url, "--max-tokens", 24]
    cells_of = ["--naming", "original", "--naming", "deceptive", "--strategy", "once"]
    run("eval", suite, *model, *cells_of, "--store", store)
    run("report", store, "--csv", tmp_path / "trials.csv")
    with (tmp_path / "trials.csv").open(encoding="utf-8", newline="") as sheet:
        rows = list(csv.DictReader(sheet))
    assert [row["naming"] for row in rows] == ["original", "deceptive"]
    assert all(row["last_reply"] and 0 < int(row["output_tokens"]) <= 24 for row in rows)


def test_the_page_never_replaces_a_file_of_the_suite(command, suite, chat_server):
    before = (suite / "domain.pddl").read_text()
    assert "one of the inputs" in run(*command, "--html", suite / "domain.pddl", code=2).stderr
    assert ((suite / "domain.pddl").read_text(), chat_server.requests) == (before, [])


def test_the_store_records_the_timeout_and_no_key_from_within_a_parameter(command, store):
    secrets = "--param", 'extra={"api_key": "hunter2"}', "--param", "token=hunter3"
    run(*command, "--timeout", 7.5, *secrets)
    assert b'"timeouts":{"m":7.5}' in store.read_bytes()
    assert b"hunter" not in store.read_bytes()


def test_a_longer_timeout_keeps_the_finished_trials(command, store, chat_server):
    run(*command, "--timeout", 9)
    run(*command, "--timeout", 90)
    assert (len(chat_server.requests), counts(store)) == (3, [(3, 3, 0)])
