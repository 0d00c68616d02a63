"""A server whose tools refuse the arguments that they do not take. The SDK's own drops them."""

from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Tool

from soundplan.wording import quote


class StrictServer(MCPServer):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.input_schema = {**tool.input_schema, "additionalProperties": False}
        return tools

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        for tool in await self.list_tools():
            known = tool.input_schema.get("properties", {})
            if tool.name == name and (unknown := [key for key in arguments if key not in known]):
                takes = ", ".join(known) or "none"
                raise ToolError(f"{name} has no argument {quote(unknown[0])}; it takes {takes}")
        return await super().call_tool(name, arguments, context)
