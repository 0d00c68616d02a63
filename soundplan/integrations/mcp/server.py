"""The tools, put on a server."""

from collections.abc import Callable
from functools import wraps
from inspect import getdoc
from typing import TYPE_CHECKING, Any

from soundplan import __version__
from soundplan.domains.generation.builtin import GENERATORS
from soundplan.integrations.extras import require
from soundplan.integrations.mcp.output import fitting, report
from soundplan.pddl.errors import InputError

if TYPE_CHECKING:
    from mcp.server import MCPServer

_INSTRUCTIONS = (
    "Checks PDDL, validates plans and finds plans. Before you rely on a plan, pass it to "
    "validate_plan, and repair the first flaw that it reports. Give a domain and a problem as PDDL "
    f"text, never as a file's path. Built-in domains go by name: {', '.join(GENERATORS)}."
)


def make_server() -> "MCPServer":
    """A server whose `run()` serves standard input and output."""
    require("mcp", "mcp")
    from mcp.server import MCPServer
    from mcp.types import ToolAnnotations

    from soundplan.integrations.mcp.tools import TOOLS

    server = MCPServer(
        "soundplan", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    harmless = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in TOOLS:
        server.tool(description=getdoc(tool), annotations=harmless)(_explaining(tool))
    return server


def _explaining(tool: Callable[..., Any]) -> Callable[..., Any]:
    """The server hides the text of any exception but its own."""
    from mcp.server.mcpserver.exceptions import ToolError

    @wraps(tool)
    def call(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except InputError as error:
            shown = fitting(map(report, error.diagnostics))
            left = len(error.diagnostics) - len(shown)
            raise ToolError("\n".join(shown + [f"and {left:,} more"] * bool(left))) from None

    return call
