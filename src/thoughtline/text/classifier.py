"""Scores a sentence for a few labels. Two linear classifiers vote, one on its wording and one on its vector."""

import json
import re
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from thoughtline.text.words import stem, words
from thoughtline.vectors import Vectors

_NUMBER = re.compile(r"\d")


def features(sentence: str) -> set[str]:
    said = ["#" if _NUMBER.match(word) else word for word in words(sentence)]
    pairs = (f"{first} {second}" for first, second in pairwise(["^", *said, "$"]))
    endings = (f"-{word[-2:]}" for word in said if word.endswith(("ed", "n't")))
    return {"", *said, *(stem(word) + "*" for word in said), *pairs, *endings, *"?" * sentence.endswith("?")}


class SentenceClassifier:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._by_wording = lru_cache(maxsize=2_048)(self._add_up)

    def logits(self, sentence: str, vector: Vectors | None, embedder: str) -> list[float]:
        """Score each label. With no vector, or no weights for it, by wording alone; with no words, by vector."""
        logits = self._by_wording(sentence)
        if vector is None or (head := self._heads.get(embedder)) is None:
            return logits
        by_vector: list[float] = (head[:, :-1] @ vector + head[:, -1]).tolist()
        return (
            by_vector if not sentence else [0.7 * (own + other) for own, other in zip(logits, by_vector, strict=True)]
        )

    def _add_up(self, sentence: str) -> list[float]:
        wording = self._weights["wording"]
        known = [wording[name] for name in features(sentence) if name in wording]
        return [sum(column) for column in zip(*known, strict=True)]

    @cached_property
    def _weights(self) -> dict[str, Any]:
        return dict(json.loads(self.path.read_bytes()))

    @cached_property
    def _heads(self) -> dict[str, Vectors]:
        return {name: np.array(rows, dtype=np.float32) for name, rows in self._weights.items() if name != "wording"}
