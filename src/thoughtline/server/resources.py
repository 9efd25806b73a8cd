"""Sessions as MCP resources: each reads as its brief."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import mcp_types as types
from mcp.shared.exceptions import MCPError

from thoughtline.errors import short_repr

_PREFIX = "thoughtline://sessions/"
_JSON = "application/json"
_LISTED = 30
_BRIEF_CHARS = 6_000

Recall = Callable[[Any, Mapping[str, Any]], Awaitable[tuple[str, bool]]]
"""Runs the recall tool for the caller of a request. Gives its reply, and whether it failed."""


class ResourceHandlers:
    def __init__(self, recall: Recall) -> None:
        self._recall = recall

    async def list(self, context: Any, asked: types.PaginatedRequestParams | None) -> types.ListResourcesResult:
        reply = await self._ask(context, {"limit": _LISTED, "cursor": asked and asked.cursor})
        resources = [
            types.Resource(
                uri=_PREFIX + session["sessionId"],
                name=session["sessionId"],
                title=session["title"] or "An empty session",
                description=f"{session['thoughts']} thoughts, {session['status']}, {session['date']}",
                mime_type=_JSON,
            )
            for session in reply["sessions"]
        ]
        return types.ListResourcesResult(resources=resources, next_cursor=reply.get("nextCursor"))

    async def templates(self, _: object, __: object) -> types.ListResourceTemplatesResult:
        template = types.ResourceTemplate(
            uri_template=_PREFIX + "{sessionId}", name="session", description="A brief to resume from.", mime_type=_JSON
        )
        return types.ListResourceTemplatesResult(resource_templates=[template])

    async def read(self, context: Any, asked: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        uri = str(asked.uri)
        session = uri.removeprefix(_PREFIX).strip()
        if not uri.startswith(_PREFIX) or session.lower() in {"", "null"}:
            raise MCPError(
                types.INVALID_PARAMS, f"There is no resource {short_repr(uri)}. Use {_PREFIX}ID.", {"uri": uri}
            )
        reply = await self._ask(context, {"sessionId": session, "maxChars": _BRIEF_CHARS}, {"uri": uri})
        text = json.dumps(reply, ensure_ascii=False, indent=1)
        return types.ReadResourceResult(contents=[types.TextResourceContents(uri=uri, mime_type=_JSON, text=text)])

    async def _ask(self, context: Any, arguments: Mapping[str, Any], about: object = None) -> dict[str, Any]:
        text, failed = await self._recall(context, arguments)
        reply: dict[str, Any] = json.loads(text)
        if failed:
            raise MCPError(types.INVALID_PARAMS, reply["error"], about)
        return reply
