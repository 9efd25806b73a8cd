"""The MCP server itself, whichever transport carries it."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from thoughtline import __version__
from thoughtline.server.prompts import PromptHandlers
from thoughtline.server.resources import ResourceHandlers
from thoughtline.settings import Settings
from thoughtline.tools.arguments import flat_schema
from thoughtline.tools.definitions import select_tools

RequestContext = ServerRequestContext[Any]
RunTool = Callable[[RequestContext, str | None, Mapping[str, Any]], Awaitable[tuple[str, bool]]]
"""Gives a tool's reply, and whether it failed. The name None is recall, listed or not."""


def list_tools(settings: Settings) -> list[types.Tool]:
    return [
        types.Tool(
            name=name,
            title=definition.title,
            description=definition.description,
            input_schema=flat_schema(definition.arguments),
            annotations=types.ToolAnnotations(
                read_only_hint=settings.read_only_hint or definition.kind == "recall",
                destructive_hint=False,
                idempotent_hint=definition.kind == "recall",
                open_world_hint=False,
            ),
        )
        for name, definition in select_tools(settings.tools).items()
    ]


def build_server(settings: Settings, run: RunTool) -> Server[Any]:
    prompts = PromptHandlers(select_tools(settings.tools))
    resources = ResourceHandlers(lambda context, arguments: run(context, None, arguments))

    async def on_list_tools(_: RequestContext, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list_tools(settings))

    async def on_call_tool(context: RequestContext, call: types.CallToolRequestParams) -> types.CallToolResult:
        text, failed = await run(context, call.name, call.arguments or {})
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    server: Server[Any] = Server(
        "thoughtline",
        version=__version__,
        # No argument travels in a header. Without this, the SDK lists all the tools on each HTTP call to find that out.
        get_tool_input_schema=lambda _: None,
        on_list_tools=on_list_tools,
        on_call_tool=on_call_tool,
        on_list_prompts=prompts.list,
        on_get_prompt=prompts.get,
        on_list_resources=resources.list,
        on_list_resource_templates=resources.templates,
        on_read_resource=resources.read,
    )
    # The SDK's one default middleware is tracing, whose spans would carry error messages and so what agents wrote.
    server.middleware.clear()
    return server
