"""Reading sessions and their parts from the projected tables."""

from collections.abc import Collection, Iterable
from typing import Any

from sqlalchemy import Connection, Integer, bindparam, func, or_, select, true

from thoughtline.errors import ErasedError
from thoughtline.graph.model import (
    CONCLUDING_KINDS,
    RESTATEMENT,
    Branch,
    Finding,
    FindingKind,
    Link,
    Passage,
    Session,
    Thought,
)
from thoughtline.store.backends.prepared import Prepared, among
from thoughtline.store.schema import branches, finding_thoughts, findings, links, sessions, texts, thoughts, withdrawals
from thoughtline.store.texts import read_texts

_END = 2**31 - 1
_COUNT, _SKIP = bindparam("count", type_=Integer), bindparam("skip", type_=Integer)


def _columns(table: Any, *without: str) -> list[Any]:
    return [column for column in table.c if column.name not in without]


def _body(text: Any, name: str) -> Any:
    return select(texts.c.body).where(texts.c.id == text).scalar_subquery().label(name)


SESSIONS = select(*_columns(sessions, "goal_text", "event_count"), _body(sessions.c.goal_text, "goal"))
FINDINGS = select(*_columns(findings, "session", "sequence")).where(findings.c.session == bindparam("session"))

_SESSION = Prepared(SESSIONS.where(sessions.c.id == bindparam("session")))
_BRANCHES = select(
    *_columns(branches, "session", "sequence", "reason_text", "prompt_text"),
    _body(branches.c.reason_text, "state_reason"),
    _body(branches.c.prompt_text, "prompt"),
).where(branches.c.session == bindparam("session"))
_BRANCH = Prepared(_BRANCHES.where(branches.c.name == bindparam("name")))
_BRANCHES_IN_ORDER = Prepared(_BRANCHES.order_by(branches.c.sequence))
_SIDE_BRANCHES = Prepared(
    select(branches.c.name)
    .where(branches.c.session == bindparam("session"), branches.c.sequence > 1)
    .order_by(branches.c.sequence.desc())
    .limit(500)
)

_THOUGHTS = select(*_columns(thoughts, "session", "text"), _body(thoughts.c.text, "text")).where(
    thoughts.c.session == bindparam("session")
)
_IN_BRANCH = thoughts.c.branch == bindparam("branch")
_LATEST_FIRST = _THOUGHTS.where(thoughts.c.position < bindparam("before")).order_by(thoughts.c.position.desc())
_AT = Prepared(_THOUGHTS.where(among(thoughts.c.position, "positions")).order_by(thoughts.c.position))
_NAMED = Prepared(_THOUGHTS.where(among(thoughts.c.id, "ids")))
_NUMBERED = Prepared(
    _THOUGHTS.where(thoughts.c.number == bindparam("number"))
    .order_by(_IN_BRANCH.desc(), thoughts.c.position.desc())
    .limit(1)
)
_RECENT = Prepared(_LATEST_FIRST.limit(_COUNT))
_RECENT_IN_BRANCH = Prepared(_LATEST_FIRST.where(_IN_BRANCH).limit(_COUNT))
_RECENT_REVISIONS = Prepared(_LATEST_FIRST.where(thoughts.c.is_revision == true()).limit(_COUNT))
_OWN_BRANCH = select(branches.c.name).where(branches.c.session == bindparam("session"))
_LIVE = (
    _THOUGHTS.where(thoughts.c.position > bindparam("after"), ~thoughts.c.superseded)
    .where(func.coalesce(thoughts.c.kind, "") != RESTATEMENT)
    .where(thoughts.c.branch.not_in(_OWN_BRANCH.where(branches.c.state == "dead_end")))
    .order_by(thoughts.c.position.desc())
    .limit(1)
)
_COMPLETED = _OWN_BRANCH.where(branches.c.state == "completed", branches.c.merged_into.is_(None))
_STANDING = {
    False: Prepared(_LIVE),
    True: Prepared(_LIVE.where(or_(among(func.lower(thoughts.c.kind), "kinds"), thoughts.c.branch.in_(_COMPLETED)))),
}
_PAGE = Prepared(_THOUGHTS.where(thoughts.c.position > _SKIP).order_by(thoughts.c.position).limit(_COUNT))
_PAGE_OF_BRANCH = Prepared(_THOUGHTS.where(_IN_BRANCH).order_by(thoughts.c.position).limit(_COUNT).offset(_SKIP))

_LINKS = (
    select(*_columns(links, "session", "sequence", "reason_text"), _body(links.c.reason_text, "reason"))
    .where(links.c.session == bindparam("session"))
    .order_by(links.c.sequence.desc())
    .limit(_COUNT)
)
_ALL_LINKS = Prepared(_LINKS)
_LINKS_TO = Prepared(_LINKS.where(links.c.to_branch == bindparam("key")))
_LINKS_FROM = Prepared(_LINKS.where(links.c.thought == bindparam("key")))

_WITHDRAWN = Prepared(
    select(withdrawals.c.thought, withdrawals.c.start, withdrawals.c.end).where(
        withdrawals.c.session == bindparam("session"), among(withdrawals.c.thought, "ids")
    )
)
_OF_KINDS = FINDINGS.where(or_(bindparam("any", type_=Integer) == 1, among(findings.c.kind, "kinds")))
_QUOTING = select(finding_thoughts.c.finding).where(
    finding_thoughts.c.session == bindparam("session"), among(finding_thoughts.c.thought, "ids")
)
_FINDING = Prepared(FINDINGS.where(findings.c.id == bindparam("id")))
_ALL_FINDINGS = Prepared(_OF_KINDS.order_by(findings.c.sequence))
_FINDINGS_ABOUT = Prepared(_OF_KINDS.where(findings.c.id.in_(_QUOTING)).order_by(findings.c.sequence))


class GraphReader:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def session(self, session: str) -> Session:
        if row := _SESSION.first(self._connection, {"session": session}):
            return Session(**row)
        raise ErasedError(session)

    def branch(self, session: str, name: str) -> Branch | None:
        row = _BRANCH.first(self._connection, {"session": session, "name": name})
        return Branch(**row) if row else None

    def branches(self, session: str) -> list[Branch]:
        return [Branch(**row) for row in _BRANCHES_IN_ORDER.rows(self._connection, {"session": session})]

    def latest_side_branches(self, session: str) -> list[str]:
        """The names of more than a reply can hold, oldest first."""
        return [row["name"] for row in reversed(_SIDE_BRANCHES.rows(self._connection, {"session": session}))]

    def thought(self, session: str, thought: str | None) -> Thought | None:
        return self.thoughts_by_id(session, [thought]).get(thought) if thought else None

    def thoughts_by_id(self, session: str, ids: Iterable[str]) -> dict[str, Thought]:
        wanted = {each for each in ids if each.isalnum()}
        return {each.id: each for each in self._thoughts(_NAMED, session=session, ids=wanted)} if wanted else {}

    def thoughts_at(self, session: str, positions: Iterable[int]) -> list[Thought]:
        return self._thoughts(_AT, session=session, positions=positions)

    def thought_numbered(self, session: str, number: int, branch: str) -> Thought | None:
        """The step an agent on `branch` means by `number`: the latest on that branch, else the latest anywhere."""
        return next(iter(self._thoughts(_NUMBERED, session=session, number=number, branch=branch)), None)

    def recent_thoughts(
        self, session: str, count: int, *, branch: str | None = None, before: int = _END
    ) -> list[Thought]:
        """The last `count` thoughts before a position, oldest first."""
        query = _RECENT if branch is None else _RECENT_IN_BRANCH
        return self._thoughts(query, session=session, count=count, before=before, branch=branch)[::-1]

    def latest_standing(self, session: str, after: int, *, concluding: bool) -> Thought | None:
        """The last thought past a position that is neither revised nor on a dead end. With `concluding`, it must also
        be of a concluding kind or on a completed branch.
        """
        return next(
            iter(self._thoughts(_STANDING[concluding], session=session, after=after, kinds=CONCLUDING_KINDS)), None
        )

    def recent_revisions(self, session: str, count: int) -> list[Thought]:
        return self._thoughts(_RECENT_REVISIONS, session=session, count=count, before=_END)[::-1]

    def thoughts(self, session: str, *, branch: str | None = None, skip: int = 0, count: int = _END) -> list[Thought]:
        query = _PAGE if branch is None else _PAGE_OF_BRANCH
        return self._thoughts(query, session=session, branch=branch, skip=skip, count=count)

    def unpruned_positions(self, session: str) -> list[int]:
        pruned = select(branches.c.name).where(branches.c.session == session, branches.c.state_cause == "prune")
        query = select(thoughts.c.position).where(thoughts.c.session == session, thoughts.c.branch.not_in(pruned))
        return list(self._connection.scalars(query.order_by(thoughts.c.position)))

    def spans(self, session: str) -> dict[str, tuple[int, int]]:
        """The positions of each branch's first and last thought."""
        ends = select(thoughts.c.branch, func.min(thoughts.c.position), func.max(thoughts.c.position))
        rows = self._connection.execute(ends.where(thoughts.c.session == session).group_by(thoughts.c.branch))
        return {branch: (first, last) for branch, first, last in rows}

    def confidences(self, session: str, count: int) -> list[tuple[int, int, float]]:
        """The latest that were stated, oldest first, each after its thought's position and number."""
        query = select(thoughts.c.position, thoughts.c.number, thoughts.c.confidence)
        query = query.where(thoughts.c.session == session, thoughts.c.confidence.is_not(None))
        return [
            tuple(row) for row in self._connection.execute(query.order_by(thoughts.c.position.desc()).limit(count))
        ][::-1]

    def mean_confidence(self, session: str, default: float) -> float:
        query = select(func.avg(func.coalesce(thoughts.c.confidence, default))).where(thoughts.c.session == session)
        return float(self._connection.scalar(query) or 0)

    def links(
        self, session: str, *, to_branch: str | None = None, thought: str | None = None, latest: int = _END
    ) -> list[Link]:
        """All of them, or those to one branch, or those from one thought."""
        query = _LINKS_TO if to_branch else _LINKS_FROM if thought else _ALL_LINKS
        rows = query.rows(self._connection, {"session": session, "key": to_branch or thought, "count": latest})
        return [Link(**row) for row in reversed(rows)]

    def withdrawn(self, session: str, among: Collection[str]) -> list[Passage]:
        return [Passage(**row) for row in _WITHDRAWN.rows(self._connection, {"session": session, "ids": among})]

    def finding(self, session: str, finding: str) -> Finding | None:
        return next(iter(read_findings(self._connection, _FINDING, session=session, id=finding)), None)

    def findings(
        self, session: str, *, kinds: Collection[FindingKind] = (), about: Collection[str] | None = None
    ) -> list[Finding]:
        """Findings of any status, oldest first; with `about`, those that quote one of these thoughts."""
        query = _ALL_FINDINGS if about is None else _FINDINGS_ABOUT
        return read_findings(self._connection, query, session=session, any=int(not kinds), kinds=kinds, ids=about)

    def _thoughts(self, query: Prepared, **parameters: object) -> list[Thought]:
        rows = query.rows(self._connection, parameters)
        points = read_texts(self._connection, (point for row in rows for point in row["key_points"]))
        for row in rows:
            row["key_points"] = tuple(points[point] for point in row["key_points"])
        return [Thought(**row) for row in rows]


def read_findings(connection: Connection, query: Prepared, **parameters: object) -> list[Finding]:
    rows = query.rows(connection, parameters)
    for row in rows:
        row["passages"] = tuple(Passage(**passage) for passage in row["passages"])
    return [Finding(**row) for row in rows]
