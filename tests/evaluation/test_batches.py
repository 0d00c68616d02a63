import json

import pytest

from tests.evaluation.lamps import cells, counts, reciter, run
from tests.evaluation.test_answers_from_elsewhere import questions, save


def reply(request, model="gpt-4o-2024-08-06", **choice):
    message = {"role": "assistant", "content": reciter(request["body"]["messages"])}
    body = {
        "model": model,
        "choices": [{"message": message, "finish_reason": "stop"} | choice],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 100},
    }
    return {"custom_id": request["custom_id"], "response": {"status_code": 200, "body": body}}


def expired(request):
    error = {"code": "batch_expired", "message": "The request expired."}
    return {"custom_id": request["custom_id"], "response": None, "error": error}


def rejected(request):
    response = {"status_code": 400, "body": {"error": {"message": "Unknown parameter."}}}
    return {"custom_id": request["custom_id"], "response": response, "error": None}


@pytest.fixture
def batch(tmp_path, suite):
    requests = questions(suite, "--batch", "gpt-4o")
    asked = save(tmp_path / "q.jsonl", questions(suite))

    def grade(lines, *options, code=0):
        output = save(tmp_path / "out.jsonl", lines)
        return run("grade", asked, "--responses", output, *options, code=code)

    return requests, grade


def test_a_batch_has_the_ids_and_messages_of_the_records(suite):
    options = ["--temperature", "0", "--max-tokens", "9", "--naming", "random"]
    for request, record in zip(
        questions(suite, *options, "--batch", "m"), questions(suite, *options), strict=True
    ):
        body = {"model": "m", "messages": record["messages"], "temperature": 0}
        assert request == {
            "custom_id": record["id"],
            "method": "POST",
            "url": "/v1/chat/completions",
            "body": body | {"max_tokens": 9},
        }


def test_ids_are_unique_over_all_settings(suite):
    grids = [
        ["--form", "pddl", "--form", "english", "--seed", "0", "--seed", "1", "--samples", "2"],
        ["--temperature", "1"],
        ["--shots", "1"],
        ["--system", "Be brief"],
    ]
    ids = [record["id"] for options in grids for record in questions(suite, *options)]
    assert (len(ids), len(set(ids)), ids[0]) == (33, 33, "lamps/p1/original/1")


def test_replies_are_matched_by_id_and_priced(batch, store):
    requests, grade = batch
    lines = [reply(requests[2], finish_reason="length"), *map(reply, requests[:2])]
    assert "2 of 3 valid" in grade(lines, "--store", store, "--price", "1,10").stdout
    (cell,) = cells(store)
    assert (cell["model"], cell["failures"]) == ("gpt-4o-2024-08-06", {"truncated": 1})
    assert cell["used"]["dollars"] == pytest.approx(3 * (1000 + 100 * 10) / 1e6)


@pytest.mark.parametrize("failure", [expired, rejected])
def test_failed_and_missing_lines_are_unjudged_until_a_retry_answers(batch, store, failure):
    requests, grade = batch
    first = grade([reply(requests[0]), failure(requests[1])], "--store", store, code=3)
    assert "1 of 1 valid" in first.stdout
    assert "2 more unjudged, so the rate is 33.3% to 100.0%" in first.stdout
    assert counts(store) == [(1, 1, 2)]
    grade(map(reply, requests[1:]), "--store", store, code=3)
    assert counts(store) == [(3, 3, 0)]


def test_a_reply_stands_over_a_failure(batch):
    requests, grade = batch
    printed = grade([*map(reply, requests[:2]), *map(expired, requests)], "--json", code=3).stdout
    assert [json.loads(line)["valid"] for line in printed.splitlines()] == [True, True, None]


def test_a_reply_to_no_question_is_named(batch):
    requests, grade = batch
    lines = [*map(reply, requests), reply(requests[0]) | {"custom_id": "other"}]
    assert "out.jsonl:4:1: no question has the id 'other'" in grade(lines, code=2).stderr


def test_the_input_of_a_batch_is_not_taken_for_its_questions(tmp_path, batch):
    sent = save(tmp_path / "in.jsonl", batch[0])
    output = save(tmp_path / "out.jsonl", map(reply, batch[0]))
    assert "without --batch" in run("grade", sent, "--responses", output, code=2).stderr
