"""Reading a session's thoughts, links and outline, for showing them."""

from dataclasses import dataclass

from thoughtline.context import Context
from thoughtline.errors import InputError, short_repr
from thoughtline.graph.model import Branch, Link, Session, Thought
from thoughtline.sessions.standing import Standing

_CONFIDENCES = 200


@dataclass(frozen=True, slots=True)
class ThoughtPage:
    thoughts: list[Thought]
    revised: dict[str, Thought]
    """The thoughts that these revise, by id."""
    standing: Standing


def read_thoughts(ctx: Context, session: Session, skip: int, count: int, branch: str | None = None) -> ThoughtPage:
    with ctx.store.read() as tx:
        thoughts = tx.graph.thoughts(session.id, branch=branch, skip=skip, count=count)
        revised = tx.graph.thoughts_by_id(session.id, filter(None, (thought.revises for thought in thoughts)))
    return ThoughtPage(thoughts, revised, Standing(ctx, session.id, thoughts))


def recent_thoughts(ctx: Context, session: Session, count: int, branch: str | None = None) -> list[Thought]:
    with ctx.store.read() as tx:
        return tx.graph.recent_thoughts(session.id, count, branch=branch)


def named_thought(ctx: Context, session: Session, name: str, field: str) -> Thought:
    """Return the thought with this id, or at this position."""
    with ctx.store.read() as tx:
        at = tx.graph.thoughts_at(session.id, [int(name)]) if name.isdecimal() and len(name) < 10 else []
        if found := tx.graph.thought(session.id, name) or next(iter(at), None):
            return found
    latest = [f"{thought.id} (step {thought.number})" for thought in reversed(recent_thoughts(ctx, session, 10))]
    fix = f"The latest are {', '.join(latest)}; the history command lists all." if latest else "It has no thoughts yet."
    raise InputError(f"{field} {short_repr(name)} is not a thought of this session. {fix}")


def read_links(ctx: Context, session: Session) -> list[Link]:
    with ctx.store.read() as tx:
        return tx.graph.links(session.id)


@dataclass(frozen=True, slots=True)
class Outline:
    session: Session
    branches: list[Branch]
    spans: dict[str, tuple[int, int]]
    """The positions of each branch's first and last thought."""
    forks: dict[str, Thought]
    """The thoughts that branches left from, by id."""
    confidences: list[tuple[int, int, float]]


def read_outline(ctx: Context, session: str) -> Outline:
    with ctx.store.read() as tx:
        graph, branches = tx.graph, tx.graph.branches(session)
        forks = graph.thoughts_by_id(session, filter(None, (branch.forks_from for branch in branches)))
        confidences = graph.confidences(session, _CONFIDENCES)
        return Outline(graph.session(session), branches, graph.spans(session), forks, confidences)
