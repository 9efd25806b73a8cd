"""Work left to do: thoughts to review, and what to tell the agent. It is stored so that any process can finish it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from thoughtline.graph.model import Finding
from thoughtline.store.backends.prepared import Prepared, among
from thoughtline.store.reader import FINDINGS, read_findings
from thoughtline.store.schema import findings, pending, reminders, unsaid

_ADD = Prepared(insert(pending))
_RUNNABLE = select(pending).where(pending.c.stage < bindparam("below")).limit(1)
_ANY = Prepared(_RUNNABLE)
_NEXT = Prepared(
    _RUNNABLE.where(pending.c.session == bindparam("session")).order_by(pending.c.stage, pending.c.position)
)
_THIS = (
    (pending.c.session == bindparam("of"))
    & (pending.c.position == bindparam("at"))
    & (pending.c.stage == bindparam("done"))
)
_ADVANCE = Prepared(update(pending).where(_THIS).values(stage=pending.c.stage + 1))
_FINISH = Prepared(delete(pending).where(_THIS))
_LOWEST = Prepared(select(func.min(pending.c.stage)).where(pending.c.session == bindparam("session")))

_WAITING = unsaid.c.session == bindparam("session")
_UNSAID = Prepared(
    FINDINGS.where(findings.c.id.in_(select(unsaid.c.finding).where(_WAITING))).order_by(findings.c.sequence)
)
_SAY_LATER = Prepared.inserting(unsaid, lambda insert: insert.on_conflict_do_nothing())
_SAID = Prepared(delete(unsaid).where(_WAITING, among(unsaid.c.finding, "ids")))
_REMINDED = Prepared(select(reminders.c.about).where(reminders.c.session == bindparam("session")))
_REMIND = Prepared.inserting(reminders, lambda insert: insert.on_conflict_do_nothing())


@dataclass(frozen=True, slots=True)
class Job:
    session: str
    position: int
    stage: int
    index_only: bool
    """The thought was imported with its findings, so only derived data is missing."""


class WorkQueue:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, session: str, positions: Iterable[int], *, index_only: bool = False) -> None:
        for position in positions:
            _ADD.run(self._connection, {"session": session, "position": position, "stage": 0, "index_only": index_only})

    def next_job(self, session: str, below_stage: int) -> Job | None:
        row = _NEXT.first(self._connection, {"session": session, "below": below_stage})
        return Job(**row) if row else None

    def session_with_work(self, below_stage: int) -> str | None:
        session: str | None = _ANY.scalar(self._connection, {"below": below_stage})
        return session

    def advance(self, job: Job, *, finished: bool) -> bool:
        """Mark the job's stage done. False if another process already has."""
        this = {"of": job.session, "at": job.position, "done": job.stage}
        return (_FINISH if finished else _ADVANCE).changes(self._connection, this)

    def lowest_stage(self, session: str) -> int | None:
        stage: int | None = _LOWEST.scalar(self._connection, {"session": session})
        return stage

    def unchecked_positions(self, session: str) -> list[int]:
        query = select(pending.c.position).where(pending.c.session == session, ~pending.c.index_only)
        return list(self._connection.scalars(query.order_by(pending.c.position)))

    def say_later(self, session: str, finding: str) -> None:
        _SAY_LATER.run(self._connection, {"session": session, "finding": finding})

    def unsaid(self, session: str) -> list[Finding]:
        return read_findings(self._connection, _UNSAID, session=session)

    def mark_said(self, session: str, ids: Collection[str]) -> None:
        _SAID.run(self._connection, {"session": session, "ids": ids})

    def reminded(self, session: str) -> set[str]:
        """The sessions that this one has been told of. Itself among them means that its opening was looked up."""
        return {row["about"] for row in _REMINDED.rows(self._connection, {"session": session})}

    def mark_reminded(self, session: str, about: str) -> bool:
        """False if another call already has."""
        return _REMIND.changes(self._connection, {"session": session, "about": about})
