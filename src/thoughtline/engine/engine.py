"""The store and the reviewer that every use case works with."""

from thoughtline.engine.reviewer import Reviewer
from thoughtline.graph.options import EvaluationOptions
from thoughtline.settings import Settings
from thoughtline.store.store import Store


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.evaluation = EvaluationOptions()
        self.store = Store(settings.store)
        self.reviewer = Reviewer(self.store, settings)

    def close(self) -> None:
        self.reviewer.close()
        self.store.close()
