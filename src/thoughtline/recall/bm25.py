"""Scores how well a document answers a query: by its words, by its meaning, and by both."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

_TYPICAL_TERMS = 60
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75
_UNSEEN = 20


class BM25:
    """BM25 as a share of the query's whole weight, so that scores mean the same from one query to the next."""

    def __init__(self, terms: Counter[str], frequencies: Mapping[str, int], documents: int) -> None:
        # In a young store every term is in most documents. Some unseen ones keep such terms worth something.
        documents += _UNSEEN
        self.weights = {}
        for term, count in terms.items():
            having = frequencies.get(term, 0)
            self.weights[term] = math.log(1 + (documents - having + 0.5) / (having + 0.5)) * 3 * count / (count + 2)
        self._whole = sum(self.weights.values())

    def score(self, terms: str) -> float:
        own = terms.split()
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * min(len(own) / _TYPICAL_TERMS, 10))
        counts = Counter(filter(self.weights.__contains__, own))
        found = sum(
            self.weights[term] * count * (_SATURATION + 1) / (count + damping) for term, count in counts.items()
        )
        return found / self._whole if found else 0.0

    def coverage(self, terms: Iterable[str]) -> float:
        """Return the share of the query's weight that these terms hold, however often each is said."""
        return sum(self.weights[term] for term in self.weights.keys() & terms) / (self._whole or 1)


def fused(by_words: float, similarity: float | None, *, verbatim: bool) -> float:
    """Fuse both scores, from 0 to 1. A document that holds the query verbatim scores above any that does not."""
    # Until a document has its vector, its words have to speak for its meaning too.
    both = by_words + (min(by_words, 1) ** 0.5 * 0.8 if similarity is None else similarity)
    share = math.tanh(0.7 * both)
    return 0.9 + 0.1 * share if verbatim else 0.9 * share
