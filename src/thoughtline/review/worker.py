"""The background worker that reviews recorded thoughts, and waiting for it."""

import logging
import math
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from thoughtline.errors import ErasedError, StoreError
from thoughtline.models.loader import ModelSlot
from thoughtline.models.pool import Models
from thoughtline.review.stages import STAGES, Review
from thoughtline.settings import Settings
from thoughtline.store.queues import Job
from thoughtline.store.store import Store

_BUDGET_SECONDS = 0.18
_CONCLUDING_SECONDS = 5.0
_log = logging.getLogger(__name__)


class Reviewer:
    """The queue is in the store. The worker sleeps until a call or a model wakes it: it never polls."""

    def __init__(self, store: Store, settings: Settings, on_model_change: Callable[[], None]) -> None:
        self._on_model_change = on_model_change
        self._store = store
        self._mode = settings.checks
        self.models = Models(settings, self._model_changed)
        self._review = Review(store, self.models)
        self.models.on_release = self._review.drop_caches
        self._changed = threading.Condition()
        self._awake = threading.Event()
        self._wanted: dict[str, None] = {}
        self._troubles: dict[str, str] = {}
        self._sweep = False
        self._closed = False
        self.worker: threading.Thread | None = None

    def wait(
        self, session: str, *, concluding: bool = False, needs: Sequence[str] = (), since: float | None = None
    ) -> str | None:
        """Wait, as long as the settings allow, for the session's review. Returns what is still missing, if anything.

        The time counts from `since`, a reading of the monotonic clock.
        """
        if self._mode == "off":
            return None
        patience = math.inf if self._mode == "wait" else _CONCLUDING_SECONDS if concluding else _BUDGET_SECONDS
        deadline = (since or time.monotonic()) + patience
        self.models.start()
        with self._changed:
            self._want(session)
            while not self._closed:
                if trouble := self._troubles.pop(session, None):
                    return trouble
                with self._store.read() as tx:
                    stage = tx.queues.lowest_stage(session)
                awaited = self._awaited_model(stage, needs)
                if stage is None and awaited is None:
                    return None
                remaining = deadline - time.monotonic()
                if remaining <= 0 or (awaited and not self._worth_waiting_for(awaited)):
                    return (
                        self.models.explain(awaited)
                        if awaited
                        else "pending: go on; any findings will come with a later reply"
                    )
                if awaited is None:
                    self._want(session)
                self._changed.wait(min(remaining, threading.TIMEOUT_MAX))
        return "pending: the server is stopping"

    def await_embedder(self) -> str | None:
        """Wait for it to load, since a search is all about it. Returns why it is missing, if it is."""
        if self._mode == "off":
            return None
        slot = self.models.embedder
        self.models.start(["embedder"])
        with self._changed:
            patience = None if self._mode == "wait" else _CONCLUDING_SECONDS
            self._changed.wait_for(lambda: self._closed or not self._worth_waiting_for(slot), patience)
        return None if slot.status == "ready" else self.models.explain(slot)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._awake.set()
            self._changed.notify_all()
        self.models.close()

    def _awaited_model(self, stage: int | None, needs: Sequence[str]) -> ModelSlot[Any] | None:
        """The model that holds up the next stage or, once the review is done, the caller's own command."""
        slots = (self.models.slots[role] for role in (needs if stage is None else STAGES[stage].models))
        return next((slot for slot in slots if slot.status != "ready"), None)

    def _worth_waiting_for(self, slot: ModelSlot[Any]) -> bool:
        return slot.status == "loading" or (slot.status == "downloading" and self._mode == "wait")

    def _want(self, session: str) -> None:
        if self.worker is None:
            self.worker = threading.Thread(target=self._work, name="reviewer", daemon=True)
            self.worker.start()
        self._wanted[session] = None
        self._awake.set()

    def _model_changed(self) -> None:
        self.models.keep()
        self._on_model_change()
        with self._changed:
            # What other processes left unfinished may have been waiting for just this model.
            self._sweep = True
            self._awake.set()
            self._changed.notify_all()

    def _work(self) -> None:
        while self._awake.wait() and not self._closed:
            try:
                if job := self._next_job():
                    self._run(job)
            except StoreError as error:
                with self._changed:
                    self._troubles |= dict.fromkeys(self._wanted, f"pending: {error.args[0].partition(' (')[0]}")
                    self._wanted.clear()
                    self._sweep = False
                    self._changed.notify_all()

    def _next_job(self) -> Job | None:
        """Sessions that callers are waiting on take turns; leftovers come after."""
        self.models.keep()
        with self._changed, self._store.read() as tx:
            runnable = next((at for at, stage in enumerate(STAGES) if not self.models.ready(stage.models)), len(STAGES))
            for session in list(self._wanted):
                del self._wanted[session]
                if job := tx.queues.next_job(session, runnable):
                    self._wanted[session] = None
                    return job
            if self._sweep and (leftover := tx.queues.session_with_work(runnable)):
                return tx.queues.next_job(leftover, runnable)
            self._sweep = False
            if not self._closed:
                self._awake.clear()
            # Another process may have finished the work that a caller is waiting for.
            self._changed.notify_all()
            return None

    def _run(self, job: Job) -> None:
        trouble = None
        try:
            self._review.run(job)
        except StoreError:
            raise
        except ErasedError:
            pass
        except Exception:  # noqa: BLE001 - one text that breaks a check must not hold up the later ones
            _log.exception("Reviewing a thought failed")
            trouble = "a thought could not be checked: see the server's log"
            self._review.skip(job)
        with self._changed:
            if trouble:
                self._troubles[job.session] = trouble
            self._changed.notify_all()
