"""Gathers what an agent needs in order to go on with a session that it no longer remembers."""

from collections.abc import Sequence
from dataclasses import dataclass

from thoughtline.context import Context
from thoughtline.graph.model import GOAL, Branch, Session, Thought
from thoughtline.recall.highlights import Highlight, highlights
from thoughtline.recall.summary import dead_end, summarise
from thoughtline.recall.summary_text import Summary
from thoughtline.sessions.findings import QuotedFinding, quote_findings, unsettled_warnings
from thoughtline.sessions.standing import Fate, Standing, latest_versions
from thoughtline.similarity.embedded import EmbeddedStatement, EmbeddedText, statements_of
from thoughtline.text.statements import statements

_FIRST_READ, _LATEST_READ = 100, 300
_STATEMENTS = 4_000
_GOAL_STATEMENTS = 100


@dataclass(frozen=True, slots=True)
class Brief:
    summary: Summary
    highlights: Sequence[Highlight]
    branches: Sequence[Branch]
    latest: dict[str, str]
    """The last standing thought of each branch that is not a dead end."""
    given_up: Sequence[str]
    """The dead-end branches, each with its reason."""
    findings: Sequence[QuotedFinding]
    unread: int
    """How many thoughts in the middle of a very long session were passed over."""


def build_brief(ctx: Context, session: Session) -> Brief:
    with ctx.store.read() as tx:
        summary, branches = summarise(ctx, session), tx.graph.branches(session.id)
        everything = range(1, session.thought_count + 1)
        read = tx.graph.thoughts_at(session.id, {*everything[:_FIRST_READ], *everything[-_LATEST_READ:]})
        dead = [branch for branch in branches if branch.state == "dead_end"]
        given_up = [dead_end(tx, session, branch) for branch in dead[-5:]]
        unsettled = quote_findings(ctx, session.id, unsettled_warnings(ctx, session.id)[-3:])
    standing = Standing(ctx, session.id, read)
    # An answer replaces the one before it, but not the constraints that were learned on the way.
    gone = Fate.DEAD_END | Fate.REVISED
    thoughts = [
        thought
        for thought in latest_versions(read)
        if not standing.has(Fate.DEAD_END if thought.tool == "recursive" else gone, thought)
    ]
    found = [
        highlight
        for highlight in session_highlights(ctx, session, thoughts)
        if highlight.shown_as in {"constraint", "rejection"} or not standing.has(Fate.REVISED, highlight.said.thought)
    ]
    latest = {thought.branch: standing.held_text(thought) for thought in thoughts if not standing.has(gone, thought)}
    return Brief(summary, found, branches, latest, given_up, unsettled, session.thought_count - len(read))


def session_highlights(
    ctx: Context, session: Session, thoughts: Sequence[Thought], goal_from: int = 0
) -> list[Highlight]:
    """Find the highlights of these thoughts, and of the goal past its first `goal_from` characters."""
    said = statements_of(ctx, session, thoughts, unless=Fate.WITHDRAWN | Fate.DISPUTED)
    if len(said) > _STATEMENTS:
        said = said[: _STATEMENTS // 4] + said[-3 * _STATEMENTS // 4 :]
    goal = Thought("", GOAL, 0, session.goal or "")
    stated = [part for part in statements(goal.text) if part.end > goal_from][:_GOAL_STATEMENTS]
    said[:0] = (EmbeddedStatement(goal, part, EmbeddedText(part.standalone)) for part in stated)
    return highlights(said, ctx.models.vector_key)
