"""`evaluate` takes what `solve` takes, and has the defaults of `eval`."""

import pytest

from soundplan import InputError, evaluate
from soundplan.domains import load_suite
from soundplan.modulo import Baseline
from soundplan.modulo.critics import max_cost, max_length
from tests.evaluation.lamps import Counted, reciter, run


@pytest.mark.parametrize("kind", ["plan", "verify"])
def test_python_and_the_command_run_the_same_trials_by_default(suite, store, kind):
    (cell,) = evaluate(suite, Baseline("optimal"), question=kind, store=store).cells
    assert cell.solved == cell.total > 0
    command = run(
        "eval", suite, "--model", "baseline:optimal", "--question", kind, "--store", store
    )
    assert f"{cell.total} already in the store" in command.stderr


def test_critics_judge_each_problem_and_are_part_of_a_trials_identity(suite, store):
    model, first = Counted(reciter), load_suite(suite).task("p1")
    for critics in [], [max_length(1)], [max_cost(first, 2)], [max_length(1)]:
        report = evaluate(suite, model, strategies="once", critics=critics, store=store)
    assert sorted(cell.solved for cell in report.cells) == [1, 2, 3]
    assert len(model.calls) == 9
    assert "- It may have no more than 1 step." in model.calls[3][0]["content"]
    assert "no more than 1 step" in str(report)


def test_a_critic_needs_a_name_and_a_question_that_asks_for_a_plan(suite, store):
    with pytest.raises(InputError, match="critic has no name"):
        evaluate(suite, reciter, critics=[lambda plan: None], store=store)
    with pytest.raises(InputError, match="critics judge plans"):
        evaluate(suite, reciter, question="verify", critics=[max_length(1)], store=store)
    assert not store.exists()


def test_a_critic_that_raises_leaves_the_trial_unjudged_and_loses_no_reply(suite, store):
    model, options = Counted(reciter), {"strategies": "once", "store": store}
    (cell,) = evaluate(suite, model, critics={"mine": lambda plan: 1 / 0}, **options).cells
    assert (cell.total, cell.errors) == (0, 3)
    (cell,) = evaluate(suite, model, critics={"mine": lambda plan: None}, **options).cells
    assert (cell.solved, cell.errors, len(model.calls)) == (3, 0, 3)
