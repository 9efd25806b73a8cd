"""What a session can be configured with."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

Share = Annotated[float, Field(ge=0, le=1)]


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", alias_generator=to_camel, validate_by_name=True)


class RecursionOptions(Options):
    max_depth: int = Field(default=5, ge=1, le=10)
    min_confidence: Share = 0.85
    max_iterations: int = Field(default=8, ge=1, le=20)


class Bands(Options):
    excellent: Share = 0.8
    good: Share = 0.6
    moderate: Share = 0.4

    @model_validator(mode="after")
    def _descend(self) -> Self:
        if not self.excellent >= self.good >= self.moderate:
            raise ValueError("must keep the order excellent ≥ good ≥ moderate")
        return self


class Weights(Options):
    coherence: Share = 0.15
    contradiction: Share = 0.15
    information_gain: Share = 0.25
    goal_alignment: Share = 0.2
    confidence_gradient: Share = 0.15
    redundancy: Share = 0.1


class EvaluationOptions(Options):
    enabled: bool = True
    suggest_pivot_threshold: Share = 0.25
    thresholds: Bands = Bands()
    weights: Weights = Weights()


Chosen = TypeVar("Chosen", bound=Options)


def merged(options: Chosen, changes: Mapping[str, Any]) -> Chosen:
    """Return the options with some values replaced, at any depth. Keys are the wire's."""

    def merge(old: Any, new: Any) -> Any:
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            return {key: merge(value, new[key]) if key in new else value for key, value in old.items()}
        return new

    return options.model_validate(merge(options.model_dump(by_alias=True), changes))
