"""Planners' logs and decoded replies, after public reports."""

from soundplan import parse, read_answer, validate
from soundplan.prose import judge_answer
from tests.corpus import corpus, records


def cases():
    for case in records(corpus("reported.jsonl")):
        yield case, (case["domain_text"], case["problem_text"]), case["expect"] == "valid"


def test_every_reply_is_right_and_no_wrong_one_passes_strict_reading():
    replies = [(case, parse(*texts), valid) for case, texts, valid in cases() if "response" in case]
    assert len(replies) > 20
    for case, task, valid in replies:
        default, strict = (read_answer(task, case["response"], strict=s) for s in (False, True))
        assert judge_answer(task, default).valid == valid, case["id"]
        assert valid or not judge_answer(task, strict).valid, case["id"]


def test_every_planners_output_is_right():
    logs = [found for found in cases() if found[0]["kind"] == "planner-output"]
    assert logs
    for case, texts, valid in logs:
        assert validate(parse(*texts), case["plan"]).valid == valid, case["id"]
