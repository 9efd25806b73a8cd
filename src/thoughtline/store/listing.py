"""Looking across sessions: which there are, and in which projects."""

from sqlalchemy import ColumnElement, func, select

from thoughtline.graph.model import Scope, Session
from thoughtline.store.reader import SESSIONS
from thoughtline.store.schema import annotations, sessions
from thoughtline.store.sql import Queries


def within(scope: Scope) -> ColumnElement[bool]:
    own = sessions.c.workspace == scope.workspace
    if scope.project is not None:
        own &= sessions.c.project == scope.project
    if scope.since is not None:
        own &= sessions.c.updated_at >= scope.since
    return own if scope.before is None else own & (sessions.c.updated_at < scope.before)


class SessionListing(Queries):
    def latest(self, scope: Scope, count: int, skip: int = 0) -> list[Session]:
        query = SESSIONS.where(within(scope)).order_by(sessions.c.updated_at.desc(), sessions.c.id)
        return [Session(**row) for row in self._sql.rows(query.limit(count).offset(skip))]

    def ids(self, scope: Scope) -> list[str]:
        return list(self._sql.execute(select(sessions.c.id).where(within(scope))).scalars())

    def ids_beginning(self, workspace: str, prefix: str) -> list[str]:
        query = select(sessions.c.id).where(within(Scope(workspace, None)))
        query = query.where(sessions.c.id.startswith(prefix, autoescape=True))
        return list(self._sql.execute(query.order_by(sessions.c.id).limit(20)).scalars())

    def projects(self, workspace: str) -> dict[str, int]:
        """Count each project's sessions, the latest written first."""
        query = select(sessions.c.project, func.count()).where(sessions.c.workspace == workspace)
        query = query.group_by(sessions.c.project).order_by(func.max(sessions.c.updated_at).desc())
        return dict(self._sql.tuples(query))

    def version(self, workspace: str) -> str:
        """A value that changes whenever a session is opened, written to, renamed or erased."""
        query = select(func.count(), func.max(sessions.c.updated_at), func.sum(annotations.c.sequence))
        query = query.outerjoin_from(sessions, annotations, annotations.c.session == sessions.c.id)
        query = query.where(sessions.c.workspace == workspace)
        return "-".join(str(part or 0) for part in self._sql.execute(query).one())
