"""The event log: the only way to change a session."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, get_args

from sqlalchemy import Connection, bindparam, insert, select

from thoughtline.errors import ErasedError
from thoughtline.graph.events import EVENT, Event, SessionOpened
from thoughtline.store.backends.prepared import Prepared
from thoughtline.store.projection import Projection
from thoughtline.store.schema import events, sessions
from thoughtline.store.texts import intern_text, read_texts

_TEXT_FIELDS = {kind.model_fields["type"].default: kind.text_fields for kind in get_args(get_args(Event)[0])}
_LENGTH = Prepared(select(sessions.c.event_count).where(sessions.c.id == bindparam("of")))
_HEAD = select(sessions.c.workspace, sessions.c.event_count, sessions.c.thought_count).where(
    sessions.c.id == bindparam("of")
)
# In PostgreSQL this locks the session's row, which puts its writers in order.
_HOLD = Prepared(_HEAD, _HEAD.with_for_update(key_share=True))
_APPEND = Prepared(insert(events))


class Head(NamedTuple):
    workspace: str
    event_count: int
    thought_count: int


class EventLog:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._heads: dict[str, Head] = {}

    def note_head(self, session: str, head: Head) -> None:
        """Of a session that this transaction holds, which spares `append` a round trip."""
        self._heads[session] = head

    def append(self, session: str, *new: Event) -> None:
        """Add events and bring the read tables up to date, in the caller's transaction."""
        if not new:
            return
        head = Head(new[0].workspace, 0, 0) if isinstance(new[0], SessionOpened) else self._head(session)
        projection = Projection(self._connection, session, head.event_count, head.thought_count)
        for event in new:
            body = _swap_texts(event.model_dump(mode="json"), partial(intern_text, self._connection, head.workspace))
            sequence = projection.apply(event, body)
            compact = {key: value for key, value in body.items() if value is not None}
            _APPEND.run(self._connection, {"session": session, "sequence": sequence, "body": compact})
        self._heads[session] = Head(head.workspace, *projection.finish())

    def _head(self, session: str) -> Head:
        if head := self._heads.pop(session, None):
            return head
        if row := _HOLD.first(self._connection, {"of": session}):
            return Head(**row)
        raise ErasedError(session)

    def hold(self, session: str) -> None:
        """Keep other writers off the session until the transaction ends."""
        _HOLD.run(self._connection, {"of": session})

    def length(self, session: str) -> int:
        return _LENGTH.scalar(self._connection, {"of": session}) or 0

    def read(self, session: str, through: int | None = None) -> list[Event]:
        query = select(events.c.body).where(events.c.session == session).order_by(events.c.sequence).limit(through)
        bodies = self._connection.scalars(query).all()
        known = read_texts(self._connection, (text for body in bodies for text in text_ids(body)))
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
