"""A Pydantic AI agent whose refunds are guarded. It needs `pip install pydantic-ai-slim`.

The model is a script that asks for two refunds of 80 at once. To use a real one, give its name to
`agent.run_sync` in place of the script.
"""

from decimal import Decimal
from pathlib import Path

from pydantic_ai import Agent, ModelResponse, ModelRetry, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from soundplan.guard import Guard, State

POLICY = Path(__file__).with_name("policy.pddl")
BALANCES = {"#W 1": Decimal("99.99")}  # of the orders that are paid


def state(name, arguments):
    return State([("paid", o) for o in BALANCES], {("balance", o): b for o, b in BALANCES.items()})


guard = Guard(POLICY, state, raises=ModelRetry)  # the model is told the reasons
agent = Agent()


@agent.tool_plain
@guard.tool
def refund(order: str, amount: Decimal) -> str:
    """Pay back some of an order."""
    BALANCES[order] -= amount
    return f"refunded {amount}"


def script(messages, info):
    if len(messages) == 1:
        calls = [ToolCallPart("refund", {"order": "#W 1", "amount": 80}) for _ in range(2)]
        return ModelResponse(calls)
    return ModelResponse([TextPart("\n".join(sorted(p.content for p in messages[-1].parts)))])


if __name__ == "__main__":
    print(agent.run_sync("I want 80 for each lamp.", model=FunctionModel(script)).output)
    print(f"left: {BALANCES['#W 1']}")
