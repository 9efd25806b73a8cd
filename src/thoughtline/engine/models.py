"""The process's models, and what to tell an agent while one is missing."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thoughtline.language.catalogue import models_for
from thoughtline.language.model_slot import ModelSlot
from thoughtline.settings import Settings

if TYPE_CHECKING:
    from thoughtline.language.embedder import Embedder
    from thoughtline.language.judge import Judge

_MEANWHILE = {
    "embedder": "search, scores and checks go by words",
    "judge": "only word-for-word repeats and conflicts are caught",
}


def _load_embedder(folder: Path) -> "Embedder":
    from thoughtline.language.embedder import Embedder

    return Embedder(folder)


def _load_judge(folder: Path) -> "Judge":
    from thoughtline.language.judge import Judge

    return Judge(folder)


class Models:
    def __init__(self, settings: Settings, on_change: Callable[[], None]) -> None:
        embedder, judge = models_for(settings.language)
        self.vector_key = embedder.name
        """What stored vectors are filed under, so that two embedders' never mix."""
        self.embedder = ModelSlot(embedder, settings.models, _load_embedder, on_change)
        self.judge = ModelSlot(judge, settings.models, _load_judge, on_change)
        self.slots: dict[str, ModelSlot[Any]] = {"embedder": self.embedder, "judge": self.judge}

    def start(self) -> None:
        for slot in self.slots.values():
            slot.start()

    def ready(self, roles: Iterable[str]) -> bool:
        return all(self.slots[role].status == "ready" for role in roles)

    def explain(self, slot: ModelSlot[Any]) -> str:
        fix = " (run `thoughtline models pull`)" if slot.status == "unavailable" else ""
        return f"{slot.model.role} model {slot.status}{fix}: until it is ready, {_MEANWHILE[slot.model.role]}"

    def close(self) -> None:
        for slot in self.slots.values():
            slot.close()
