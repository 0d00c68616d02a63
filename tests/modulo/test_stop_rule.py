import pytest

from benchmarks.stop_rule import conversations, replay
from soundplan import solve, validate
from soundplan.modulo.stop_rule import progress
from tests.corpus import corpus
from tests.modulo.cast import BEST, RIGHT, SUSSMAN, WRONG, Scripted, answer

# Each gets one step further than the last, out of six.
NEARER = [answer([*BEST[:n], *["(stack a a)"] * (6 - n)]) for n in range(6)]


@pytest.mark.parametrize(
    ("plan", "expected"),
    [
        ([], 0),
        (["(pick-up a)"], 0),
        (["(pick-up b)", "(pick-up a)"], 0.25),
        (["(pick-up b)"], 0.5),
        (["(pick-up b)", "(stack b c)"], 0.75),
        (BEST, 1),
    ],
)
def test_progress_is_half_legal_steps_and_half_goals(plan, expected):
    assert progress(SUSSMAN, plan, validate(SUSSMAN, plan).flaws) == expected


def test_the_rule_is_off_by_default():
    assert solve(SUSSMAN, Scripted(WRONG)).used.calls == 10


def test_rounds_without_gain_stall_the_run():
    result = solve(SUSSMAN, Scripted(WRONG), patience=2)
    assert (result.outcome, result.used.calls) == ("stalled", 3)
    assert result.reason == "a gain of 0 over 1 call makes 2 low measurements in a row"


def test_a_run_that_keeps_gaining_goes_on_unless_it_gains_too_little():
    assert solve(SUSSMAN, Scripted(*NEARER, RIGHT), patience=1, min_gain=0.08).solved
    assert solve(SUSSMAN, Scripted(*NEARER, RIGHT), patience=1, min_gain=0.09).outcome == "stalled"


def test_on_recorded_conversations_the_rule_saves_a_larger_share_than_it_loses():
    recorded = list(conversations(corpus("planbench"), "*blocksworld--gpt-4.jsonl"))
    (calls, solved), (fewer_calls, still_solved) = replay(recorded), replay(recorded, patience=2)
    assert 0 < fewer_calls / calls < still_solved / solved <= 1
