"""What every feature is handed."""

from dataclasses import dataclass

from thoughtline.defaults import Defaults
from thoughtline.graph.kinds import Kinds
from thoughtline.graph.model import Session
from thoughtline.graph.options import EvaluationOptions
from thoughtline.models.pool import Models
from thoughtline.settings import Settings
from thoughtline.store.store import Store


@dataclass
class Context:
    settings: Settings
    defaults: Defaults
    store: Store
    models: Models
    kinds: Kinds

    def evaluation(self, session: Session) -> EvaluationOptions:
        chosen = session.options.get("evaluation")
        return EvaluationOptions.model_validate(chosen) if chosen else self.defaults.evaluation
