"""Reading sessions into the shapes that people are shown."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from thoughtline import limits
from thoughtline.context import Context
from thoughtline.engine import Engine
from thoughtline.graph.model import Finding, Scope, Session, Thought, iso_time
from thoughtline.recall.search import search_sessions
from thoughtline.recall.summary import latest_summaries, summarise
from thoughtline.recall.summary_text import Summary
from thoughtline.scoring.assess import assess
from thoughtline.sessions.findings import all_findings, quote_findings
from thoughtline.sessions.lookup import projects
from thoughtline.sessions.reading import read_links, read_outline, read_thoughts
from thoughtline.sessions.standing import Fate
from thoughtline.text.words import clip
from thoughtline.viewer import shapes
from thoughtline.viewer.rendering import as_html, word_diff

_BRANCHES_SCORED = 30


def _summary(summary: Summary) -> dict[str, Any]:
    session = summary.session
    return {
        "id": session.id,
        "project": session.project,
        "tool": session.tool,
        "title": clip(summary.problem, 130) or "An empty session",
        "status": summary.status,
        "thought_count": session.thought_count,
        "created": iso_time(session.created_at),
        "updated": iso_time(session.updated_at),
    }


def project_list(ctx: Context, workspace: str) -> shapes.ProjectList:
    counts = projects(ctx, workspace)
    return shapes.ProjectList(
        projects=[shapes.Project(name=name, session_count=count) for name, count in counts.items()]
    )


def session_list(ctx: Context, scope: Scope, limit: int, offset: int) -> shapes.SessionList:
    summaries, has_more = latest_summaries(ctx, scope, limit, offset)
    listed = [shapes.SessionSummary(**_summary(summary)) for summary in summaries]
    return shapes.SessionList(sessions=listed, next_offset=offset + limit if has_more else None)


def search(engine: Engine, scope: Scope, query: str, limit: int) -> shapes.SearchResults:
    found, missing = search_sessions(engine, engine.indexer, scope, query, limit)
    results = [
        shapes.SearchResult(
            session=shapes.SessionSummary(**_summary(result.summary)),
            score=round(result.score, 3),
            text=result.summary.text(520),
            passage=result.passage,
            position=result.thought.position if result.thought else None,
        )
        for result in found
    ]
    return shapes.SearchResults(results=results, note=missing)


def session_view(ctx: Context, session: Session) -> shapes.SessionView:
    outline = read_outline(ctx, session.id)
    session, branches, spans, forks = outline.session, outline.branches, outline.spans, outline.forks
    summary = summarise(ctx, session)
    scored = [branch.name for branch in branches if branch.thought_count][-_BRANCHES_SCORED:]
    scores = {name: round(assess(ctx, session, name).score.overall, 3) for name in scored}
    return shapes.SessionView(
        **_summary(summary),
        goal=session.goal,
        outcome=summary.ending(420) if summary.outcome else "",
        outcome_position=summary.outcome_position,
        ruled_out=list(summary.ruled_out),
        branches=[
            shapes.BranchView(
                name=branch.name,
                parent=branch.parent,
                state=branch.state,
                reason=branch.state_reason,
                merged_into=branch.merged_into,
                thought_count=branch.thought_count,
                fork_position=forks[branch.forks_from].position if branch.forks_from else None,
                first_position=spans.get(branch.name, (None, None))[0],
                last_position=spans.get(branch.name, (None, None))[1],
                score=scores.get(branch.name),
            )
            for branch in branches
        ],
        confidences=[
            shapes.Confidence(position=at, number=number, value=value) for at, number, value in outline.confidences
        ],
    )


def thought_list(
    ctx: Context, session: Session, limit: int, offset: int, *, rendered: bool = True
) -> shapes.ThoughtList:
    page, links = read_thoughts(ctx, session, offset, limit), defaultdict(list)
    for link in read_links(ctx, session):
        links[link.thought].append(shapes.CrossReference(to_branch=link.to_branch, kind=link.kind, reason=link.reason))

    def view(thought: Thought) -> shapes.ThoughtView:
        target = page.revised.get(thought.revises or "")
        return shapes.ThoughtView(
            id=thought.id,
            position=thought.position,
            number=thought.number,
            branch=thought.branch,
            kind=thought.kind,
            text=thought.text,
            html=as_html(thought.text) if rendered else "",
            confidence=thought.confidence,
            key_points=list(thought.key_points),
            cross_references=links[thought.id],
            superseded=thought.superseded,
            withdrawn=[
                thought.text[claim.start : claim.end] for claim in page.standing.passages(Fate.WITHDRAWN, thought)
            ],
            revises=shapes.Step(position=target.position, number=target.number) if target else None,
            diff=word_diff(target.text, thought.text) if target and rendered else [],
            created=iso_time(thought.created_at),
        )

    following = offset + limit if offset + limit < session.thought_count else None
    return shapes.ThoughtList(thoughts=list(map(view, page.thoughts)), next_offset=following)


def finding_list(ctx: Context, session: Session, limit: int, offset: int) -> shapes.FindingList:
    """List the findings: the open ones first, and of those the ones that the agent was warned of."""
    found = sorted(all_findings(ctx, session.id), key=lambda finding: (finding.status != "open", not finding.sure))
    listed = finding_views(ctx, session, found[offset : offset + limit])
    return shapes.FindingList(findings=listed, next_offset=offset + limit if offset + limit < len(found) else None)


def finding_views(ctx: Context, session: Session, found: Sequence[Finding]) -> list[shapes.FindingView]:
    return [
        shapes.FindingView(
            id=finding.id,
            kind=finding.kind,
            status=finding.status,
            sure=finding.sure,
            score=finding.score,
            method=finding.method,
            message=quoted.message,
            passages=[
                shapes.PassageView(thought=thought.id, position=thought.position, number=thought.number, quote=quote)
                for thought, quote in quoted.quotes
            ],
        )
        for finding, quoted in zip(found, quote_findings(ctx, session.id, found), strict=True)
    ]


def whole_session(ctx: Context, session: Session, *, rendered: bool) -> shapes.WholeSession:
    """Read in parts, so that a long export holds up no one else. Thoughts that arrive meanwhile are left out."""
    view = session_view(ctx, session)
    thoughts = thought_list(ctx, session, view.thought_count, 0, rendered=rendered).thoughts
    found = finding_list(ctx, session, limits.SESSION_THOUGHTS, 0).findings
    within = [
        finding for finding in found if all(passage.position <= view.thought_count for passage in finding.passages)
    ]
    return shapes.WholeSession(session=view, thoughts=thoughts, findings=within)
