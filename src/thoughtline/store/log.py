"""The event log: the only way to change a session."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, get_args

from sqlalchemy import bindparam, insert, select

from thoughtline.errors import ErasedError
from thoughtline.graph.events import EVENT, Event, SessionOpened
from thoughtline.graph.model import Session
from thoughtline.store.projection import Projection
from thoughtline.store.reader import HEAD, read_head
from thoughtline.store.schema import events, sessions
from thoughtline.store.sql import Head, Queries, bound
from thoughtline.store.texts import Texts

_TEXT_FIELDS = {kind.model_fields["type"].default: kind.text_fields for kind in get_args(get_args(Event)[0])}
_LENGTH = select(sessions.c.event_count).where(sessions.c.id == bindparam("of"))
# In PostgreSQL this locks the session's row, which puts its writers in order.
_HOLD = HEAD.with_for_update(key_share=True, of=sessions)
_APPEND = insert(events).values(bound(events, "session", "sequence", "body"))


class EventLog(Queries):
    def append(self, session: str, *new: Event) -> None:
        """Add events and bring the read tables up to date, in the caller's transaction."""
        if not new:
            return
        head: Head | None
        if isinstance(opened := new[0], SessionOpened):
            head = Head(Session(session, opened.workspace, opened.project, opened.tool, opened.at, opened.at), 0)
        elif not (head := self._sql.held.pop(session, None) or read_head(self._sql, _HOLD, session=session)):
            raise ErasedError(session)
        projection = Projection(self._sql, head)
        intern = partial(Texts(self._sql).intern, head.session.workspace)
        for event in new:
            body = _swap_texts(event.model_dump(mode="json"), intern)
            compact = {key: value for key, value in body.items() if value is not None}
            self._sql.later(_APPEND, session=session, sequence=projection.apply(event, body), body=compact)
        self._sql.held[session] = projection.finish()

    def hold(self, session: str) -> None:
        """Keep other writers off the session until the transaction ends."""
        self._sql.execute(_HOLD, session=session).close()

    def length(self, session: str) -> int:
        return self._sql.execute(_LENGTH, of=session).scalar() or 0

    def read(self, session: str, through: int | None = None) -> list[Event]:
        query = select(events.c.body).where(events.c.session == session).order_by(events.c.sequence).limit(through)
        bodies = self._sql.execute(query).scalars().all()
        known = Texts(self._sql).read(text for body in bodies for text in text_ids(body))
        return [EVENT.validate_python(_swap_texts(body, known.__getitem__)) for body in bodies]


def text_ids(body: dict[str, Any]) -> Iterator[int]:
    for name in _TEXT_FIELDS[body["type"]]:
        if (value := body.get(name)) is not None:
            yield from value if isinstance(value, list) else [value]


def _swap_texts(body: dict[str, Any], swap: Callable[[Any], Any]) -> dict[str, Any]:
    for name in _TEXT_FIELDS[body["type"]]:
        if (value := body.get(name)) is not None:
            body[name] = [swap(item) for item in value] if isinstance(value, list) else swap(value)
    return body
