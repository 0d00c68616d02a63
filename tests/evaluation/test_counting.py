"""Which trials count, and what is stored of them: alike for `eval`, `grade` and batches."""

import json
import shutil

import pytest

from soundplan import evaluate
from soundplan.modulo import Endpoint
from tests.evaluation import lamps
from tests.evaluation.lamps import Counted, cells, counts, run, start, wait_until
from tests.evaluation.store.test_store import sql
from tests.evaluation.test_answers_from_elsewhere import answered, questions, save
from tests.models.test_responses import LIMIT
from tests.server import Response, completion

RIGHT, WRONG, CLAIM = "(light l1)", "(light dud)", "No plan exists."
GROQ = {"message": "Failed to call a function.", "code": "tool_use_failed"}
FILTERED = Response({"error": {"code": "content_filter", "message": "Filtered."}}, 400)


def line(question, response, **more):
    response = {"status_code": response.status, "body": response.body}
    return {"custom_id": question["id"], "response": response, **more}


def by(model, text):
    return Response(completion(text).body | {"model": model})


@pytest.mark.parametrize(
    ("response", "expected"),
    [
        (Response({"error": GROQ | {"failed_generation": RIGHT}}, 400), {"unreadable": 1}),
        (Response({"error": {"message": LIMIT}}, 400), {"truncated": 1}),
        (completion(None, "stop"), {"no-plan": 1}),
        (completion(RIGHT, "error"), None),
        (completion(WRONG, usage=(32, 5)), None),  # the server cut the prompt
    ],
)
def test_a_reply_counts_alike_from_an_endpoint_a_batch_and_a_record(
    tmp_path, store, chat_server, response, expected
):
    suite = lamps.write_suite(tmp_path / "lamps", 1)
    chat_server.script = [response]
    for _ in "12":
        evaluate(suite, Endpoint("m", chat_server.url, retries=0), store=store, strategies="once")
    assert len(chat_server.requests) == (1 if expected else 2)
    (asked,) = questions(suite)
    options = {"code": 0 if expected else 3}
    batch = "--responses", save(tmp_path / "out.jsonl", [line(asked, response)])
    run("grade", save(tmp_path / "q.jsonl", [asked]), *batch, "--store", store, **options)
    if response.status == 200:
        (choice,) = response.body["choices"]
        said = {"response": choice["message"]["content"], "finish_reason": choice["finish_reason"]}
        said["input_tokens"] = response.body["usage"]["prompt_tokens"]
        run("grade", save(tmp_path / "a.jsonl", [asked | said]), "--store", store, **options)
    found = [(cell["failures"], cell["errors"]) for cell in cells(store)]
    assert found == [(expected, 0) if expected else ({}, 1)] * (2 + (response.status == 200))


def test_a_null_response_is_unjudged_in_the_summary_as_in_the_store(tmp_path, suite, store):
    first, *others = answered(questions(suite))
    answers = save(tmp_path / "a.jsonl", [first | {"response": None}, *others])
    printed = run("grade", answers, "--store", store).stdout
    assert "2 of 2 valid (100.0%)\n1 more unjudged, so the rate is 66.7% to 100.0%" in printed
    assert counts(store) == [(2, 2, 1)]


@pytest.fixture
def bare(tmp_path):
    """No manifest says that p1 has a plan and that stuck has none."""
    folder = lamps.write_suite(tmp_path / "bare", 1, unsolvable=True)
    (folder / "manifest.json").unlink()
    return folder


def claimer(messages):
    return CLAIM


def grade_claims(suite, store, **options):
    answers = save(suite.parent / "a.jsonl", [q | {"response": CLAIM} for q in questions(suite)])
    return run("grade", answers, "--store", store, **options).stdout


def test_the_control_scores_in_full_where_no_manifest_knows_of_no_plan(bare, store):
    run("eval", bare, "--model", "baseline:optimal", "--naming", "random", "--store", store)
    assert counts(store) == [(2, 2, 0)]


def test_the_planner_tells_a_right_claim_from_a_wrong_one(bare, store):
    evaluate(bare, claimer, store=store)
    assert "1 of 2 valid" in grade_claims(bare, store)
    assert [(c["solved"], c["failures"]) for c in cells(store)] == [
        (1, {"claimed-unsolvable": 1})
    ] * 2


def test_a_claim_that_the_planner_cannot_decide_is_unjudged_until_a_manifest_does(bare, store):
    timed = lamps.DOMAIN.replace(":strips", ":durative-actions").partition("(:action")[0]
    (bare / "domain.pddl").write_text(
        f"""{timed} (:durative-action light :parameters (?x) :duration (= ?duration 1)
        :condition (at start (wired ?x)) :effect (at end (lit ?x))))"""
    )
    evaluate(bare, model := Counted(claimer), store=store)
    assert "2 more unjudged" in grade_claims(bare, store, code=3)
    assert counts(store) == [(0, 0, 2)] * 2
    known = {"format": 1, "optimal": {"p1": 1}, "unsolvable": ["stuck"]}
    (bare / "manifest.json").write_text(json.dumps(known))
    evaluate(bare, model, store=store)
    assert "1 of 2 valid" in grade_claims(bare, store)
    assert (counts(store), len(model.calls)) == ([(1, 2, 0)] * 2, 2)


def test_claims_that_a_release_failed_unchecked_are_mended_without_a_call(bare, store):
    evaluate(bare, model := Counted(claimer), store=store)
    grade_claims(bare, store)
    sql(store, "UPDATE trials SET outcome = 'claimed-unsolvable'")
    assert counts(store) == [(0, 2, 0)] * 2
    evaluate(bare, model, store=store)
    grade_claims(bare, store)
    assert (counts(store), len(model.calls)) == ([(1, 2, 0)] * 2, 2)


def test_a_limit_that_a_release_stored_as_a_failure_is_unjudged(suite, store):
    evaluate(suite, claimer, store=store)
    sql(store, "UPDATE trials SET outcome = 'budget', failure = 'limit' WHERE id = 1")
    assert counts(store) == [(0, 2, 1)]


def samples(path, suite, *responses):
    return save(path, [questions(suite)[0] | {"response": text} for text in responses])


def test_samples_under_one_id_are_each_stored_and_only_once(tmp_path, suite, store):
    texts = [None, *[RIGHT] * 8, WRONG, None, "Pass."]
    answers, options = samples(tmp_path / "a.jsonl", suite, *texts), ["--store", store, "--model=m"]
    for file in (answers, answers, shutil.copy(answers, tmp_path / "copy.jsonl")):
        assert "8 of 10 valid" in run("grade", file, *options).stdout
        assert counts(store) == [(8, 10, 2)]
    run("grade", samples(answers, suite, *texts, RIGHT), *options)
    assert counts(store) == [(9, 11, 2)]
    run("grade", samples(answers, suite, RIGHT, *texts[1:], RIGHT), *options)
    assert counts(store) == [(10, 12, 1)]


def test_runs_in_several_files_are_each_stored(tmp_path, suite, store):
    files = [
        samples(tmp_path / f"{n}.jsonl", suite, t) for n, t in enumerate([RIGHT, RIGHT, WRONG])
    ]
    for some in (files, files[1:]):
        run("grade", *some, "--store", store, "--model", "m")
        assert counts(store) == [(2, 3, 0)]


def grade_runs(tmp_path, suite, store, *runs):
    """Each by a command of its own, from one path. A run has an answer for each id, or several."""
    asked = questions(suite)[0]
    for answers in runs:
        rows = [asked | {"id": id_, "response": text} for id_, text in answers]
        run("grade", save(tmp_path / "a.jsonl", rows), "--store", store, "--model", "m")
    return counts(store)


def test_runs_that_agree_in_part_are_each_stored_whole_and_once(tmp_path, suite, store):
    texts = [RIGHT, RIGHT, WRONG], [RIGHT, WRONG, None], [RIGHT, RIGHT, RIGHT], [None, "", WRONG]
    runs = [[*enumerate(some)] for some in texts]
    joined = [answer for some in runs for answer in some]
    for files in (runs, runs[::-1], [joined], [runs[1][:2]]):
        assert grade_runs(tmp_path, suite, store, *files) == [(6, 10, 2)]


def test_a_part_of_a_joined_file_adds_nothing(tmp_path, suite, store):
    first, second = [*enumerate([WRONG, RIGHT, RIGHT])], [*enumerate([RIGHT, WRONG, RIGHT])]
    files = first, second[:1], first + second, second, first
    assert grade_runs(tmp_path, suite, store, *files) == [(4, 6, 0)]


def test_a_second_run_can_grow_and_be_retried(tmp_path, suite, store):
    first, second = [*enumerate([RIGHT] * 4)], [*enumerate([RIGHT, WRONG, None, RIGHT])]
    files = first, second[:1], second[:3], second
    assert grade_runs(tmp_path, suite, store, *files) == [(6, 7, 1)]
    retry = [(0, None), (1, None), (2, "Pass."), (3, None)]
    assert grade_runs(tmp_path, suite, store, retry, second, first, retry) == [(6, 8, 0)]


def test_grading_again_restores_what_a_store_with_no_sources_dropped(tmp_path, suite, store):
    first, second = [(0, RIGHT), (1, WRONG)], [(0, RIGHT), (1, "Pass.")]
    grade_runs(tmp_path, suite, store, first + second[1:])
    sql(store, "DROP TABLE answers")
    sql(store, "PRAGMA user_version = 4")
    assert grade_runs(tmp_path, suite, store, [(0, None), (1, None)], first) == [(1, 3, 0)]
    assert grade_runs(tmp_path, suite, store, second, first, second) == [(2, 4, 0)]


def test_a_finish_reason_that_is_added_later_reaches_the_store(tmp_path, suite, store):
    answer = questions(suite)[0] | {"response": RIGHT}
    for more, solved in ({}, 1), ({"finish_reason": "length"}, 0), ({}, 0):
        run("grade", save(tmp_path / "a.jsonl", [answer | more]), "--store", store)
        assert counts(store) == [(solved, 1, 0)]


def test_a_record_of_a_failed_request_is_unjudged(tmp_path, suite, store):
    answer = questions(suite)[0] | {"response": None, "finish_reason": "failed"}
    run("grade", save(tmp_path / "a.jsonl", [answer]), "--store", store, code=3)
    assert counts(store) == [(0, 0, 1)]


def test_a_record_that_counts_no_prompt_has_no_known_cost(tmp_path, suite, store):
    answer = questions(suite)[0] | {"response": RIGHT, "input_tokens": 0, "output_tokens": 0}
    run("grade", save(tmp_path / "a.jsonl", [answer]), "--store", store, "--price", "1,2")
    assert cells(store)[0]["used"]["dollars"] is None


def grade_batch(tmp_path, store, asked, *outputs, code=0):
    files = [f"--responses={save(tmp_path / f'{n}.jsonl', some)}" for n, some in enumerate(outputs)]
    run("grade", save(tmp_path / "q.jsonl", asked), *files, "--store", store, code=code)
    return [(c["model"], c["solved"], c["total"], c["errors"]) for c in cells(store)]


def test_a_filtered_line_belongs_to_the_model_of_its_batch(tmp_path, suite, store):
    asked = questions(suite)
    output = [line(question, by("m", RIGHT)) for question in asked[:2]]
    found = grade_batch(tmp_path, store, asked, [line(asked[2], FILTERED)], output)
    assert found == [("m", 1, 3, 0)]


def test_a_version_that_served_one_line_lacks_no_others(tmp_path, suite, store):
    asked = questions(suite)
    output = [line(q, by(m, RIGHT)) for q, m in zip(asked, ["m1", "m1", "m2"], strict=True)]
    assert grade_batch(tmp_path, store, asked, output) == [("m1", 1, 2, 0), ("m2", 0, 1, 0)]


def test_of_two_models_the_one_without_a_reply_was_filtered(tmp_path, suite, store):
    asked = questions(suite)
    one = [line(question, by("a", RIGHT)) for question in asked]
    other = [line(asked[0], by("b", RIGHT)), line(asked[1], FILTERED)]
    found = grade_batch(tmp_path, store, asked, one, other, code=3)
    assert found == [("a", 1, 3, 0), ("b", 1, 2, 1)]


def test_like_replies_in_a_batch_are_samples_unless_they_are_one_line(tmp_path, suite, store):
    asked = questions(suite)[:1]
    output = [line(asked[0], by("m", RIGHT), id=f"batch_req_{n}") for n in (1, 2)]
    assert grade_batch(tmp_path, store, asked, output, output[:1]) == [("m", 2, 2, 0)]


def test_a_killed_import_has_a_report_and_can_be_finished(tmp_path, bare, store):
    answers = [q | {"response": CLAIM} for q in questions(bare)] * 250
    text = save(tmp_path / "a.jsonl", answers).read_text()
    with start("grade", "-", "--store", store, "--model", "m", stdin=-1) as child:
        child.stdin.write(text)
        child.stdin.flush()
        wait_until(
            lambda: store.exists() and store.stat().st_size and counts(store) == [(200, 400, 0)]
        )
        child.kill()
    assert counts(store) == [(200, 400, 0)]
    run("grade", tmp_path / "a.jsonl", "--store", store, "--model", "m")
    assert counts(store) == [(250, 500, 0)]


def test_a_problem_that_changed_late_in_a_long_file_still_gets_its_own_cell(tmp_path, suite, store):
    options = ["--store", store, "--model", "m"]
    run("grade", save(tmp_path / "a.jsonl", answered(questions(suite)[2:])), *options)
    (suite / "p3.pddl").write_text(lamps.problem(3, "(lit l2)"))
    first, *others = answered(questions(suite))
    run("grade", save(tmp_path / "a.jsonl", [first] * 200 + others), *options)
    assert counts(store) == [(1, 1, 0), (202, 202, 0)]
