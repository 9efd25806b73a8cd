"""Work left to do: thoughts to review and warnings to say. It is stored so that any process can finish it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from thoughtline.graph.model import Finding
from thoughtline.store.graph import FINDINGS, read_findings
from thoughtline.store.schema import findings, pending, unsaid

_ADD = insert(pending)
_RUNNABLE = select(pending).where(pending.c.stage < bindparam("below")).limit(1)
_NEXT = _RUNNABLE.where(pending.c.session == bindparam("session")).order_by(pending.c.stage, pending.c.position)
_THIS = (
    (pending.c.session == bindparam("of"))
    & (pending.c.position == bindparam("at"))
    & (pending.c.stage == bindparam("done"))
)
_ADVANCE = update(pending).where(_THIS).values(stage=pending.c.stage + 1)
_FINISH = delete(pending).where(_THIS)
_LOWEST = select(func.min(pending.c.stage)).where(pending.c.session == bindparam("session"))
_UNSAID = FINDINGS.where(
    findings.c.id.in_(select(unsaid.c.finding).where(unsaid.c.session == bindparam("session")))
).order_by(findings.c.sequence)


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
        jobs = [{"session": session, "position": at, "stage": 0, "index_only": index_only} for at in positions]
        if jobs:
            self._connection.execute(_ADD, jobs)

    def next_job(self, session: str, below_stage: int) -> Job | None:
        row = self._connection.execute(_NEXT, {"session": session, "below": below_stage}).first()
        return Job(**row._mapping) if row else None

    def session_with_work(self, below_stage: int) -> str | None:
        return self._connection.scalar(_RUNNABLE, {"below": below_stage})

    def advance(self, job: Job, *, finished: bool) -> bool:
        """Mark the job's stage done. False if another process already has."""
        this = {"of": job.session, "at": job.position, "done": job.stage}
        return bool(self._connection.execute(_FINISH if finished else _ADVANCE, this).rowcount)

    def lowest_stage(self, session: str) -> int | None:
        stage: int | None = self._connection.scalar(_LOWEST, {"session": session})
        return stage

    def unchecked_positions(self, session: str) -> list[int]:
        query = select(pending.c.position).where(pending.c.session == session, ~pending.c.index_only)
        return list(self._connection.scalars(query.order_by(pending.c.position)))

    def say_later(self, session: str, finding: str) -> None:
        self.mark_said(session, [finding])
        self._connection.execute(insert(unsaid), {"session": session, "finding": finding})

    def unsaid(self, session: str) -> list[Finding]:
        return read_findings(self._connection, _UNSAID, session)

    def mark_said(self, session: str, ids: Collection[str]) -> None:
        self._connection.execute(delete(unsaid).where(unsaid.c.session == session, unsaid.c.finding.in_(ids)))
