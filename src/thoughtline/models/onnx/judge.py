"""The judge: an inference model, adapted to tell conflicts, repeats and circles in reasoning."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor

from thoughtline.models.onnx.runtime import THREADS, begin, open_session
from thoughtline.models.onnx.word_table import WordTable

ENTAILMENT, CONTRADICTION = 0, 2
GRAPH_FILE, WORDS_FILE, VOCABULARY_FILE = "judge.onnx", "words.npy", "vocabulary.model"
_OPENING, _SEPARATOR = 1, 2

# Up to this length the model's relative positions are plain distances; the graph has no log-spaced buckets.
MAX_TOKENS = 128


@dataclass(frozen=True, slots=True)
class Verdict:
    conflict: float
    same: float
    circular: float
    """Meaningful only for the question that analysis.circles words."""


def open_vocabulary(folder: Path) -> SentencePieceProcessor:
    return SentencePieceProcessor(model_proto=(folder / VOCABULARY_FILE).read_bytes())


def encode_pair(vocabulary: SentencePieceProcessor, earlier: str, later: str) -> list[int]:
    """Context comes before the claim, so a pair that is too long loses its beginnings, the longer text's first."""
    first, second, room = vocabulary.encode(earlier), vocabulary.encode(later), MAX_TOKENS - 3
    shorter = min(len(first), len(second), room // 2)
    kept = (shorter, room - shorter) if len(first) <= len(second) else (room - shorter, shorter)
    return [_OPENING, *first[-kept[0] :], _SEPARATOR, *second[-kept[1] :], _SEPARATOR]


class Judge:
    def __init__(self, folder: Path) -> None:
        self._vocabulary = open_vocabulary(folder)
        self._words = WordTable(folder / WORDS_FILE)
        self._session = open_session(folder / GRAPH_FILE, threads=THREADS)
        self._threads = ThreadPoolExecutor(3, "judge")
        self._counting = threading.Lock()
        self.calls = 0

    def compare_each(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        """Side by side, since one comparison leaves cores idle between its large multiplications."""
        begun = [begin(self._threads, self.compare, *pair) for pair in pairs]
        return [each.result() for each in begun]

    def compare(self, earlier: str, later: str) -> Verdict:
        ids = encode_pair(self._vocabulary, earlier, later)
        order = np.arange(len(ids), dtype=np.int64)
        feed = {
            "words": self._words.rows(ids),
            "offsets": order[:, None] - order + len(ids) - 1,
            "first_position": np.array([MAX_TOKENS - len(ids)], dtype=np.int64),
            "end_position": np.array([MAX_TOKENS + len(ids) - 1], dtype=np.int64),
        }
        relation, circular = self._session.run(None, feed)
        with self._counting:
            self.calls += 1
        return Verdict(float(relation[0, CONTRADICTION]), float(relation[0, ENTAILMENT]), float(circular[0, 0]))
