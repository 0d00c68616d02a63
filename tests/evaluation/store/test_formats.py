"""Stores of every format open whole and resume for nothing.

Release 0.1.0 made the stores of format 1. In format-1-endpoint.db, "gpt-4" at `OLD_URL` answered
as `learner` does, at 10 tokens in and 5 out, but was down for each second call about p2. It ran
two samples with a timeout of 9 seconds, and then one with a timeout of 5. format-1-built-in.db has
the first trial of each built-in suite under each of `BUILT_IN_OPTIONS`.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from soundplan import Budget, evaluate
from soundplan.evaluation.store.file import FORMAT, writing
from tests.evaluation import lamps
from tests.evaluation.lamps import Counted, cells, counts, learner, run, served
from tests.evaluation.store.test_store import snapshot, sql

HERE = Path(__file__).parent
OLD_URL = "http://127.0.0.1:39959/v1"
BUILT_IN_OPTIONS = [
    {"form": "english"},
    {"namings": "deceptive", "shots": 1, "seed": 3, "feedback": "all", "system": "Be brief."},
]


def migrate(store):
    with writing(store):
        pass


def test_format_1_opens_and_is_not_written(tmp_path, store):
    shutil.copy(HERE / "format-1.db", store)
    before = snapshot(tmp_path)
    assert counts(store) == [(3, 3, 0), (0, 3, 0), (4, 4, 2)]
    assert snapshot(tmp_path) == before
    run("report", store, "--html", tmp_path / "r.html", "--csv", tmp_path / "r.csv")
    assert "No plan exists." in (tmp_path / "r.csv").read_text("utf-8")


def test_format_1_resumes_without_a_call(tmp_path, store):
    shutil.copy(HERE / "format-1.db", store)
    suite, model = lamps.write_suite(tmp_path / "old" / "lamps", 2, True), Counted(learner)
    namings = ["original", "deceptive"]
    report = evaluate(suite, model, store=store, namings=namings, budget=Budget(calls=2))
    assert (model.calls, len(report.cells)) == ([], 3)


@pytest.mark.parametrize("name", ["format-1.db", "format-1-endpoint.db", "format-2.db"])
def test_a_migrated_store_has_the_tables_of_a_new_one_and_its_old_rows(tmp_path, store, name):
    def columns(path):
        return sql(
            path,
            """SELECT t.name, c.* FROM sqlite_master t, pragma_table_info(t.name) c
            WHERE t.type = 'table' ORDER BY t.name, c.cid""",
        )

    def contents():
        queries = ["SELECT * FROM texts", "SELECT * FROM messages", "SELECT id, rounds FROM trials"]
        return [sql(store, query) for query in (*queries, "SELECT prompt, reply FROM calls")]

    shutil.copy(HERE / name, store)
    before = contents(), cells(store)
    migrate(store)
    migrate(tmp_path / "new.db")
    assert columns(store) == columns(tmp_path / "new.db")
    assert sql(store, "PRAGMA user_version") == [(FORMAT,)]
    assert (contents(), cells(store)) == before


def test_a_migration_that_fails_leaves_the_store_as_it_was(store, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    shutil.copy(HERE / "format-1-endpoint.db", store)
    monkeypatch.setattr("soundplan.evaluation.store.writer.Writer.reprice", interrupt)
    with pytest.raises(KeyboardInterrupt):
        migrate(store)
    assert store.read_bytes() == (HERE / "format-1-endpoint.db").read_bytes()


def test_trials_of_format_1_get_list_prices_and_the_first_wording(store):
    shutil.copy(HERE / "format-1-endpoint.db", store)
    migrate(store)
    # GPT-4 costs $30 for a million tokens in, and $60 out.
    query = "SELECT DISTINCT round(dollars / calls, 9), wording, cached_tokens FROM trials"
    assert sql(store, query) == [(0.0006, 1, None)]


@pytest.mark.parametrize("timeout", [9, 60])
def test_trials_of_format_1_are_kept_under_any_timeout(suite, store, timeout):
    shutil.copy(HERE / "format-1-endpoint.db", store)
    command = ["eval", suite, "--model", "gpt-4", "--base-url", OLD_URL, "--samples", 2]
    result = run(*command, "--timeout", timeout, "--store", store, "--dry-run", "--json")
    assert json.loads(result.stdout)["stored"] == 4


def test_an_outage_of_format_1_is_made_up_at_a_new_url_and_nothing_else_is(
    suite, store, chat_server
):
    shutil.copy(HERE / "format-1-endpoint.db", store)
    chat_server.script = [served(learner)]
    command = ["eval", suite, "--model", "gpt-4", "--base-url", chat_server.url, "--samples", 2]
    run(*command, "--same-as", OLD_URL, "--store", store)
    assert counts(store)[0] == (6, 6, 0)
    # The two trials of p2 had paid for their first call.
    assert [len(request["messages"]) for request in chat_server.requests] == [3, 3]


@pytest.mark.parametrize("options", BUILT_IN_OPTIONS)
def test_the_built_in_suites_are_the_trials_that_they_were(store, options):
    shutil.copy(HERE / "format-1-built-in.db", store)
    suites, model = ["blocksworld", "logistics", "gripper", "keys"], {"idle": learner}
    report = evaluate(suites, model, store=store, strategies="once", total_calls=0, **options)
    assert [cell.total for cell in report.cells] == [1] * 8
    assert sql(store, "SELECT count(*) FROM cells") == [(8,)]


def fill(folder, store, model):
    """What release ba7f98e ran to make format-2.db, with `model` down from its tenth call on."""
    suite = lamps.write_suite(folder / "lamps", 2, True)
    answers = [
        {"id": n, "domain": "lamps/domain.pddl", "problem": f"lamps/p{n}.pddl", "response": plan}
        for n, plan in [(1, "(light l1)"), (2, "(light l2)")]
    ]
    (folder / "a.jsonl").write_text("".join(json.dumps(one) + "\n" for one in answers))
    run("grade", folder / "a.jsonl", "--store", store, "--suite", "mine", "--model", "them")
    options = {"namings": ["original", "deceptive"], "budget": Budget(calls=2), "price": (1, 2)}
    evaluate(suite, model, store=store, strategies="backprompt", **options)


def test_format_2_opens_whole_and_is_not_written(tmp_path, store):
    shutil.copy(HERE / "format-2.db", store)
    before = snapshot(tmp_path)
    assert counts(store) == [(1, 2, 0), (2, 2, 1), (0, 2, 1)]
    assert snapshot(tmp_path) == before
    run("report", store, "--html", tmp_path / "r.html", "--csv", tmp_path / "r.csv")
    assert len(re.findall("backprompt|once", (tmp_path / "r.csv").read_text("utf-8"))) == 8


def test_format_2_resumes_with_no_call_or_answer_repeated(tmp_path, store):
    """Its graded problems are named by fingerprints that igraph made."""
    shutil.copy(HERE / "format-2.db", store)
    fill(tmp_path / "old", store, model := Counted(learner))
    fill(tmp_path / "new", tmp_path / "new.db", whole := Counted(learner))
    assert model.calls == whole.calls[9:] != []
    assert counts(store) == counts(tmp_path / "new.db")
    assert sql(store, "PRAGMA user_version") == [(FORMAT,)]
