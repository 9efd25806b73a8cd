"""Default options, from the environment variables that Branch Thinking reads."""

import json
import logging
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import Field

from thoughtline.graph.model import DEFAULT_CONFIDENCE
from thoughtline.graph.options import EvaluationOptions, Options, Share, merged

_log = logging.getLogger(__name__)


class Defaults(Options):
    evaluation: EvaluationOptions = EvaluationOptions()
    default_confidence: Share = DEFAULT_CONFIDENCE
    prune_threshold: Share = 0.2
    dead_end_threshold: Share = 0.3
    completion_threshold: Share = 0.8
    completion_goal_alignment: Share = 0.8
    min_word_length: int = Field(default=3, ge=1)
    top_results_count: int = Field(default=5, ge=1, le=20)


# Where each key of BRANCH_THINKING_CONFIG goes.
_CONFIG_KEYS = {
    "evaluation.weights": "evaluation.weights",
    "evaluation.quality": "evaluation.thresholds",
    "autoEvaluation.enabled": "evaluation.enabled",
    "autoEvaluation.threshold": "evaluation.suggestPivotThreshold",
    "branch.defaultConfidence": "defaultConfidence",
    "branch.pruneThreshold": "pruneThreshold",
    "branch.deadEndThreshold": "deadEndThreshold",
    "branch.completionThreshold": "completionThreshold",
    "branch.completionGoalAlignment": "completionGoalAlignment",
    "text.minWordLength": "minWordLength",
    "display.topResultsCount": "topResultsCount",
}


def read_defaults(variables: Mapping[str, str]) -> Defaults:
    """Read the defaults. A malformed value is passed over, as in the original, and logged."""
    defaults = Defaults()
    for source, path, value in _overrides(variables):
        for key in reversed(path.split(".")):
            value = {key: value}
        try:
            defaults = merged(defaults, value)
        except ValueError:
            _log.warning("Ignored %s: its value is not valid.", source)
    return defaults


def _overrides(variables: Mapping[str, str]) -> Iterator[tuple[str, str, Any]]:
    try:
        config = dict(json.loads(variables.get("BRANCH_THINKING_CONFIG") or "{}"))
    except (ValueError, TypeError, RecursionError):
        _log.warning("Ignored BRANCH_THINKING_CONFIG: it is not a JSON object.")
        config = {}
    for source, path in _CONFIG_KEYS.items():
        group, key = source.split(".")
        if isinstance(config.get(group), dict) and key in config[group]:
            yield f"{source} in BRANCH_THINKING_CONFIG", path, config[group][key]
    for name, path in (("BT_MIN_WORD_LENGTH", "minWordLength"), ("BT_PRUNE_THRESHOLD", "pruneThreshold")):
        if variables.get(name):
            yield name, path, variables[name]
    if enabled := variables.get("BT_AUTO_EVAL_ENABLED"):
        yield "BT_AUTO_EVAL_ENABLED", "evaluation.enabled", enabled.lower() == "true"
