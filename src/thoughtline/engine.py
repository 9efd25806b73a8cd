"""The store and the background workers that every use case works with."""

import math

from thoughtline.defaults import read_defaults
from thoughtline.graph.model import Session
from thoughtline.graph.options import EvaluationOptions
from thoughtline.recall.indexer import Indexer
from thoughtline.review.worker import Reviewer
from thoughtline.settings import Settings
from thoughtline.store.store import Store


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.defaults = read_defaults(settings.branch_thinking)
        self.store = Store(settings.store)
        self.reviewer = Reviewer(self.store, settings, lambda: self.indexer.wake())
        self.indexer: Indexer = Indexer(self.store, self.reviewer.models)

    def catch_up(self, seconds: float) -> bool:
        """Bring the search index up to date: for about this long or, if the settings say to wait, wholly."""
        return self.indexer.catch_up(math.inf if self.settings.checks == "wait" else seconds)

    def evaluation(self, session: Session) -> EvaluationOptions:
        chosen = session.options.get("evaluation")
        return EvaluationOptions.model_validate(chosen) if chosen else self.defaults.evaluation

    def close(self) -> None:
        self.indexer.close()
        self.reviewer.close()
        self.store.close()

    def join(self) -> None:
        """After `close`. Python aborts if it exits while a thread is inside a model."""
        loaders = [slot.loader for slot in self.reviewer.models.slots.values()]
        for thread in filter(None, [*loaders, self.reviewer.worker, self.indexer.worker]):
            thread.join()
