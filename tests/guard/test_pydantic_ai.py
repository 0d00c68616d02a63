"""The example, under the real library."""

import runpy
from decimal import Decimal
from pathlib import Path

from pydantic_ai.models.function import FunctionModel

EXAMPLE = Path(__file__).parents[2] / "examples" / "refunds" / "agent.py"


def test_the_agent_sees_the_tool_as_it_is_and_is_told_why_its_second_refund_is_refused():
    example, seen = runpy.run_path(str(EXAMPLE)), []

    def model(messages, info):
        seen.extend(info.function_tools)
        return example["script"](messages, info)

    output = example["agent"].run_sync("Refund twice.", model=FunctionModel(model)).output
    assert output == "A refund cannot be more than what is left of the order.\nrefunded 80"
    assert example["BALANCES"] == {"#W 1": Decimal("19.99")}
    assert (seen[0].name, seen[0].description) == ("refund", "Pay back some of an order.")
    assert seen[0].parameters_json_schema["required"] == ["order", "amount"]
