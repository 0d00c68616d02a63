import json
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

from soundplan import Budget, InputError, evaluate
from soundplan.domains import load_suite
from soundplan.modulo import Endpoint
from soundplan.modulo.critics import max_cost, require
from tests.evaluation.lamps import cells, counts, learner, reciter, run, served, wait_until

LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": None,
    "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
}


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def busy_worker(client):
    """Its process id. These are the workers that the fixture started."""
    address = next(worker for worker, tasks in client.processing().items() if tasks)
    return client.run(os.getpid, workers=[address])[address]


def test_a_cluster_gives_the_results_of_one_machine(tmp_path, suite, client):
    def figures(store, *where):
        models = ["--model", "baseline:random", "--model", "baseline:optimal", "--samples", 2]
        run("eval", suite, *models, "--naming", "random", "--store", store, *where)
        return [cell | {"used": cell["used"] | {"seconds": 0}} for cell in cells(store)]

    spread = figures(tmp_path / "a.db", "--scheduler", client.scheduler.address)
    assert [cell["total"] for cell in spread] == [6, 6]
    assert spread == figures(tmp_path / "b.db")


def test_critics_go_to_the_workers(suite, store, client):
    critics = [max_cost(load_suite(suite).task("p1"), 2), require(lambda p: p[1:], "two or more")]
    options = {"strategies": "once", "scheduler": client.scheduler.address}
    (cell,) = evaluate(suite, reciter, critics=critics, store=store, **options).cells
    assert (cell.solved, cell.total) == (1, 3)


def test_workers_keep_within_a_total_of_dollars(suite, store, client, chat_server):
    chat_server.script = [served(learner)]  # in five tokens, which cost a cent
    model = Endpoint("m", chat_server.url, max_tokens=5)
    options = {"price": (0, 2000), "budget": Budget(calls=2), "scheduler": client.scheduler.address}
    evaluate(suite, model, store=store, total_dollars=0.055, **options)
    assert (len(chat_server.requests), counts(store)) == (5, [(2, 2, 0)])


def test_a_killed_worker_loses_no_trial_and_overspends_no_budget(suite, store, client, chat_server):
    killed = threading.Event()

    def hang(request):
        killed.wait(90)
        return ""

    chat_server.script = [*[served(reciter)] * 6, hang, hang, served(reciter)]
    model = Endpoint("m", chat_server.url, key_env=None)
    options = {"samples": 4, "budget": Budget(calls=2), "scheduler": client.scheduler.address}
    options |= {"store": store, "strategies": "once", "workers": 2}
    client.wait_for_workers(2)
    with ThreadPoolExecutor(1) as driver:
        running = driver.submit(evaluate, suite, model, total_calls=12, **options)
        wait_until(lambda: len(chat_server.requests) == 8)
        os.kill(busy_worker(client), signal.SIGKILL)
        killed.set()
        (cell,) = running.result(90).cells
    # The lost call was paid for, so the twelve calls judge eleven trials. One reply was empty.
    assert (len(chat_server.requests), cell.total, cell.errors, cell.pending) == (12, 11, 0, 1)
    evaluate(suite, model, **options)
    assert (len(chat_server.requests), counts(store)) == (13, [(11, 12, 0)])


def test_a_trial_outlives_its_worker_from_its_last_reply(suite, store, client, chat_server):
    killed = threading.Event()
    chat_server.script = [served(learner), lambda request: killed.wait(90) and "", served(learner)]
    model = Endpoint("m", chat_server.url, key_env=None)
    options = {"store": store, "workers": 1, "scheduler": client.scheduler.address}
    client.wait_for_workers(2)
    with ThreadPoolExecutor(1) as driver:
        running = driver.submit(evaluate, suite, model, **options)
        wait_until(lambda: len(chat_server.requests) == 2)
        os.kill(busy_worker(client), signal.SIGKILL)
        killed.set()
        running.result(90)
    assert [len(request["messages"]) for request in chat_server.requests] == [1, 3, 3, 1, 3, 1, 3]
    assert counts(store) == [(3, 3, 0)]


def test_a_run_with_no_workers_left_says_so(suite, store, chat_server, monkeypatch):
    monkeypatch.setattr("soundplan.evaluation.cluster._WORKER_SECONDS", 0)
    chat_server.script = [served(reciter), lambda request: chat_server.closing.wait(90) and ""]
    command = ["eval", suite, "--model", "m", "--base-url", chat_server.url, "--store", store]
    one_worker = {"n_workers": 1, "threads_per_worker": 1, "processes": True}
    with LocalCluster(**one_worker, **LOOPBACK) as cluster, ThreadPoolExecutor(1) as driver:
        running = driver.submit(run, *command, "--scheduler", cluster.scheduler_address, code=3)
        wait_until(lambda: len(chat_server.requests) == 2)
        cluster.scale(0)
        assert "no workers left" in running.result(90).stderr
    assert counts(store) == [(1, 1, 0)]


def test_grading_on_a_cluster_outlives_a_worker_and_keeps_its_order(tmp_path, suite, store, client):
    files = {"domain": "lamps/domain.pddl", "problem": "lamps/p1.pddl"}
    replies = ["(light l1)", "(light dud)", "(light l1)"]
    lines = [json.dumps(files | {"id": n, "response": replies[n % 3]}) for n in range(1800)]
    answers = tmp_path / "answers.jsonl"
    answers.write_text("\n".join([*lines, "broken"]))
    victim = next(iter(client.run(os.getpid).values()))
    command = ["grade", answers, "--json"]
    with ThreadPoolExecutor(1) as driver:
        where = ["--store", store, "--scheduler", client.scheduler.address]
        running = driver.submit(run, *command, *where, code=2)
        wait_until(lambda: any(client.processing().values()) or running.done())
        os.kill(victim, signal.SIGKILL)
        spread = running.result(90)
    assert spread.stdout == run(*command, code=2).stdout
    assert "answers.jsonl:1801:1: not JSON" in spread.stderr
    assert counts(store) == [(1200, 1800, 0)]


def test_a_scheduler_that_goes_away_ends_the_run(suite, store):
    command = ["eval", suite, "--model", "baseline:optimal", "--store", store, "--scheduler"]
    with LocalCluster(n_workers=0, **LOOPBACK) as cluster, ThreadPoolExecutor(1) as driver:
        running = driver.submit(run, *command, cluster.scheduler_address, code=3)
        wait_until(lambda: cluster.scheduler.tasks)
        cluster.close()
        assert "Dask scheduler" in running.result(90).stderr
    assert counts(store) == []


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.0.1:x", "ftp://127.0.0.1:9"])
def test_a_faulty_address_is_refused(suite, store, address):
    with pytest.raises(InputError, match="looks like"):
        evaluate(suite, reciter, store=store, scheduler=address)
    assert not store.exists()


def test_a_missing_extra_is_named(suite, store, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"\.\[dask\]"):
        evaluate(suite, reciter, store=store, scheduler="tcp://127.0.0.1:9")
    assert not store.exists()
