"""The process's models, how long they are kept, and what to tell an agent while one is missing."""

import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thoughtline.models.catalogue import models_for
from thoughtline.models.loader import ModelSlot
from thoughtline.models.onnx.runtime import return_freed_memory
from thoughtline.settings import Settings

if TYPE_CHECKING:
    from thoughtline.models.onnx.embedder import Embedder
    from thoughtline.models.onnx.judge import Judge

_MEANWHILE = {
    "embedder": "search, scores and checks go by words",
    "judge": "only word-for-word repeats and conflicts are caught",
}


def _load_embedder(folder: Path) -> "Embedder":
    from thoughtline.models.onnx.embedder import Embedder

    return Embedder(folder)


def _load_judge(folder: Path) -> "Judge":
    from thoughtline.models.onnx.judge import Judge

    return Judge(folder)


class Models:
    def __init__(self, settings: Settings, on_change: Callable[[], None]) -> None:
        embedder, judge = models_for(settings.language)
        self.vector_key = embedder.name
        """What stored vectors are filed under, so that two embedders' never mix."""
        self.embedder = ModelSlot(embedder, settings.models, _load_embedder, on_change)
        self.judge = ModelSlot(judge, settings.models, _load_judge, on_change)
        self.slots: dict[str, ModelSlot[Any]] = {"embedder": self.embedder, "judge": self.judge}
        self.on_release: Callable[[], None] = lambda: None
        self._idle_seconds = settings.model_idle_seconds
        self._used_at = 0.0
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None

    def start(self, roles: Iterable[str] = ("embedder", "judge")) -> None:
        self.keep()
        for role in roles:
            self.slots[role].start()

    def keep(self) -> None:
        """Call before using a model. It then stays loaded for the idle time."""
        with self._lock:
            self._used_at = time.monotonic()
            if self._timer is None and self._idle_seconds:
                self._look_again(self._idle_seconds)

    def _look_again(self, seconds: float) -> None:
        self._timer = threading.Timer(seconds, self._release_if_idle)
        self._timer.daemon = True
        self._timer.start()

    def _release_if_idle(self) -> None:
        with self._lock:
            left = self._used_at + self._idle_seconds - time.monotonic()
            if left > 0 or any(slot.status in {"downloading", "loading"} for slot in self.slots.values()):
                self._look_again(left if left > 0 else self._idle_seconds)
                return
            self._timer = None
            for slot in self.slots.values():
                slot.release()
            self.on_release()
        return_freed_memory()

    def ready(self, roles: Iterable[str]) -> bool:
        return all(self.slots[role].status == "ready" for role in roles)

    def explain(self, slot: ModelSlot[Any]) -> str:
        fix = " (run `thoughtline models pull`)" if slot.status == "unavailable" else ""
        return f"{slot.model.role} model {slot.status}{fix}: until it is ready, {_MEANWHILE[slot.model.role]}"

    def close(self) -> None:
        with self._lock:
            self._idle_seconds = 0
            if self._timer:
                self._timer.cancel()
        for slot in self.slots.values():
            slot.close()
