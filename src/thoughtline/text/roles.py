"""Classifies a sentence as a constraint, a decision, something ruled out, an open issue, or none of these.

Two linear classifiers vote, one on the sentence's wording and one on its vector. evaluation/train_roles.py fits them.
"""

import json
import math
import re
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from thoughtline.text.words import stem, words
from thoughtline.vectors import Vectors

Role = Literal["constraint", "decision", "rejection", "issue", "other"]
ROLES: tuple[Role, ...] = get_args(Role)
WEIGHTS = Path(__file__).with_name("role_weights.json")

_NUMBER = re.compile(r"\d")


def features(sentence: str) -> set[str]:
    said = ["#" if _NUMBER.match(word) else word for word in words(sentence)]
    pairs = (f"{first} {second}" for first, second in pairwise(["^", *said, "$"]))
    endings = (f"-{word[-2:]}" for word in said if word.endswith(("ed", "n't")))
    return {"", *said, *(stem(word) + "*" for word in said), *pairs, *endings, *"?" * sentence.endswith("?")}


def roles(sentence: str, vector: Vectors | None = None, embedder: str = "") -> Mapping[Role, float]:
    """Return the chance of each role. Without a vector, or weights for its embedder, by wording alone."""
    wording = _weights()["wording"]
    known = [wording[name] for name in features(sentence) if name in wording]
    logits = [sum(column) for column in zip(*known, strict=True)]
    if vector is not None and embedder in _weights():
        matrix, bias = _vector_head(embedder)
        logits = [0.7 * (own + other) for own, other in zip(logits, (matrix @ vector + bias).tolist(), strict=True)]
    odds = [math.exp(logit - max(logits)) for logit in logits]
    return {role: weight / sum(odds) for role, weight in zip(ROLES, odds, strict=True)}


@cache
def _weights() -> dict[str, Any]:
    return dict(json.loads(WEIGHTS.read_bytes()))


@cache
def _vector_head(embedder: str) -> tuple[Vectors, Vectors]:
    head = np.array(_weights()[embedder], dtype=np.float32)
    return head[:, :-1], head[:, -1]
