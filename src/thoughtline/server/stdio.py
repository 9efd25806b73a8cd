"""MCP on stdin and stdout."""

import logging
import os
import secrets
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from thoughtline import __version__
from thoughtline.graph.model import Caller, Thought
from thoughtline.server.prompts import PromptHandlers
from thoughtline.server.stderr import Stderr
from thoughtline.settings import Settings
from thoughtline.tools.arguments import flat_schema
from thoughtline.tools.definitions import select_tools

if TYPE_CHECKING:
    from thoughtline.tools.toolbox import Toolbox


class StdioServer:
    def __init__(self, settings: Settings, stderr: Stderr) -> None:
        self._settings = settings
        self._stderr = stderr
        self._tools = select_tools(settings.tools)
        self._caller = Caller(secrets.token_hex(8), settings.project)
        self._in_order = anyio.Lock(fast_acquire=True)
        self._prompts = PromptHandlers(self._tools)
        self._server = Server(
            "thoughtline",
            version=__version__,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_prompts=self._prompts.list,
            on_get_prompt=self._prompts.get,
        )

    async def run(self) -> None:
        async with stdio_server() as (incoming, outgoing):
            await self._server.run(incoming, outgoing, self._server.create_initialization_options())

    def close(self) -> None:
        if "_toolbox" in vars(self):
            self._toolbox.close()

    @cached_property
    def _toolbox(self) -> "Toolbox":
        from thoughtline.tools.toolbox import Toolbox

        return Toolbox(self._settings, self._show)

    def _show(self, thought: Thought, total: int, refers_to: int | None) -> None:
        if not self._settings.disable_thought_logging:
            from thoughtline.server.boxes import box

            colour = self._stderr.is_terminal and not os.environ.get("NO_COLOR")
            self._stderr.write(box(thought, total, refers_to, colour=colour))

    async def _list_tools(self, _: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        annotations = types.ToolAnnotations(
            read_only_hint=self._settings.read_only_hint,
            destructive_hint=False,
            idempotent_hint=False,
            open_world_hint=False,
        )
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    title=definition.title,
                    description=definition.description,
                    input_schema=flat_schema(definition.arguments),
                    annotations=annotations,
                )
                for name, definition in self._tools.items()
            ]
        )

    async def _call_tool(self, _: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        # Calls sent together are recorded in the order sent; only their waiting for checks overlaps.
        async with self._in_order:
            finish = await anyio.to_thread.run_sync(
                lambda: self._toolbox.begin(self._caller, call.name, call.arguments or {})
            )
        result = await anyio.to_thread.run_sync(finish, abandon_on_cancel=True)
        return types.CallToolResult(content=[types.TextContent(type="text", text=result.text)], is_error=result.failed)


def serve(settings: Settings) -> NoReturn:
    stderr = Stderr()
    logging.basicConfig(level=logging.WARNING, handlers=[stderr], format="%(message)s")
    server = StdioServer(settings, stderr)
    status = 0
    try:
        anyio.run(server.run)
    except* (KeyboardInterrupt, BrokenPipeError):
        pass
    except* Exception:
        logging.getLogger(__name__).exception("The server failed")
        status = 1
    server.close()
    stderr.finish()
    # A model may be loading or running in another thread. What it would have stored is queued in the store.
    os._exit(status)
