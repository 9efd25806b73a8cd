"""Reading sessions into the shapes that people are shown."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from thoughtline import limits
from thoughtline.engine import Engine
from thoughtline.feedback import quoted_thoughts
from thoughtline.graph.model import Finding, Scope, Session, iso_time
from thoughtline.recall.search import search_sessions
from thoughtline.recall.summary import summarise
from thoughtline.recall.summary_text import Summary
from thoughtline.scoring.assess import assess
from thoughtline.store.store import Transaction
from thoughtline.text.words import clip
from thoughtline.tools.replies.warnings import message, quotes
from thoughtline.viewer import shapes
from thoughtline.viewer.rendering import as_html, word_diff

_BRANCHES_SCORED = 30
_CONFIDENCES = 200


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


def project_list(engine: Engine, workspace: str) -> shapes.ProjectList:
    with engine.store.read() as tx:
        counts = tx.listing.projects(workspace)
    return shapes.ProjectList(
        projects=[shapes.Project(name=name, session_count=count) for name, count in counts.items()]
    )


def session_list(engine: Engine, scope: Scope, limit: int, offset: int) -> shapes.SessionList:
    with engine.store.read() as tx:
        latest = tx.listing.latest(scope, limit + 1, offset)
        listed = [shapes.SessionSummary(**_summary(summarise(tx, each))) for each in latest[:limit]]
    return shapes.SessionList(sessions=listed, next_offset=offset + limit if len(latest) > limit else None)


def search(engine: Engine, scope: Scope, query: str, limit: int) -> shapes.SearchResults:
    found, missing = search_sessions(engine, scope, query, limit)
    results = [
        shapes.SearchResult(
            session=shapes.SessionSummary(**_summary(each.summary)),
            score=round(each.score, 3),
            text=each.summary.text(520),
            passage=each.passage,
            position=each.thought.position if each.thought else None,
        )
        for each in found
    ]
    return shapes.SearchResults(results=results, note=missing)


def session_view(engine: Engine, session: Session) -> shapes.SessionView:
    with engine.store.read() as tx:
        session = tx.graph.session(session.id)
        summary, branches, spans = summarise(tx, session), tx.graph.branches(session.id), tx.graph.spans(session.id)
        forks = tx.graph.thoughts_by_id(session.id, (each.forks_from for each in branches if each.forks_from))
        confidences = tx.graph.confidences(session.id, _CONFIDENCES)
    scored = [each.name for each in branches if each.thought_count][-_BRANCHES_SCORED:]
    scores = {name: round(assess(engine, session, name).score.overall, 3) for name in scored}
    return shapes.SessionView(
        **_summary(summary),
        goal=session.goal,
        outcome=summary.ending(420) if summary.outcome else "",
        outcome_position=summary.outcome_position,
        ruled_out=list(summary.ruled_out),
        branches=[
            shapes.BranchView(
                name=each.name,
                parent=each.parent,
                state=each.state,
                reason=each.state_reason,
                merged_into=each.merged_into,
                thought_count=each.thought_count,
                fork_position=forks[each.forks_from].position if each.forks_from else None,
                first_position=spans.get(each.name, (None, None))[0],
                last_position=spans.get(each.name, (None, None))[1],
                score=scores.get(each.name),
            )
            for each in branches
        ],
        confidences=[shapes.Confidence(position=at, number=number, value=value) for at, number, value in confidences],
    )


def thought_list(
    engine: Engine, session: Session, limit: int, offset: int, *, rendered: bool = True
) -> shapes.ThoughtList:
    with engine.store.read() as tx:
        thoughts = tx.graph.thoughts(session.id, skip=offset, count=limit)
        targets = tx.graph.thoughts_by_id(session.id, (each.revises for each in thoughts if each.revises))
        links, withdrawn = defaultdict(list), defaultdict(list)
        for link in tx.graph.links(session.id):
            links[link.thought].append(
                shapes.CrossReference(to_branch=link.to_branch, kind=link.kind, reason=link.reason)
            )
        for passage in tx.graph.withdrawn(session.id, [each.id for each in thoughts]):
            withdrawn[passage.thought].append(passage)
    listed = []
    for each in thoughts:
        target = targets.get(each.revises or "")
        listed.append(
            shapes.ThoughtView(
                id=each.id,
                position=each.position,
                number=each.number,
                branch=each.branch,
                kind=each.kind,
                text=each.text,
                html=as_html(each.text) if rendered else "",
                confidence=each.confidence,
                key_points=list(each.key_points),
                cross_references=links[each.id],
                superseded=each.superseded,
                withdrawn=[each.text[passage.start : passage.end] for passage in withdrawn[each.id]],
                revises=shapes.Step(position=target.position, number=target.number) if target else None,
                diff=word_diff(target.text, each.text) if target and rendered else [],
                created=iso_time(each.created_at),
            )
        )
    return shapes.ThoughtList(
        thoughts=listed, next_offset=offset + limit if offset + limit < session.thought_count else None
    )


def finding_list(engine: Engine, session: Session, limit: int, offset: int) -> shapes.FindingList:
    """The open ones first, and of those the ones that the agent was warned of."""
    with engine.store.read() as tx:
        found = sorted(tx.graph.findings(session.id), key=lambda each: (each.status != "open", not each.sure))
        listed = finding_views(tx, session, found[offset : offset + limit])
    return shapes.FindingList(findings=listed, next_offset=offset + limit if offset + limit < len(found) else None)


def finding_views(tx: Transaction, session: Session, found: Sequence[Finding]) -> list[shapes.FindingView]:
    quoted = quoted_thoughts(tx, session.id, found)
    return [
        shapes.FindingView(
            id=each.id,
            kind=each.kind,
            status=each.status,
            sure=each.sure,
            score=each.score,
            method=each.method,
            message=message(each, quoted),
            passages=[
                shapes.PassageView(
                    thought=one["id"], position=quoted[one["id"]].position, number=one["number"], quote=one["quote"]
                )
                for one in quotes(each, quoted)
            ],
        )
        for each in found
    ]


def whole_session(engine: Engine, session: Session, *, rendered: bool) -> shapes.WholeSession:
    """Read in parts, so that a long export holds up no one else. Thoughts that arrive meanwhile are left out."""
    view = session_view(engine, session)
    thoughts = thought_list(engine, session, view.thought_count, 0, rendered=rendered).thoughts
    found = finding_list(engine, session, limits.SESSION_THOUGHTS, 0).findings
    within = [each for each in found if all(passage.position <= view.thought_count for passage in each.passages)]
    return shapes.WholeSession(session=view, thoughts=thoughts, findings=within)
