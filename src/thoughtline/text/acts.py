"""Scores what a sentence does, such as setting a rule or claiming success. It may do several things, or none.

The scores only choose what the judge reads. evaluation/train_acts.py fits the weights.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, get_args

from thoughtline.text.classifier import SentenceClassifier
from thoughtline.vectors import Vectors

Act = Literal["rule", "failed attempt", "bad result", "action", "success", "change"]
ACTS: tuple[Act, ...] = get_args(Act)
CLASSIFIER = SentenceClassifier(Path(__file__).with_name("act_weights.json"))


def acts(sentence: str, vector: Vectors | None = None, embedder: str = "") -> Mapping[Act, float]:
    """Return the log odds of each act."""
    return dict(zip(ACTS, CLASSIFIER.logits(sentence, vector, embedder), strict=True))
