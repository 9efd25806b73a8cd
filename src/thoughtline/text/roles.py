"""Classifies a sentence as a constraint, a decision, something ruled out, an open issue, or none of these.

evaluation/train_roles.py fits the weights.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, get_args

from thoughtline.text.classifier import SentenceClassifier
from thoughtline.vectors import Vectors

Role = Literal["constraint", "decision", "rejection", "issue", "other"]
ROLES: tuple[Role, ...] = get_args(Role)
CLASSIFIER = SentenceClassifier(Path(__file__).with_name("role_weights.json"))


def roles(sentence: str, vector: Vectors | None = None, embedder: str = "") -> Mapping[Role, float]:
    """Return the chance of each role."""
    logits = CLASSIFIER.logits(sentence, vector, embedder)
    odds = [math.exp(logit - max(logits)) for logit in logits]
    return {role: weight / sum(odds) for role, weight in zip(ROLES, odds, strict=True)}
