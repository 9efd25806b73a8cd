"""Matches tools to a branch's latest thoughts."""

from collections.abc import Mapping
from dataclasses import dataclass

from thoughtline.context import Context
from thoughtline.graph.model import Branch, Session
from thoughtline.sessions.reading import recent_thoughts
from thoughtline.similarity.embedded import EmbeddedStatement, embedded_text, standing_statements

_RECENT = 3
_RELEVANT_TOOL = 0.2

WELL_KNOWN_TOOLS = {
    "filesystem": "Read, search, list and edit local files and folders: source code, config files, logs.",
    "git": "Look through a repository's commit history, diffs, branches and blame to find which change did it.",
    "github": "Read and write GitHub issues, pull requests, code reviews and CI workflow runs.",
    "fetch": "Download a web page or online documentation from its URL.",
    "brave-search": "Search the web for current information, news, articles and known problems.",
    "context7": "Look up the documentation and API of a library or framework version.",
    "postgres": "Run SQL queries on a database; inspect tables, indexes, schemas and query plans.",
    "playwright": "Drive a web browser: open a page, click, fill in forms, take screenshots, test a user interface.",
    "sentry": "Look up production errors, exceptions, crashes and their stack traces.",
    "grafana": "Query monitoring dashboards and metrics: latency, CPU, memory, error rates, alerts.",
    "kubernetes": "Inspect a cluster's pods, containers, deployments, restarts and their logs.",
    "slack": "Read a team's chat channels, or send colleagues a message.",
    "time": "Get the current date and time, and convert between time zones.",
}


@dataclass(frozen=True, slots=True)
class ToolMatch:
    name: str
    said: EmbeddedStatement
    similarity: float


def matching_tools(ctx: Context, session: Session, branch: Branch, catalogue: Mapping[str, str]) -> list[ToolMatch]:
    recent = recent_thoughts(ctx, session, _RECENT, branch.name)
    said = standing_statements(ctx, session, recent)
    if not said:
        return []
    # What the agent needs now counts for more than what it needed two thoughts ago.
    weights = {claim: 1 if claim.thought is recent[-1] else 0.85 for claim in said}
    found = []
    for name, description in catalogue.items():
        tool = embedded_text(ctx, f"{name.replace('_', ' ')}: {description[:400]}")
        matches = (ToolMatch(name, claim, claim.embedded.similarity(tool) * weights[claim]) for claim in said)
        if (best := max(matches, key=lambda match: match.similarity)).similarity >= _RELEVANT_TOOL:
            found.append(best)
    return sorted(found, key=lambda match: -match.similarity)[: ctx.defaults.top_results_count]
