import pytest

from soundplan import Budget, InputError, Reply
from soundplan.models.protocol import ContextFull
from soundplan.models.replies import user
from soundplan.modulo import Meter
from soundplan.modulo.meter import BudgetSpent
from tests.modulo.cast import Scripted


def calls_allowed(budget, *replies):
    model = Scripted(*replies)
    meter = Meter(model, budget)
    with pytest.raises(BudgetSpent):  # noqa: PT012
        for _ in range(100):
            meter.ask([user("four")])
    return model.calls


@pytest.mark.parametrize(
    ("budget", "reply", "calls"),
    [
        (Budget(calls=3), "", 3),
        (Budget(calls=0), "", 0),
        (Budget(seconds=0), "", 0),
        (Budget(tokens=100), Reply("", 30, 10), 3),
        (Budget(tokens=20), "x" * 36, 2),  # unreported, so four characters stand for a token
    ],
)
def test_no_call_is_made_once_the_budget_is_spent(budget, reply, calls):
    assert calls_allowed(budget, reply) == calls


def test_steps_are_refused_before_they_pass_the_ceiling():
    meter = Meter(None, Budget(steps=5))
    meter.simulate(4)
    with pytest.raises(BudgetSpent, match="5 simulated steps"):
        meter.simulate(2)
    assert (meter.used.steps, meter.steps_left) == (4, 1)


def test_a_token_count_is_unknown_if_any_reply_left_it_out():
    meter = Meter(Scripted(Reply("", 7, 2), Reply("", 5)), Budget())
    meter.ask([])
    meter.ask([])
    assert (meter.used.input_tokens, meter.used.output_tokens) == (12, None)


def test_a_model_cannot_change_the_transcript():
    meter = Meter(lambda messages: messages[0].clear(), Budget())
    meter.ask([user("hello")])
    assert meter.transcript[0].messages == (user("hello"),)


def test_a_context_that_the_conversation_filled_is_a_spent_budget():
    assert calls_allowed(Budget(), "long", ContextFull("too long")) == 2


@pytest.mark.parametrize("limits", [{"calls": -1}, {"seconds": float("nan")}])
def test_a_senseless_budget_is_refused(limits):
    with pytest.raises(InputError, match="0 or more"):
        Budget(**limits)
