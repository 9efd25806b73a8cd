"""MCP prompts: ways of working for four kinds of task, in terms of whichever tool the server lists."""

from collections.abc import Mapping
from dataclasses import dataclass

import mcp_types as types
from mcp.shared.exceptions import MCPError

from thoughtline.errors import join_reprs, short_repr
from thoughtline.tools.definitions import Definition


@dataclass(frozen=True, slots=True)
class Prompt:
    title: str
    description: str
    begin: str
    branch: str
    test: str
    revise: str
    end: str
    labels: str


PROMPTS = {
    "architecture_planning": Prompt(
        "Plan an architecture",
        "Weigh rival designs against the constraints, and record why one won.",
        begin="Write down the constraints with their numbers: load, latency, budget, team, deadline.",
        branch="when two designs both meet the constraints. Give each its own branch, and include the simplest one.",
        test="each design against the hardest constraint, a tenfold load, and the failure of each part.",
        revise="a step as soon as a new constraint undermines it, and recheck what was built on it.",
        end="the chosen design, what it costs, and why each other one lost.",
        labels='"Decision:" and "Ruled out:"',
    ),
    "debug_by_hypotheses": Prompt(
        "Debug by hypotheses",
        "Find a fault's cause by testing rival explanations.",
        begin="Record only what was observed: the symptom, when it began, what changed, what still works.",
        branch="for each cause that would explain all the observations, before you look into any of them.",
        test="the cheapest prediction on which the hypotheses differ. Say first what result would refute each.",
        revise="an observation that proves wrong. When a hypothesis is refuted, say so and leave its branch.",
        end="the cause, the evidence for it, the fix, and how you will know that it worked.",
        labels='"Cause:", "Fix:" and "Ruled out:"',
    ),
    "requirements_analysis": Prompt(
        "Analyse requirements",
        "Turn a request into requirements that can be checked, and find its conflicts and gaps.",
        begin="List who needs what, one requirement a step, keeping what was stated apart from what you assume.",
        branch="when a requirement can be read in two ways that lead to different work.",
        test="each requirement with an acceptance example, and against the others for conflicts.",
        revise="a requirement when an answer or a later one changes it. Let the scope grow if you find more.",
        end="the requirements in order of priority, what is out of scope, and the questions still open.",
        labels='"Requirement:", "Ruled out:" and "Open:"',
    ),
    "code_review": Prompt(
        "Review code",
        "Review a change one concern at a time, reporting only what you have confirmed.",
        begin="State what the change is meant to do, then what it really does.",
        branch="for each concern that applies: correctness, security, performance, tests, ease of change.",
        test="each suspected fault with a concrete input or a run, before you call it one.",
        revise="an earlier verdict when code elsewhere shows that it was wrong.",
        end="the confirmed faults by severity, each with its place and fix, and whether the change can land.",
        labels='"Cause:", "Fix:" and "Decision:"',
    ),
}
_MOVES = {
    "branch": (
        "Set the goal with the setGoal command, then add one thought a call.",
        "To branch, send a new branchId with parentBranchId. To revise, send revisesThought; "
        "close a branch with the setState command and a reason.",
    ),
    "steps": (
        "Send one numbered step a call.",
        "To branch, send branchFromThought and a branchId. To revise, send isRevision and revisesThought.",
    ),
}


def _tool_for_prompts(listed: Mapping[str, Definition]) -> str | None:
    """A listed tool that can branch and revise, if there is one."""
    kinds = {definition.kind: name for name, definition in listed.items()}
    return kinds.get("sequential") or kinds.get("branch") or kinds.get("rat")


def _render(prompt: Prompt, tool: str, definition: Definition, problem: str) -> str:
    start, moves = _MOVES["branch" if definition.kind == "branch" else "steps"]
    lines = [
        f"Work through this with the {tool} tool. {start} Send its sessionId back each time.",
        "",
        f"1. {prompt.begin}",
        f"2. Branch {prompt.branch}",
        f"3. Test {prompt.test}",
        f"4. Revise {prompt.revise}",
        f"5. End with {prompt.end} Put them on short lines that begin {prompt.labels}, for later recall.",
        "",
        f"{moves} Settle any warning before you go on.",
    ]
    return "\n".join([*lines, "", "The problem:", problem] if problem.strip() else lines)


class PromptHandlers:
    def __init__(self, tools: Mapping[str, Definition]) -> None:
        self._tools = tools
        self._tool = _tool_for_prompts(tools)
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
        text = _render(prompt, self._tool, self._tools[self._tool], (asked.arguments or {}).get("problem", ""))
        message = types.PromptMessage(role="user", content=types.TextContent(type="text", text=text))
        return types.GetPromptResult(description=prompt.description, messages=[message])
