"""Reviewing one thought, in stages ordered by the models they need. Each stage commits by itself.

Modules that import numpy are imported by the stage that needs them, so that a server without models stays small.
"""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from thoughtline.checks import repeat as repetition
from thoughtline.checks import stale
from thoughtline.checks.base import CheckContext
from thoughtline.checks.circular import check as circularity
from thoughtline.checks.contradiction import check as conflicts
from thoughtline.checks.fingerprints import FingerprintFilters, fingerprints_of
from thoughtline.models.pool import Models
from thoughtline.sessions.findings import whole
from thoughtline.store.queues import Job
from thoughtline.store.store import Store, Transaction

if TYPE_CHECKING:
    from thoughtline.similarity.session_cache import VectorCache

JUDGE_CALLS_PER_THOUGHT = 5
_SCREENS_KEPT = 32

Commit = Callable[[Transaction], None]
"""A stage computes outside any transaction, and returns the derived data to store."""


class Review:
    def __init__(self, store: Store, models: Models) -> None:
        self._store = store
        self._models = models
        self._screens: OrderedDict[str, tuple[FingerprintFilters, int]] = OrderedDict()

    def run(self, job: Job) -> None:
        with self._store.read() as tx:
            session = tx.graph.session(job.session)
            subject = CheckContext(self._store, session, tx.graph.thoughts_at(job.session, [job.position])[0])
        derived = STAGES[job.stage].run(self, subject, not job.index_only)
        self._finish(job, *filter(None, [derived]), subject.commit)

    def drop_caches(self) -> None:
        vars(self).pop("_memories", None)

    def skip(self, job: Job) -> None:
        self._finish(job)

    def by_words(self, subject: CheckContext, checking: bool) -> Commit:
        session, thought = subject.session, subject.thought
        if checking:
            repetition.by_wording(subject)
            conflicts.by_fingerprint(subject, self._screen(session.id, before=thought.position))
            circularity.by_links(subject)
            with self._store.read() as tx:
                target = tx.graph.thought(session.id, thought.revises)
            if target and thought.tool != "recursive":
                stale.check(subject, target, whole(target))
        found = fingerprints_of(thought.text)
        return lambda tx: tx.derived.add_fingerprints(session.id, thought.position, found)

    def by_vectors(self, subject: CheckContext, _: bool) -> Commit:
        from thoughtline.review.derive import relate, ruled_out

        memory = self._memories.through(subject.session, subject.thought.position)
        placed = relate(self._store, memory, subject.session, subject.thought)
        spans = ruled_out(memory.reading.table, subject.thought, self._models.vector_key)

        def commit(tx: Transaction) -> None:
            placed(tx)
            tx.derived.add_rejections(subject.session.id, subject.thought.position, spans)

        return commit

    def by_judge(self, subject: CheckContext, checking: bool) -> None:
        if not checking or subject.thought.superseded:
            return
        memory = self._memories.through(subject.session, subject.thought.position)
        judge = self._models.judge.require()
        calls_before = judge.calls
        repetition.by_judge(subject, memory, judge)
        circularity.by_judge(subject, memory.reading, judge)
        conflicts.by_judge(subject, memory.reading.table, judge, JUDGE_CALLS_PER_THOUGHT - judge.calls + calls_before)

    @cached_property
    def _memories(self) -> "VectorCache":
        from thoughtline.similarity.session_cache import VectorCache

        return VectorCache(self._store, self._models)

    def _screen(self, session: str, before: int) -> FingerprintFilters:
        screen, reached = self._screens.pop(session) if session in self._screens else (FingerprintFilters(), 0)
        with self._store.read() as tx:
            screen.add(tx.derived.fingerprint_keys(session, after=reached, before=before))
        self._screens[session] = screen, max(reached, before - 1)
        if len(self._screens) > _SCREENS_KEPT:
            self._screens.popitem(last=False)
        return screen

    def _finish(self, job: Job, *commits: Commit) -> None:
        with self._store.write(durable=False) as tx:
            tx.log.hold(job.session)
            if tx.queues.advance(job, finished=job.stage == len(STAGES) - 1):
                for commit in commits:
                    commit(tx)


@dataclass(frozen=True, slots=True)
class Stage:
    models: tuple[str, ...]
    run: Callable[[Review, CheckContext, bool], Commit | None]


STAGES = (
    Stage((), Review.by_words),
    Stage(("embedder",), Review.by_vectors),
    Stage(("embedder", "judge"), Review.by_judge),
)
