"""The async entry points. Each runs its plain namesake over a `modulo.bridge.Bridge`."""

from soundplan.aio.execution import answer_with_tools, execute, pursue, run_tool_plan
from soundplan.aio.solving import solve

__all__ = ["answer_with_tools", "execute", "pursue", "run_tool_plan", "solve"]
