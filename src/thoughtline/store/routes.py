"""Which session a name or a caller leads to."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from thoughtline.graph.model import Caller, Session, ToolKind
from thoughtline.store.graph import SESSIONS
from thoughtline.store.schema import aliases, routes, sessions

_IN_WORKSPACE = SESSIONS.where(sessions.c.workspace == bindparam("workspace"))
_BY_ID = _IN_WORKSPACE.where(sessions.c.id == bindparam("name"))
_BY_ALIAS = _IN_WORKSPACE.join(aliases).where(
    aliases.c.workspace == bindparam("workspace"), aliases.c.name == bindparam("name")
)
_RECENT = (
    SESSIONS.add_columns(routes.c.tool.label("route_tool"), routes.c.turn)
    .join(routes)
    .where(routes.c.caller == bindparam("caller"))
    .order_by(routes.c.turn.desc())
    .limit(bindparam("count"))
)
_RECENT_OF_TOOL = _RECENT.where(routes.c.tool == bindparam("tool"))
_LAST_TURN = select(func.max(routes.c.turn)).where(routes.c.caller == bindparam("caller"))
_TOUCH = update(routes).where(
    routes.c.caller == bindparam("by"), routes.c.tool == bindparam("using"), routes.c.session == bindparam("to")
)


@dataclass(frozen=True, slots=True)
class Route:
    session: Session
    tool: ToolKind
    turn: int
    """The caller's writes are counted; this is the count at its last write to the session."""


class Routes:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def find(self, workspace: str, name: str) -> Session | None:
        """The session with this id, else with this alias."""
        for query in (_BY_ID, _BY_ALIAS):
            if row := self._connection.execute(query, {"workspace": workspace, "name": name}).first():
                return Session(**row._mapping)
        return None

    def bind_alias(self, workspace: str, name: str, session: str) -> None:
        self._connection.execute(delete(aliases).where(aliases.c.workspace == workspace, aliases.c.name == name))
        self._connection.execute(insert(aliases), {"workspace": workspace, "name": name, "session": session})

    def recent(self, caller: Caller, count: int, tool: ToolKind | None = None) -> list[Route]:
        """The sessions this caller wrote to, latest first."""
        parameters = {"caller": caller.id, "count": count, "tool": tool}
        found = []
        for row in self._connection.execute(_RECENT_OF_TOOL if tool else _RECENT, parameters):
            *session, route_tool, turn = row
            found.append(Route(Session(**dict(zip(row._fields, session, strict=False))), route_tool, turn))
        return found

    def touch(self, caller: Caller, tool: ToolKind, session: str) -> None:
        turn = (self._connection.scalar(_LAST_TURN, {"caller": caller.id}) or 0) + 1
        if not self._connection.execute(_TOUCH, {"by": caller.id, "using": tool, "to": session, "turn": turn}).rowcount:
            route = {"caller": caller.id, "tool": tool, "session": session, "turn": turn}
            self._connection.execute(insert(routes), route)
