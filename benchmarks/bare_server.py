"""The least that a Python SDK server can do: the baseline for the benchmarks."""

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server


async def list_tools(context, parameters):
    return types.ListToolsResult(tools=[types.Tool(name="sequential_thinking", input_schema={"type": "object"})])


async def call_tool(context, parameters):
    return types.CallToolResult(content=[types.TextContent(type="text", text="{}")])


async def main():
    server = Server("bare", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    anyio.run(main)
