"""Work left to do: thoughts to review, and what to tell the agent. It is stored so that any process can finish it."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from sqlalchemy import bindparam, delete, func, insert, select, update

from thoughtline.graph.model import Finding
from thoughtline.store.reader import FINDINGS, as_finding
from thoughtline.store.schema import findings, pending, reminders, unsaid
from thoughtline.store.sql import Queries, among, bound, in_session

_ATTEMPTS = 3

_ADD = insert(pending).values(bound(pending, "session", "position", "stage", "index_only"))
_GIVEN_UP = pending.c.failures >= _ATTEMPTS
_JOBS = select(*pending.c["session", "position", "stage", "index_only"]).where(~_GIVEN_UP)
_RUNNABLE = _JOBS.where(pending.c.stage < bindparam("below")).limit(1)
_NEXT = _RUNNABLE.where(pending.c.session == bindparam("session")).order_by(pending.c.stage, pending.c.position)
_THIS = bound(pending, "session", "position", "stage")
_ADVANCE = update(pending).filter_by(**_THIS).values(stage=pending.c.stage + 1)
_FINISH = delete(pending).filter_by(**_THIS)
_LOWEST = select(func.min(pending.c.stage)).where(pending.c.session == bindparam("session"), ~_GIVEN_UP)
_FAILED = in_session(pending, "position").where(_GIVEN_UP, ~pending.c.index_only).order_by("position")

_UNSAID_KEYS = in_session(unsaid, "finding")
_UNSAID = FINDINGS.where(findings.c.id.in_(_UNSAID_KEYS))
_SAID = delete(unsaid).where(unsaid.c.session == bindparam("session"), among(unsaid.c.finding, "ids"))
_REMINDED = in_session(reminders, "about")


@dataclass(frozen=True, slots=True)
class Job:
    session: str
    position: int
    stage: int
    index_only: bool
    """The thought was imported with its findings, so only derived data is missing."""


class WorkQueue(Queries):
    def add(self, session: str, positions: Iterable[int], *, index_only: bool = False) -> None:
        for position in positions:
            self._sql.later(_ADD, session=session, position=position, stage=0, index_only=index_only)

    def next_job(self, session: str, below_stage: int) -> Job | None:
        return next((Job(**row) for row in self._sql.rows(_NEXT, session=session, below=below_stage)), None)

    def session_with_work(self, below_stage: int) -> str | None:
        return self._sql.execute(_RUNNABLE, below=below_stage).scalar()

    def advance(self, job: Job, *, finished: bool) -> bool:
        """Mark the job's stage done. False if another process already has."""
        this = {"pending_session": job.session, "pending_position": job.position, "pending_stage": job.stage}
        return self._sql.execute(_FINISH if finished else _ADVANCE, **this).rowcount > 0

    def count_failure(self, job: Job) -> None:
        """Note that the job failed. After a few failures it stays in the queue, and is no longer tried."""
        this = update(pending).filter_by(session=job.session, position=job.position)
        self._sql.execute(this.values(failures=pending.c.failures + 1))

    def failed_positions(self, session: str) -> list[int]:
        return list(self._sql.execute(_FAILED, session=session).scalars())

    def retry_failed(self) -> int:
        return self._sql.execute(update(pending).where(_GIVEN_UP).values(failures=0)).rowcount

    def lowest_stage(self, session: str) -> int | None:
        return self._sql.execute(_LOWEST, session=session).scalar()

    def unchecked_positions(self, session: str) -> list[int]:
        query = select(pending.c.position).where(pending.c.session == session, ~pending.c.index_only)
        return list(self._sql.execute(query.order_by(pending.c.position)).scalars())

    def say_later(self, session: str, finding: str) -> None:
        self._sql.insert_new(unsaid, session=session, finding=finding)

    def unsaid(self, session: str) -> list[Finding]:
        return [as_finding(row) for row in self._sql.rows(_UNSAID, session=session)]

    def unsaid_keys(self, session: str, prefix: str) -> list[str]:
        return sorted(
            key for key in self._sql.execute(_UNSAID_KEYS, session=session).scalars() if key.startswith(prefix)
        )

    def mark_said(self, session: str, ids: Collection[str]) -> None:
        self._sql.execute(_SAID, session=session, ids=ids)

    def reminded(self, session: str) -> set[str]:
        """The ids of the sessions already recalled, and keys such as "goal of ID" for what is done only once."""
        return set(self._sql.execute(_REMINDED, session=session).scalars())

    def mark_reminded(self, session: str, about: str) -> bool:
        """Add to what `reminded` gives. False if another call already has."""
        return self._sql.insert_new(reminders, session=session, about=about) is not None
