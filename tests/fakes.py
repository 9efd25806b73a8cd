"""Stand-ins for the two models, which go by words and need no download."""

import zlib

import numpy as np

from thoughtline.models.interfaces import Verdict
from thoughtline.text.normal_form import normal_form
from thoughtline.text.words import overlap, terms
from thoughtline.vectors import DIMENSIONS


class FakeEmbedder:
    """Texts are as alike as their terms."""

    id = "fake"

    def embed(self, texts):
        rows = np.zeros((len(texts), DIMENSIONS), dtype=np.float32)
        for row, text in zip(rows, texts, strict=True):
            row[[zlib.crc32(term.encode()) % DIMENSIONS for term in terms(text) or [""]]] = 1
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


class FakeJudge:
    """Claims in nearly the same words conflict if their figures or their polarity differ, and else say the same."""

    max_chars = 520

    def __init__(self):
        self.calls = 0

    def compare(self, pairs):
        self.calls += len(pairs)
        return [self._verdict(pair.earlier, pair.later) for pair in pairs]

    def circular(self, sentences):
        self.calls += 1
        return 0.0

    def _verdict(self, earlier, later):
        first, second = normal_form(earlier), normal_form(later)
        alike = overlap(*({term for term in terms(text) if term.isalpha()} for text in (earlier, later))) >= 0.7
        differs = (first.negative, first.quantities) != (second.negative, second.quantities)
        return Verdict(conflict=0.99 * (alike and differs), same=0.99 * (alike and not differs))
