import io
import json
import pickle

import pytest

from soundplan.evaluation.grading.judging import Grader
from soundplan.evaluation.grading.records import AnswerRecord, read_records
from tests.tasks import SUSSMAN_PLAN

ROWS = [{"id": "é"}, {"id": 2, "more": [1.5, {"x": None}]}]


def read(data):
    return list(read_records(io.BytesIO(data.encode() if isinstance(data, str) else data)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS), [1, 3]),
        (json.dumps(ROWS), [1, 1]),
        (json.dumps(ROWS, indent=1), [2, 5]),
        ("\n".join(json.dumps(row, indent=1) for row in ROWS), [1, 4]),
    ],
)
def test_each_form_gives_the_records_and_their_lines(text, lines, encoding):
    records = read(text.encode(encoding))
    assert [record.fields for record in records] == ROWS
    assert [record.line for record in records] == lines


def test_a_broken_line_leaves_the_others():
    found = read('{"id": \n[1]\n' + "[" * 100_000 + '\n{"id": "' + "x" * 100_000 + '"}')
    assert [fault.line for fault in found[:3]] == [1, 2, 3]
    assert found[3].id == "x" * 100_000


def test_a_cut_array_gives_what_came_before():
    record, fault = read('[\n{"id": 1},\n{"id": ')
    assert (record.id, fault.line) == (1, 3)


def test_a_file_is_read_only_as_far_as_needed():
    stream = io.BytesIO(b'{"id": 1}\n' * 1_000_000)
    records = read_records(stream)
    next(records)
    assert stream.tell() < 1_000_000  # a tenth of it, whatever the size of Python's buffers


def test_a_record_and_its_grade_can_cross_processes():
    record = AnswerRecord({"domain": "blocksworld", "problem": "sussman", "response": SUSSMAN_PLAN})
    judge, copy = pickle.loads(pickle.dumps((Grader().judge, record)))
    assert pickle.loads(pickle.dumps(judge(copy))).verdict.valid
