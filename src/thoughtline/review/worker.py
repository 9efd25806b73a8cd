"""The background worker that reviews recorded thoughts, and waiting for it."""

import logging
import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from thoughtline.checks.base import Stage
from thoughtline.context import Context
from thoughtline.errors import ErasedError, NotLoadedError, StoreError
from thoughtline.review.stages import NEEDS, Review
from thoughtline.store.queues import Job

_BUDGET_SECONDS = 0.18
_CONCLUDING_SECONDS = 5.0
_RESTART_SECONDS = 0.01
_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Waiter:
    session: str
    woken: threading.Event = field(default_factory=threading.Event)
    trouble: str | None = None


class Reviewer:
    """Works through the store's queue on one thread, which sleeps until a call or a model wakes it."""

    def __init__(self, ctx: Context, review: Review) -> None:
        self._ctx = ctx
        self._review = review
        self._lock = threading.Lock()
        """Guards the two collections below, and is never held while the store is used."""
        self._wanted: dict[str, None] = {}
        self._waiters: set[_Waiter] = set()
        self._awake = threading.Event()
        self._sweep = threading.Event()
        self._closed = False
        self.worker: threading.Thread | None = None
        ctx.models.listeners.append(self._model_changed)

    def wait(
        self, session: str, *, concluding: bool = False, needs: Sequence[str] = (), since: float | None = None
    ) -> str | None:
        """Wait for the session's review and for the models in `needs`. Returns what is still missing, if anything.

        The settings say how long, counted from `since` on the monotonic clock.
        """
        models = self._ctx.models
        if not models.enabled:
            return None
        patience = _CONCLUDING_SECONDS if concluding else _BUDGET_SECONDS
        deadline = math.inf if self._ctx.settings.checks == "wait" else (since or time.monotonic()) + patience
        with self._waiting(session) as waiter:
            while not (self._closed or waiter.trouble):
                models.start()
                with self._ctx.store.read() as tx:
                    stage = tx.queues.lowest_stage(session)
                missing = models.missing(needs if stage is None else NEEDS[Stage(stage)])
                if stage is None and missing is None:
                    return None
                if missing is None:
                    self._want(session)
                remaining = deadline - time.monotonic()
                if missing and missing.status == "idle" and remaining > 0:
                    waiter.woken.wait(_RESTART_SECONDS)
                    continue  # It was released just after it was started.
                if missing and missing.status != "ready" and (remaining <= 0 or not models.is_coming(missing)):
                    return models.explain(missing)
                if remaining <= 0:
                    return "pending: go on; any findings will come with a later reply"
                waiter.woken.wait(min(remaining, threading.TIMEOUT_MAX))
                waiter.woken.clear()
        return waiter.trouble or "pending: the server is stopping"

    def close(self) -> None:
        self._closed = True
        self._awake.set()
        self._notify()

    @contextmanager
    def _waiting(self, session: str) -> Iterator[_Waiter]:
        with self._lock:
            self._waiters.add(waiter := _Waiter(session))
            if self.worker is None:
                self.worker = threading.Thread(target=self._work, name="reviewer", daemon=True)
                self.worker.start()
        try:
            yield waiter
        finally:
            with self._lock:
                self._waiters.remove(waiter)

    def _want(self, session: str) -> None:
        with self._lock:
            self._wanted[session] = None
        self._awake.set()

    def _notify(self, session: str | None = None, trouble: str | None = None) -> None:
        """Wake those who wait for this session or, without one, for any."""
        with self._lock:
            for waiter in self._waiters:
                if session in {None, waiter.session}:
                    waiter.trouble = waiter.trouble or trouble
                    waiter.woken.set()

    def _model_changed(self) -> None:
        # What other processes left unfinished may have been waiting for just this model.
        self._sweep.set()
        self._awake.set()
        self._notify()

    def _work(self) -> None:
        while self._awake.wait() and not self._closed:
            self._awake.clear()
            try:
                while not self._closed and (job := self._next_job()):
                    self._run(job)
                    self._notify(job.session)
            except StoreError as error:
                self._notify(trouble=f"pending: {str(error).partition(' (')[0]}")
            except Exception:  # noqa: BLE001 - the next call must find the worker alive
                _log.exception("Reviewing failed")
                self._notify(trouble="pending: the checks hit a bug; see the server's log")

    def _next_job(self) -> Job | None:
        """Pick a job. Sessions that callers have asked about take turns; leftovers come after."""
        if not self._ctx.models.embedder.loaded:
            self._review.vectors.clear()
        while self._wanted:
            with self._lock:
                del self._wanted[session := next(iter(self._wanted))]
            with self._ctx.store.read() as tx:
                job = tx.queues.next_job(session, self._blocked_stage())
            if job:
                self._want(session)
                return job
            # Another process may have finished the work that a caller is waiting for.
            self._notify(session)
        if self._sweep.is_set():
            self._sweep.clear()
            with self._ctx.store.read() as tx:
                if leftover := tx.queues.session_with_work(self._blocked_stage()):
                    self._sweep.set()
                    return tx.queues.next_job(leftover, self._blocked_stage())
        return None

    def _blocked_stage(self) -> int:
        """Return the first stage that lacks a model. A model may arrive at any moment, so ask for each job."""
        return next((stage for stage in Stage if self._ctx.models.missing(NEEDS[stage])), len(Stage))

    def _run(self, job: Job) -> None:
        self._ctx.models.keep()
        try:
            self._review.run(job)
        except StoreError:
            raise
        except Exception as error:  # noqa: BLE001 - one text that breaks a check must not hold up the later ones
            released = isinstance(error, NotLoadedError) and NEEDS[Stage(job.stage)]
            if released or isinstance(error, ErasedError):
                return  # The job waits for its model to come back, or has gone with its session.
            _log.exception("Reviewing a thought failed")
            with self._ctx.store.write(durable=False) as tx:
                tx.queues.count_failure(job)
