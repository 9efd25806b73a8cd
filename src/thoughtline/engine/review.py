"""Reviewing one thought, in stages ordered by the models they need. Each stage commits by itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from thoughtline.engine.models import Models
from thoughtline.graph.model import Session, Thought
from thoughtline.store.store import Store, Transaction
from thoughtline.store.work import Job

if TYPE_CHECKING:
    from thoughtline.engine.memory import Memories

Commit = Callable[[Transaction], None]
"""A stage computes outside any transaction, and returns what to store."""


@dataclass(frozen=True, slots=True)
class Stage:
    models: tuple[str, ...]
    run: Callable[["Review", Session, Thought, Job], Commit]


def _relate(review: "Review", session: Session, thought: Thought, job: Job) -> Commit:
    # Stages that need a model import numpy only once they run.
    from thoughtline.engine.relating import relate

    return relate(review.store, review.memories.through(session, thought.position), session, thought)


STAGES = (Stage(("embedder",), _relate),)


class Review:
    def __init__(self, store: Store, models: Models) -> None:
        self.store = store
        self.models = models

    @cached_property
    def memories(self) -> "Memories":
        from thoughtline.engine.memory import Memories

        return Memories(self.store, self.models.embedder.require())

    def run(self, job: Job) -> None:
        with self.store.read() as tx:
            session = tx.graph.session(job.session)
            (thought,) = tx.graph.thoughts_at(job.session, [job.position])
        self._finish(job, STAGES[job.stage].run(self, session, thought, job))

    def skip(self, job: Job) -> None:
        self._finish(job, lambda tx: None)

    def _finish(self, job: Job, commit: Commit) -> None:
        with self.store.write(durable=False) as tx:
            if tx.work.advance(job, finished=job.stage == len(STAGES) - 1):
                commit(tx)
