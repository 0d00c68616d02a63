"""`solve_for`: the loop for any pydantic type."""

import asyncio
import json
from decimal import Decimal

import pytest
from pydantic import BaseModel

from soundplan import Budget, Reply, aio
from soundplan.modulo import Endpoint, solve_for


class Trip(BaseModel):
    stops: list[str]
    cost: float


GOOD, DEAR = '{"stops": ["Oslo"], "cost": 90}', '{"stops": ["Oslo"], "cost": 900}'


def cheap(trip):
    """It may cost no more than 100."""
    return "too dear" if trip.cost > 100 else None


def scripted(*replies):
    remaining = iter(replies)
    return lambda messages: next(remaining)


def test_the_type_and_then_the_critics_send_their_flaws_back(chat_server):
    chat_server.script = ['{"stops": [1]}', DEAR, f"<think>{DEAR}</think>So:\n```json\n{GOOD}\n```"]
    result = solve_for(Trip, "Plan.", Endpoint("m", base_url=chat_server.url), critics=[cheap])
    assert result.plan == Trip(stops=["Oslo"], cost=90)
    assert [round_.plan and round_.plan.cost for round_ in result.rounds] == [None, 900, 90]
    first, second, third = (request["messages"][-1]["content"] for request in chat_server.requests)
    assert "- It may cost no more than 100." in first
    assert '"required": ["stops", "cost"]' in first
    assert "$.stops.0: Input should be a valid string" in second
    assert "too dear" in third
    assert json.loads(json.dumps(result.to_json()))["plan"] == json.loads(GOOD)


@pytest.mark.parametrize(
    "reply",
    [
        f"```\n{DEAR}\n```\nor\n```\n{GOOD}\n```",
        f"```\n{GOOD}\n```\nNo, that is wrong.",
        f"{GOOD}\n{GOOD}",
        GOOD.replace("90", "NaN"),
        GOOD.replace("90", '"nan"'),
        GOOD.replace("90", '900, "cost": 90'),
        GOOD.replace("90", "-1e999"),
        Reply(GOOD, finish_reason="length"),
        "",
    ],
)
def test_what_is_not_one_whole_value_is_never_the_plan(reply):
    result = solve_for(Trip, "Plan.", lambda _: reply, critics=[cheap], budget=Budget(calls=2))
    assert (result.outcome, result.plan, result.used.calls) == ("budget", None, 2)


def test_a_critic_that_raises_or_changes_the_value_has_not_made_it_pass():
    def meddle(trip):
        trip.cost = 0

    assert solve_for(Trip, "?", scripted(DEAR, GOOD), critics=[meddle, cheap]).plan.cost == 90
    assert solve_for(Trip, "?", lambda _: GOOD, critics=[lambda _: 1 / 0]).outcome == "critic-error"


@pytest.mark.parametrize(
    ("kind", "reply", "value"), [(list[int], "[]", []), (tuple[int, str], '[1, "a"]', (1, "a"))]
)
def test_any_type_will_do_and_needs_no_critic(kind, reply, value):
    result = solve_for(kind, [{"role": "system", "content": "Be brief."}], scripted("{", reply))
    assert (result.solved, result.plan) == (True, value)


def test_the_model_and_the_critics_may_be_async():
    replies = scripted(DEAR, GOOD)

    async def model(messages):
        return replies(messages)

    async def critic(trip):
        return cheap(trip)

    assert asyncio.run(aio.solve_for(Trip, "Plan.", model, critics=[critic])).plan.cost == 90
    with pytest.raises(TypeError, match="aio"):
        solve_for(Trip, "Plan.", replies, critics=[critic])


def test_a_decimal_loses_no_digits():
    digits = "1.000000000000000001"
    result = solve_for(list[Decimal], "Pay.", scripted(f"[{digits}]", f'["{digits}", 0.1]'))
    assert result.plan == [Decimal(digits), Decimal("0.1")]
    assert solve_for(float, "Pay.", scripted(digits)).plan == 1
