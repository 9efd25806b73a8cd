"""Opening sessions, finding them by name, and adding thoughts to them."""

from typing import Any

from thoughtline import limits
from thoughtline.errors import InputError, NotFoundError, short_repr
from thoughtline.graph.events import SessionOpened, ThoughtRecorded
from thoughtline.graph.model import (
    Caller,
    Session,
    Thought,
    ToolKind,
    looks_like_session_id,
    new_session_id,
    now,
    thought_id,
)
from thoughtline.store.store import Transaction
from thoughtline.text.words import clip


def open_session(
    tx: Transaction,
    caller: Caller,
    tool: ToolKind,
    alias: str | None = None,
    *,
    at: int | None = None,
    routed: bool = True,
) -> Session:
    session = new_session_id()
    opened = SessionOpened(
        workspace=caller.workspace, project=caller.project, tool=tool, at=now() if at is None else at
    )
    tx.log.append(session, opened)
    if alias:
        tx.routes.bind_alias(caller.workspace, alias, session)
    if routed:
        tx.routes.touch(caller, tool, session)
    return tx.graph.session(session)


def as_alias(name: str | None) -> str | None:
    """An agent that sends its last sessionId while opening a session is not choosing a name."""
    return None if name is None or looks_like_session_id(name) else name


def named_session(tx: Transaction, caller: Caller, name: str) -> Session:
    if session := tx.routes.find(caller.workspace, name):
        return session
    own = dict.fromkeys(route.session for route in tx.routes.recent(caller, 3))
    hint = f" Your latest: {', '.join(own)}." if own else ""
    raise NotFoundError(
        f"sessionId {short_repr(name)} is not a known session. Send one from an earlier reply, or leave it out.{hint}"
    )


def latest_session(tx: Transaction, caller: Caller, tool: ToolKind | None = None) -> Session | None:
    return next((tx.routes.claim(caller.workspace, route.session) for route in tx.routes.recent(caller, 1, tool)), None)


def title(tx: Transaction, session: Session, limit: int = 80) -> str:
    opening = session.goal or next((thought.text for thought in tx.graph.thoughts_at(session.id, [1])), "")
    return clip(opening, limit)


def add_thought(tx: Transaction, caller: Caller, session: Session, **fields: Any) -> Thought:
    """Record a thought and queue it for review. `fields` are those of ThoughtRecorded."""
    if session.thought_count >= limits.SESSION_THOUGHTS:
        raise InputError(f"This session is at its limit of {limits.SESSION_THOUGHTS:,} thoughts. Open a new session.")
    position = session.thought_count + 1
    event = ThoughtRecorded(id=thought_id(position, fields["text"]), **fields)
    tx.log.append(session.id, event)
    tx.queues.add(session.id, [position])
    tx.routes.touch(caller, event.tool, session.id)
    recorded = event.model_dump(exclude={"type", "at", "total", "stop_reason"})
    return Thought(position=position, created_at=event.at, **recorded)
