"""Which session a name or a caller leads to."""

import zlib
from typing import NamedTuple

from sqlalchemy import Connection, Integer, bindparam, func, select

from thoughtline.errors import ErasedError
from thoughtline.graph.model import Caller, Session, ToolKind
from thoughtline.store.backends.prepared import Prepared, is_postgres
from thoughtline.store.log import EventLog, Head
from thoughtline.store.reader import SESSIONS
from thoughtline.store.schema import aliases, routes, sessions


class Route(NamedTuple):
    """Just what routing needs of a session, since each step without an id reads dozens of these."""

    session: str
    tool: ToolKind
    turn: int
    """The caller's writes are counted; this is the count at its last write to the session."""
    last_number: int
    total: int
    finished: bool
    created_at: int
    updated_at: int


# Not "=": while the table is young, PostgreSQL would settle on a plan that reads all of the workspace's sessions.
_IN_WORKSPACE = SESSIONS.add_columns(sessions.c.event_count).where(
    sessions.c.workspace.is_not_distinct_from(bindparam("workspace"))
)
_BY_ID = _IN_WORKSPACE.where(sessions.c.id == bindparam("name"))
_BY_ALIAS = _IN_WORKSPACE.join_from(sessions, aliases).where(
    aliases.c.workspace == bindparam("workspace"), aliases.c.name == bindparam("name")
)
_FIND = [Prepared(query) for query in (_BY_ID, _BY_ALIAS)]
_CLAIM = [Prepared(query, query.with_for_update(key_share=True, of=sessions)) for query in (_BY_ID, _BY_ALIAS)]
_LATEST_FIRST = (
    select(routes.c.session, routes.c.tool, routes.c.turn, *(sessions.c[name] for name in Route._fields[3:]))
    .join_from(sessions, routes)
    .where(routes.c.caller == bindparam("caller"))
    .order_by(routes.c.turn.desc())
    .limit(bindparam("count", type_=Integer))
)
_RECENT = Prepared(_LATEST_FIRST)
_RECENT_OF_TOOL = Prepared(_LATEST_FIRST.where(routes.c.tool == bindparam("tool")))
_NEXT_TURN = select(func.coalesce(func.max(routes.c.turn), 0) + 1).where(routes.c.caller == bindparam("by"))
_TOUCH = Prepared.inserting(
    routes,
    lambda insert: insert.values(turn=_NEXT_TURN.scalar_subquery()).on_conflict_do_update(
        index_elements=routes.primary_key, set_={"turn": insert.excluded.turn}
    ),
)
_BIND = Prepared.inserting(
    aliases,
    lambda insert: insert.on_conflict_do_update(
        index_elements=aliases.primary_key, set_={"session": insert.excluded.session}
    ),
)
_HOLD = Prepared(select(func.pg_advisory_xact_lock(bindparam("key"))))


class Routes:
    """SQLite has one writer at a time. PostgreSQL has many, so there a writing transaction locks each session that it
    finds, and takes turns with others that route for the same caller or open the same alias.
    """

    def __init__(self, connection: Connection, log: EventLog, *, writing: bool) -> None:
        self._log = log
        self._writing = writing
        self._connection = connection
        self._locking = writing and is_postgres(connection)
        self._held: set[str] = set()

    def find(self, workspace: str, name: str) -> Session | None:
        """The session with this id, else with this alias."""
        by_id, by_alias = _CLAIM if self._locking else _FIND
        key = {"workspace": workspace, "name": name}
        if not (row := by_id.first(self._connection, key)):
            self._hold(f"{workspace}/{name}")
            row = by_alias.first(self._connection, key)
        if row is None:
            return None
        head = Head(row["workspace"], row.pop("event_count"), row["thought_count"])
        if self._writing:
            self._log.note_head(row["id"], head)
        return Session(**row)

    def claim(self, workspace: str, session: str) -> Session:
        """A session from `recent` as it is now, kept from other writers until the transaction ends."""
        if (current := self.find(workspace, session)) is None:
            raise ErasedError(session)
        return current

    def bind_alias(self, workspace: str, name: str, session: str) -> None:
        _BIND.run(self._connection, {"workspace": workspace, "name": name, "session": session})

    def recent(self, caller: Caller, count: int, tool: ToolKind | None = None) -> list[Route]:
        """The sessions this caller wrote to, latest first."""
        self._hold(caller.id)
        query = _RECENT_OF_TOOL if tool else _RECENT
        return list(
            map(Route._make, query.tuples(self._connection, {"caller": caller.id, "count": count, "tool": tool}))
        )

    def touch(self, caller: Caller, tool: ToolKind, session: str) -> None:
        _TOUCH.run(self._connection, {"by": caller.id, "caller": caller.id, "tool": tool, "session": session})

    def _hold(self, name: str) -> None:
        if self._locking and name not in self._held:
            _HOLD.run(self._connection, {"key": zlib.crc32(name.encode())})
            self._held.add(name)
