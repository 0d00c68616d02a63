"""What becomes of the headers and dollars that format 2 kept.

Release ba7f98e made format-2-endpoint.db at `OLD_URL`, where each reply was `learner`'s, of 10
tokens in and 5 out. "gpt-4o" ran with priority under one key until its sixth call was refused, and
then under a second until its third. "deepseek-r1:1.5b" ran to the end.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.evaluation.lamps import cells, counts, learner, run, served
from tests.evaluation.store.test_store import sql

OLD_URL = "http://127.0.0.1:36995/v1"
SECRET = "made-up-secret"


@pytest.fixture(autouse=True)
def old_store(store):
    shutil.copy(Path(__file__).with_name("format-2-endpoint.db"), store)


def test_a_report_has_every_cell_and_no_headers_value(store):
    found = cells(store)
    assert sorted(counts(store)) == [(1, 1, 1), (2, 2, 1), (3, 3, 0)]
    assert len({json.dumps(cell["settings"]) for cell in found}) == 3
    assert SECRET not in json.dumps(found)


def test_it_resumes_under_any_key_and_loses_the_old_ones(suite, store, chat_server):
    chat_server.script = [served(learner)]
    headers = json.dumps({"Ocp-Apim-Subscription-Key": f"{SECRET}-3", "Route": "west-1"})
    command = ["eval", suite, "--model=gpt-4o", "--base-url", chat_server.url, "--store", store]
    command += [f"--param=extra_headers={headers}", "--param=service_tier=priority"]
    run(*command, "--same-as", OLD_URL)
    assert [len(request["messages"]) for request in chat_server.requests] == [3]
    assert not any(value.encode() in store.read_bytes() for value in (SECRET, "west-1"))
    # With priority, GPT-4o costs $4.25 in and $17 out.
    query = """SELECT DISTINCT model, round(dollars / calls, 9)
        FROM trials JOIN setups ON setups.id = setup WHERE calls ORDER BY model"""
    assert sql(store, query) == [("deepseek-r1:1.5b", None), ("gpt-4o", 0.0001275)]


def test_records_that_a_release_printed_bring_no_headers_value_into_a_store(suite, tmp_path):
    record = json.loads(run("prompts", suite).stdout.splitlines()[0]) | {"response": "(light l1)"}
    record["trial"]["settings"]["param extra_headers"] = {"Tenant": SECRET}
    (answers := tmp_path / "a.jsonl").write_text(json.dumps(record))
    run("grade", answers, "--model=m", "--store", store := tmp_path / "new.db")
    assert counts(store) == [(1, 1, 0)]
    assert SECRET.encode() not in store.read_bytes()
