import os
import resource
import shutil
import signal
import sqlite3
import threading
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from soundplan import Budget, __version__, evaluate
from soundplan.evaluation import read_report
from soundplan.evaluation.trials import option_settings
from soundplan.questions.options import Options
from tests.evaluation import lamps
from tests.evaluation.lamps import Counted, counts, learner, reciter, run, served, start, wait_until

FIXTURE = Path(__file__).with_name("format-1.db")


def sql(store, query):
    with closing(sqlite3.connect(store)) as database, database:
        return database.execute(query).fetchall()


def snapshot(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_a_later_option_counts_only_when_it_is_set():
    @dataclass(frozen=True, kw_only=True)
    class Later(Options):
        novelty: int = 7

    assert option_settings(Later()) == option_settings(Options())
    assert option_settings(Later(novelty=8))["novelty"] == 8


def test_a_trial_is_kept_whole(suite, store):
    model = Counted(learner)
    evaluate(suite, model, store=store, namings="random", budget=Budget(calls=2), system="Be brief")
    texts = {text for (text,) in sql(store, "SELECT text FROM texts")}
    assert {lamps.DOMAIN, lamps.problem(2)} <= texts
    assert {message["content"] for call in model.calls for message in call} <= texts
    query = "SELECT version, calls, input_tokens, rounds, text FROM trials JOIN texts t"
    version, calls, tokens, rounds, renaming = sql(store, f"{query} ON t.id = renaming")[0]
    assert (version, calls, tokens) == (__version__, 2, 200)
    assert '"valid":false' in rounds
    assert '"light":' in renaming


def test_a_long_conversation_is_stored_in_linear_space(tmp_path, store):
    def rambler(messages):
        return f"{len(messages)} " + "so " * 700

    evaluate(lamps.write_suite(tmp_path / "one", 1), rambler, store=store, budget=Budget(calls=100))
    assert sql(store, "SELECT count(*) FROM messages") == [(199,)]
    assert store.stat().st_size < 700_000  # its prompts add up to 10 MB


def foreign_database(store):
    sql(store, "CREATE TABLE trials (mine)")
    sql(store, "PRAGMA journal_mode = WAL")


def newer_store(store):
    shutil.copy(FIXTURE, store)
    sql(store, "PRAGMA user_version = 99")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda store: store.write_text("my notes\n" * 50), "not a soundplan store"),
        (lambda store: store.write_text("x"), "not a soundplan store"),
        (foreign_database, "not a soundplan store"),
        (newer_store, "format 99, which needs a newer soundplan"),
        (Path.mkdir, "a store is a file"),
        (lambda store: store.write_bytes(FIXTURE.read_bytes()[:9000]), "malformed"),
    ],
)
def test_what_is_not_our_store_is_refused_untouched(tmp_path, suite, store, make, message):
    make(store)
    before = snapshot(tmp_path)
    for command in (["report"], ["eval", suite, "--model", "baseline:optimal", "--store"]):
        assert message in run(*command, store, code=2).stderr
    assert snapshot(tmp_path) == before


def test_an_empty_file_can_become_a_store(suite, store):
    store.touch()
    assert evaluate(suite, reciter, store=store).cells[0].solved == 3


def test_report_neither_creates_nor_changes_a_store(tmp_path, suite, store):
    assert "no such store" in run("report", store, code=2).stderr
    assert snapshot(tmp_path) == {}
    evaluate(suite, reciter, store=store)
    before = snapshot(tmp_path)
    run("report", store)
    assert "one of the inputs" in run("report", store, "--csv", store, code=2).stderr
    assert snapshot(tmp_path) == before
    assert list(before) == [store.name]


def test_report_sees_each_trial_while_a_run_goes_on(suite, store):
    seen = []

    def watcher(messages):
        seen.append([(cell.total, cell.pending) for cell in read_report(store).cells])
        return reciter(messages)

    evaluate(suite, watcher, store=store)
    assert seen == [[], [(1, 2)], [(2, 1)]]


def test_two_runs_on_one_store_count_each_trial_once(suite, store):
    both, model = threading.Barrier(2, timeout=30), Counted(reciter)
    started = threading.local()

    def in_step(messages):
        if not vars(started):
            started.yes = both.wait()
        return model(messages)

    runs = [
        threading.Thread(target=lambda: evaluate(suite, in_step, store=store, samples=40))
        for _ in range(2)
    ]
    for thread in runs:
        thread.start()
    for thread in runs:
        thread.join()
    assert counts(store) == [(120, 120, 0)]
    assert 120 < len(model.calls) < 200
    assert sql(store, "PRAGMA integrity_check") == [("ok",)]


@pytest.mark.parametrize(("blow", "code"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_after_a_kill_only_trials_in_flight_are_paid_again(suite, store, chat_server, blow, code):
    def hang(request):
        chat_server.closing.wait(120)
        return ""

    chat_server.script = [*[served(reciter)] * 4, hang, hang, served(reciter)]
    command = ["eval", suite, "--model", "m", "--base-url", chat_server.url, "--samples", 3]
    command += ["--store", store, "--workers", 2]
    process = start(*command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    try:
        wait_until(lambda: len(chat_server.requests) == 6)
        os.kill(process.pid, blow)
        assert "Traceback" not in process.communicate(timeout=30)[1]
    finally:
        process.kill()
    assert process.returncode == code
    assert counts(store) == [(4, 4, 0)]
    run(*command)
    assert counts(store) == [(9, 9, 0)]
    assert len(chat_server.requests) == 9 + 2


def test_a_full_disk_loses_nothing_that_was_stored(suite, store):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    command = ["eval", suite, "--model", "baseline:optimal", "--samples", 20, "--store", store]
    process = start(*command, preexec_fn=small_disk)
    assert "make room and run the same command again" in process.communicate(timeout=90)[1]
    assert process.returncode == 2
    ((kept, _, _),) = counts(store)
    assert 0 < kept < 60
    assert f"{kept} already in the store" in run(*command).stderr
    assert counts(store) == [(60, 60, 0)]
