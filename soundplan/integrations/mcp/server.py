"""The tools, put on a server."""

from collections.abc import Callable
from functools import wraps
from inspect import getdoc
from typing import TYPE_CHECKING, Any

from soundplan.domains.catalogue import builtin_units
from soundplan.integrations.extras import require
from soundplan.integrations.mcp.inputs import Inputs
from soundplan.integrations.mcp.output import fitting, report
from soundplan.pddl.errors import InputError
from soundplan.pddl.source import PathLike
from soundplan.version import __version__

if TYPE_CHECKING:
    from mcp.server import MCPServer

_INSTRUCTIONS = (
    "Checks PDDL, validates plans and finds plans. Before you rely on a plan, pass it to "
    "validate_plan, and repair the first flaw that it reports. {} Built-in domains go by name: {}."
)
_TEXT_ONLY = "Give a domain and a problem as PDDL text, never as a file's path."
_PATHS = "A domain, a problem or a plan may be text, or the path of a file in the project's folder."


def make_server(root: PathLike | None = None, *, lenient: bool = False) -> "MCPServer":
    """A server whose `run()` serves standard input and output. It reads files only in `root`."""
    require("mcp", "mcp")
    from mcp.types import ToolAnnotations

    from soundplan.integrations.mcp.strict import StrictServer
    from soundplan.integrations.mcp.tools import Tools

    instructions = _INSTRUCTIONS.format(
        _TEXT_ONLY if root is None else _PATHS, ", ".join(builtin_units())
    )
    server = StrictServer(
        "soundplan", instructions=instructions, version=__version__, log_level="WARNING"
    )
    harmless = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in Tools(Inputs(root, lenient)):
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
