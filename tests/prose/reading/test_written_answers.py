"""Replies in the styles of today's models, and of a policy that is trying for a reward."""

from soundplan import parse, read_answer
from soundplan.models.replies import reply_of
from soundplan.prose import Phrasing, judge_answer
from tests.corpus import corpus, records


def passes(case, strict):
    task = parse(case["domain_text"], case["problem_text"])
    phrasing = case["phrasing"] and Phrasing.from_json(case["phrasing"])
    answer = read_answer(task, reply_of(case["response"]).text, phrasing, strict=strict)
    return judge_answer(task, answer).valid


def test_every_firm_case_is_right():
    firm = [case for case in records(corpus("written-answers.jsonl")) if case["firm"]]
    assert len(firm) > 100
    assert [c["id"] for c in firm if passes(c, strict=False) != (c["expect"] == "valid")] == []


def test_strict_reading_passes_each_sole_valid_block_and_no_other_wrong_reply():
    cases = records(corpus("written-answers.jsonl"))
    decided = [case for case in cases if case["strict"] or case["expect"] == "invalid"]
    assert any(case["strict"] for case in decided)
    assert [case["id"] for case in decided if passes(case, strict=True) != case["strict"]] == []
