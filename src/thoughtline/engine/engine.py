"""The store and the reviewer that every use case works with."""

from thoughtline.engine.defaults import read_defaults
from thoughtline.engine.reviewer import Reviewer
from thoughtline.graph.model import Session
from thoughtline.graph.options import EvaluationOptions
from thoughtline.settings import Settings
from thoughtline.store.store import Store


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.defaults = read_defaults(settings.branch_thinking)
        self.store = Store(settings.store)
        self.reviewer = Reviewer(self.store, settings)

    def evaluation(self, session: Session) -> EvaluationOptions:
        chosen = session.options.get("evaluation")
        return EvaluationOptions.model_validate(chosen) if chosen else self.defaults.evaluation

    def close(self) -> None:
        self.reviewer.close()
        self.store.close()
