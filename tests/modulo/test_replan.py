"""Under `replan`, the task that is judged is not the one that is stated."""

import asyncio

import pytest

from soundplan import Budget, InputError, aio, solve
from soundplan.modulo import Baseline
from soundplan.modulo.critics import max_cost, max_length
from soundplan.modulo.solving import solve_question
from soundplan.prose import phrasing_of
from soundplan.questions import Given
from soundplan.questions.options import Options
from soundplan.questions.posing import question_of
from tests.modulo.cast import BEST, SUSSMAN, Scripted, answer, prompts

# C is put on the table, and is then found on B.
KNOCKED = {"given": BEST[:2], "change": ["(on c b)", "(not (ontable c))", "(not (clear b))"]}
REST = answer(["(unstack c b)", *BEST[1:]])


def replan(model, critics=(), **options):
    asked = Options(question="replan", **options), None, Given.from_json(KNOCKED)
    question = question_of("replan", SUSSMAN, phrasing_of(SUSSMAN), *asked)
    return solve_question(question, model, Budget(calls=2), "backprompt", critics)


def test_the_state_in_feedback_is_reached_from_the_changed_world():
    result = replan(Scripted(answer(["(pick-up a)", "(pick-up b)"]), REST), feedback="state")
    assert "when it failed:\n(clear c) (holding a) (on c b) (ontable b)\n" in prompts(result)[1]


@pytest.mark.parametrize(("cost", "solved"), [(5, False), (6, True)])
def test_the_further_steps_are_priced_from_the_changed_world(cost, solved):
    assert replan(Scripted(REST), [max_cost(SUSSMAN, cost)]).solved == solved


@pytest.mark.parametrize("solve", [solve, lambda *a, **k: asyncio.run(aio.solve(*a, **k))])
@pytest.mark.parametrize(("cost", "solved"), [(0, False), (99, True)])
def test_a_cost_limit_holds_for_a_drawn_question(solve, cost, solved):
    critics = [max_cost(SUSSMAN, cost)]
    assert solve(SUSSMAN, Baseline("optimal"), question="replan", critics=critics).solved == solved


def test_a_cost_limit_that_cannot_price_a_plan_does_not_approve_it():
    limit = max_cost(SUSSMAN, 99)
    result = replan(Scripted(REST), [lambda plan: limit(plan)])
    assert "cannot be told" in result.rounds[0].flaws[0].message


@pytest.mark.parametrize("kind", ["verify", "next", "landmark"])
def test_critics_are_refused_where_the_answer_is_no_plan(kind):
    with pytest.raises(InputError, match="critics judge plans"):
        solve(SUSSMAN, pytest.fail, question=kind, critics=[max_length(0)])
