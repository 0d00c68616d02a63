"""The rows of `prompts --dataset`, as trainers load them."""

import io
import json

import pyarrow.json

from soundplan.integrations.verl import compute_score
from tests.evaluation.lamps import run, write_suite


def test_rows_that_begin_with_no_known_optimum_fix_every_columns_type(tmp_path):
    """`datasets` takes the types from the first block of a file, which Arrow reads for it."""
    (write_suite(tmp_path / "plain") / "manifest.json").unlink()
    rows = run("prompts", tmp_path / "plain", "blocksworld", "--dataset", "--gold").stdout.encode()
    first = pyarrow.json.read_json(io.BytesIO(rows.splitlines()[0]))
    whole = pyarrow.json.read_json(io.BytesIO(rows))
    assert first.schema == whole.schema
    assert whole["optimal"].to_pylist()[:3] == [-1] * 3


def test_a_row_has_what_verl_gives_its_reward_function(tmp_path):
    suite = write_suite(tmp_path / "lamps", unsolvable=True)
    asked = ["--question=plan", "--question=applicable", "--naming=random", "--form=english"]
    lines = run("prompts", suite, *asked, "--dataset", "--gold").stdout.splitlines()
    assert len(lines) == 8
    for row in map(json.loads, lines):
        source, truth = row["data_source"], row["reward_model"]["ground_truth"]
        replies = row["completion"][0]["content"], "I do not know."
        assert [compute_score(source, reply, truth) for reply in replies] == [1, 0]
