"""The prompts, on the wire."""

from collections.abc import Mapping

import mcp_types as types
from mcp.shared.exceptions import MCPError

from thoughtline.errors import join_reprs, short_repr
from thoughtline.server.prompt_texts import PROMPTS, render, tool_for_prompts
from thoughtline.tools.definitions import Definition


class PromptHandlers:
    def __init__(self, tools: Mapping[str, Definition]) -> None:
        self._tools = tools
        self._tool = tool_for_prompts(tools)
        self._offered = PROMPTS if self._tool else {}

    async def list(self, _: object, __: object) -> types.ListPromptsResult:
        problem = types.PromptArgument(name="problem", description="What to work on.", required=False)
        return types.ListPromptsResult(
            prompts=[
                types.Prompt(name=name, title=prompt.title, description=prompt.description, arguments=[problem])
                for name, prompt in self._offered.items()
            ]
        )

    async def get(self, _: object, asked: types.GetPromptRequestParams) -> types.GetPromptResult:
        prompt = self._offered.get(asked.name)
        if prompt is None or self._tool is None:
            offered = join_reprs(self._offered) or "none"
            raise MCPError(
                types.INVALID_PARAMS, f"There is no prompt {short_repr(asked.name)}. This server has {offered}."
            )
        text = render(prompt, self._tool, self._tools[self._tool], (asked.arguments or {}).get("problem", ""))
        message = types.PromptMessage(role="user", content=types.TextContent(type="text", text=text))
        return types.GetPromptResult(description=prompt.description, messages=[message])
