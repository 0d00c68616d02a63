"""The async entry points. Each runs its plain namesake over a `models.bridge.Bridge`."""

from soundplan.aio.solving import formalize, solve, solve_for
from soundplan.execution.coroutines import answer_with_tools, execute, pursue, run_tool_plan

__all__ = [
    "answer_with_tools",
    "execute",
    "formalize",
    "pursue",
    "run_tool_plan",
    "solve",
    "solve_for",
]
