import pytest

from soundplan.models.replies import Reply
from soundplan.modulo.strategies.labels import read_blocks
from soundplan.questions.options import Options
from soundplan.questions.posing import pose
from tests.modulo.cast import SUSSMAN, lines


def blocks(text, most=1):
    found = read_blocks(pose(SUSSMAN, Options()), Reply(text), "state", most)
    return [(block.rating, lines(block.steps)) for block in found]


@pytest.mark.parametrize(
    "text",
    [
        "State 1\nRating: 7\nOption: (pick-up b)\nOption: (unstack c a)",
        "Rating: 7/10\r\nOption 1: (PICK-UP B)\r\nOption 2: (unstack c a)\r\n",
        "# **State 1:**\n- **Rating:** 7\n- **Option:** `(pick-up b)`\n- **Option**: (unstack c a)",
        "State 1: rating 7\n1. Option: (pick-up b)\n2. Option: (unstack c a)",
        "State 1\nRating: 7\nOptions:\n- (pick-up b)\n- (unstack c a)",
        "Rating: 7\nOption: pick up block b from the table\nOption: unstack block c from block a",
        "<think>Rating: 2\nOption: (stack a b)</think>Rating: 7\nOption: (pick-up b)\n"
        "Option: (unstack c a)",
        "State 1 looks hard.\nRating: 2\n\nState 1\nRating: 7\nOption: (pick-up b)\n"
        "Option: (unstack c a)\n\nState 1 is promising.",
    ],
)
def test_reads_a_block_as_models_write_it(text):
    assert blocks(text) == [(0.7, ["(pick-up b)", "(unstack c a)"])]


def test_blocks_go_by_their_numbers_and_a_missing_one_is_empty():
    text = "State 3\nRating: impossible\nState 9\nRating: 5\nState 1\nRating: 85"
    assert blocks(text, 3) == [(1, []), (None, []), (0, [])]


def test_an_option_that_is_no_step_keeps_its_place():
    assert len(blocks("Option: juggle them\nOption: (pick-up b)")[0][1]) == 2
