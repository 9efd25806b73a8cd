"""Reading sessions and their parts from the projected tables."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Connection, Executable, bindparam, func, select, true

from thoughtline.graph.model import Branch, Finding, FindingKind, Link, Passage, Session, Thought
from thoughtline.store.schema import branches, finding_thoughts, findings, links, sessions, texts, thoughts, withdrawals
from thoughtline.store.texts import read_texts


def _columns(table: Any, *without: str) -> list[Any]:
    return [column for column in table.c if column.name not in without]


SESSIONS = select(*_columns(sessions, "goal_text"), texts.c.body.label("goal")).select_from(sessions.outerjoin(texts))
FINDINGS = select(*_columns(findings, "session", "sequence")).where(findings.c.session == bindparam("session"))

_SESSION = SESSIONS.where(sessions.c.id == bindparam("id"))
_BRANCHES = select(
    *_columns(branches, "session", "sequence", "reason_text", "prompt_text"),
    select(texts.c.body).where(texts.c.id == branches.c.reason_text).scalar_subquery().label("state_reason"),
    select(texts.c.body).where(texts.c.id == branches.c.prompt_text).scalar_subquery().label("prompt"),
).where(branches.c.session == bindparam("session"))
_BRANCH = _BRANCHES.where(branches.c.name == bindparam("name"))
_BRANCHES_IN_ORDER = _BRANCHES.order_by(branches.c.sequence)
_THOUGHTS = (
    select(*_columns(thoughts, "session", "text"), texts.c.body.label("text"))
    .select_from(thoughts.join(texts))
    .where(thoughts.c.session == bindparam("session"))
)
_AT = _THOUGHTS.where(thoughts.c.position.in_(bindparam("positions", expanding=True))).order_by(thoughts.c.position)
_NAMED = _THOUGHTS.where(thoughts.c.id.in_(bindparam("ids", expanding=True)))
_RECENT = (
    _THOUGHTS.where(thoughts.c.position < bindparam("before"))
    .order_by(thoughts.c.position.desc())
    .limit(bindparam("count"))
)
_RECENT_IN_BRANCH = _RECENT.where(thoughts.c.branch == bindparam("branch"))
_END = 2**31 - 1


class GraphReader:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def session(self, session: str) -> Session:
        return Session(**self._connection.execute(_SESSION, {"id": session}).one()._mapping)

    def latest_sessions(self, workspace: str, project: str, count: int) -> list[Session]:
        query = SESSIONS.where(sessions.c.workspace == workspace, sessions.c.project == project)
        rows = self._connection.execute(query.order_by(sessions.c.updated_at.desc()).limit(count))
        return [Session(**row._mapping) for row in rows]

    def branch(self, session: str, name: str) -> Branch | None:
        row = self._connection.execute(_BRANCH, {"session": session, "name": name}).first()
        return Branch(**row._mapping) if row else None

    def branches(self, session: str) -> list[Branch]:
        return [Branch(**row._mapping) for row in self._connection.execute(_BRANCHES_IN_ORDER, {"session": session})]

    def thought(self, session: str, thought: str | None) -> Thought | None:
        return self.thoughts_by_id(session, [thought]).get(thought) if thought else None

    def thoughts_by_id(self, session: str, ids: Iterable[str]) -> dict[str, Thought]:
        return {thought.id: thought for thought in self._thoughts(_NAMED, session=session, ids=list(set(ids)))}

    def thoughts_at(self, session: str, positions: Iterable[int]) -> list[Thought]:
        return self._thoughts(_AT, session=session, positions=list(positions))

    def thought_numbered(self, session: str, number: int, branch: str) -> Thought | None:
        """The step an agent on `branch` means by `number`: the latest on that branch, else the latest anywhere."""
        query = _THOUGHTS.where(thoughts.c.number == number)
        query = query.order_by((thoughts.c.branch == branch).desc(), thoughts.c.position.desc()).limit(1)
        return next(iter(self._thoughts(query, session=session)), None)

    def recent_thoughts(
        self, session: str, count: int, *, branch: str | None = None, before: int = _END
    ) -> list[Thought]:
        """The last `count` thoughts before a position, oldest first."""
        query = _RECENT if branch is None else _RECENT_IN_BRANCH
        return self._thoughts(query, session=session, count=count, before=before, branch=branch)[::-1]

    def recent_revisions(self, session: str, count: int) -> list[Thought]:
        query = _RECENT.where(thoughts.c.is_revision == true())
        return self._thoughts(query, session=session, count=count, before=_END)[::-1]

    def thoughts(
        self, session: str, *, branch: str | None = None, skip: int = 0, count: int | None = None
    ) -> list[Thought]:
        query = _THOUGHTS if branch is None else _THOUGHTS.where(thoughts.c.branch == branch)
        return self._thoughts(query.order_by(thoughts.c.position).offset(skip).limit(count), session=session)

    def unpruned_positions(self, session: str) -> list[int]:
        pruned = select(branches.c.name).where(branches.c.session == session, branches.c.state_cause == "prune")
        query = select(thoughts.c.position).where(thoughts.c.session == session, thoughts.c.branch.not_in(pruned))
        return list(self._connection.scalars(query.order_by(thoughts.c.position)))

    def mean_confidence(self, session: str, default: float) -> float:
        query = select(func.avg(func.coalesce(thoughts.c.confidence, default))).where(thoughts.c.session == session)
        return float(self._connection.scalar(query) or 0)

    def links(
        self, session: str, *, to_branch: str | None = None, thought: str | None = None, latest: int | None = None
    ) -> list[Link]:
        query = select(*_columns(links, "session", "sequence", "reason_text"), texts.c.body.label("reason"))
        query = query.select_from(links.join(texts)).where(links.c.session == session)
        if to_branch is not None:
            query = query.where(links.c.to_branch == to_branch)
        if thought is not None:
            query = query.where(links.c.thought == thought)
        rows = self._connection.execute(query.order_by(links.c.sequence.desc()).limit(latest))
        return [Link(**row._mapping) for row in rows][::-1]

    def withdrawn(self, session: str, among: Collection[str]) -> list[Passage]:
        query = select(withdrawals).where(withdrawals.c.session == session, withdrawals.c.thought.in_(list(among)))
        return [Passage(row.thought, row.start, row.end) for row in self._connection.execute(query)]

    def finding(self, session: str, finding: str) -> Finding | None:
        return next(iter(read_findings(self._connection, FINDINGS.where(findings.c.id == finding), session)), None)

    def findings(
        self, session: str, *, kinds: Collection[FindingKind] = (), about: Collection[str] | None = None
    ) -> list[Finding]:
        """Findings of any status, oldest first; with `about`, those that quote one of these thoughts."""
        query = FINDINGS.order_by(findings.c.sequence)
        if kinds:
            query = query.where(findings.c.kind.in_(kinds))
        if about is not None:
            quoting = select(finding_thoughts.c.finding).where(
                finding_thoughts.c.session == session, finding_thoughts.c.thought.in_(about)
            )
            query = query.where(findings.c.id.in_(quoting))
        return read_findings(self._connection, query, session)

    def _thoughts(self, query: Executable, **parameters: object) -> list[Thought]:
        rows = [dict(row._mapping) for row in self._connection.execute(query, parameters)]
        points = read_texts(self._connection, (point for row in rows for point in row["key_points"]))
        for row in rows:
            row["key_points"] = tuple(points[point] for point in row["key_points"])
        return [Thought(**row) for row in rows]


def read_findings(connection: Connection, query: Executable, session: str) -> list[Finding]:
    rows = [dict(row._mapping) for row in connection.execute(query, {"session": session})]
    for row in rows:
        row["passages"] = tuple(Passage(**passage) for passage in row["passages"])
    return [Finding(**row) for row in rows]
