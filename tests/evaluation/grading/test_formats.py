"""Records as people keep them."""

import csv
import gzip
import io
import json

import pyarrow.parquet
import pytest

from tests.evaluation.grading.test_records import read
from tests.evaluation.lamps import PHRASING, cells, counts, run
from tests.evaluation.test_answers_from_elsewhere import answered, questions, save


def as_csv(rows, write=json.dumps, **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, [*rows[0]], **dialect)
    writer.writeheader()
    for row in rows:
        writer.writerow({k: write(v) if isinstance(v, list | dict) else v for k, v in row.items()})
    return text.getvalue()


def as_parquet(rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


FORMS = {
    "a.csv": lambda rows: as_csv(rows).encode("utf-8-sig"),
    "frame.csv": lambda rows: as_csv([{"": 0} | row for row in rows], repr).encode(),
    "excel.csv": lambda rows: ("sep=;\r\n" + as_csv(rows, delimiter=";") + ";;\r\n").encode(),
    "a.txt": lambda rows: as_csv(rows, delimiter="\t").encode("utf-16"),
    "a.csv.gz": lambda rows: gzip.compress(as_csv(rows).encode()),
    "a.json.gz": lambda rows: gzip.compress(json.dumps(rows).encode()),
    "a.jsonl.gz": lambda rows: b"".join(gzip.compress(f"{json.dumps(r)}\n".encode()) for r in rows),
    "a.parquet": lambda rows: as_parquet(
        [row | {name: json.dumps(row[name]) for name in ("trial", "phrasing")} for row in rows]
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_is_graded_and_stored_as_json_lines_are(tmp_path, suite, store, name):
    rows = answered(questions(suite, "--naming=random") + questions(suite, "--temperature=1"))
    rows = [row | {"input_tokens": 700} for row in rows]
    rows[3]["response"], rows[4]["response"] = None, [{"role": "assistant", "content": 'é, "é"'}]
    if name == "a.parquet":  # a column has one type
        rows[4]["response"] = 'é, "é"'
    options = ["--json", "--store", store, "--model", "m"]
    expected = run("grade", save(tmp_path / "plain.jsonl", rows), *options).stdout, cells(store)
    (tmp_path / name).write_bytes(data := FORMS[name](rows))
    assert run("grade", "-", "--json", input=data).stdout == expected[0]
    assert (run("grade", tmp_path / name, *options).stdout, cells(store)) == expected
    assert counts(store) == [(0, 3, 0), (1, 2, 1)]


def test_the_nulls_that_parquet_pads_settings_with_make_no_other_cell(tmp_path, suite, store):
    rows = answered(questions(suite) + questions(suite, "--temperature=1"))
    (tmp_path / "a.parquet").write_bytes(as_parquet([row | {"phrasing": PHRASING} for row in rows]))
    for file in (save(tmp_path / "a.jsonl", rows), tmp_path / "a.parquet"):
        run("grade", file, "--store", store, "--model", "m")
    assert counts(store) == [(3, 3, 0)] * 2


def test_cells_get_the_types_of_their_fields():
    text = 'ID,response,Unsolvable,Input Tokens,plan\n007,"[""a""]",TRUE,3.0,"[""(a)""]"\n7,,0,,(a)'
    assert [[*record.fields.values()] for record in read(text)] == [
        ["007", '["a"]', True, 3, ["(a)"]],
        [7, None, False, None, "(a)"],
    ]


def test_a_long_cell_is_read_and_a_row_that_does_not_fit_is_named():
    long, fault, last = read(f'id,response\n1,"a\n{"x" * 200_000}"\n2,a,b\n3,c\n')
    assert (len(long.fields["response"]), long.line, fault.line, last.line) == (200_002, 2, 4, 5)
    assert csv.field_size_limit() == 131_072


@pytest.mark.parametrize("indent", [None, 1])
def test_an_array_is_read_whatever_numbers_python_wrote(indent):
    rows = [{"id": 10**30 + n, "loss": float("-inf"), "text": "é" * n * 99} for n in range(99)]
    found = read(json.dumps([{"response": float("nan")}, *rows], indent=indent))
    assert [record.fields for record in found] == [{"response": None}, *rows]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"id,domain,problem,answer\n" + b"1,blocksworld,sussman,x\n" * 200, "has no 'response'"),
        (b"id,domain,problem,response\n" + b"1,d.pddl,p.pddl,x\n" * 200, "on lines 3-201"),
        (b"Some notes.\n1 and more\n" * 100, "not JSON"),
        (b"id,response,response\n" + b"1,a,b\n" * 200, "two columns are named 'response'"),
        (b'id,response\n1,"a\n' + b"2,b\n" * 200, ":2:1: not CSV"),
        (b"PK\3\4\x14\0\0\0" + bytes(range(256)) * 50, "this is not text"),
        (gzip.compress(b"\n" * 200)[:-9], "gzip file is damaged"),
        (as_parquet([{"id": 1}])[:-9], "cannot read it as Parquet"),
    ],
    ids=range(8),
)
def test_one_cause_gets_one_message(tmp_path, data, message):
    (tmp_path / "a").write_bytes(data)
    errors = run("grade", tmp_path / "a", code=2).stderr
    assert errors.count(message) == 1
    assert len(errors.splitlines()) <= 2


def test_a_wrong_root_is_one_cause(tmp_path, suite):
    files = {"domain": f"{suite}/domain.pddl", "response": ""}
    answers = save(tmp_path / "a.jsonl", [files | {"problem": f"p{n}.pddl"} for n in range(50)])
    first, rest = run("grade", answers, code=2).stderr.splitlines()
    assert ("p0.pddl" in first, "49 more records, on lines 2-50" in rest) == (True, True)
