"""The judge: an inference model, adapted to tell conflicts, repeats and circles in reasoning."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor

from thoughtline.models.interfaces import ClaimPair, Verdict
from thoughtline.models.onnx.runtime import THREADS, begin, open_session
from thoughtline.models.onnx.word_table import WordTable

ENTAILMENT, CONTRADICTION = 0, 2
GRAPH_FILE, WORDS_FILE, VOCABULARY_FILE = "judge.onnx", "words.npy", "vocabulary.model"
_OPENING, _SEPARATOR = 1, 2

# Up to this length the model's relative positions are plain distances; the graph has no log-spaced buckets.
MAX_TOKENS = 128


def word_pair(pair: ClaimPair) -> tuple[str, str]:
    """Word two claims as the adapter was trained to read them: each after its context in brackets."""
    contexts = pair.earlier_context, " ".join(filter(None, [pair.bridge, pair.later_context]))
    first, second = (f"[{context}] " if context else "" for context in contexts)
    return first + pair.earlier, second + pair.later


def word_argument(sentences: Sequence[str]) -> tuple[str, str]:
    return "Is this circular?", " ".join(sentences)


def _calibrated(conflict: float, similarity: float | None) -> float:
    """Lower the odds of a conflict the less alike the claims are, since the model assumes a common subject."""
    if similarity is None:
        return conflict
    odds = conflict * math.exp(4 * (min(similarity, 0.75) - 0.6))
    return odds / (odds + 1 - conflict)


def open_vocabulary(folder: Path) -> SentencePieceProcessor:
    return SentencePieceProcessor(model_proto=(folder / VOCABULARY_FILE).read_bytes())


def encode_pair(vocabulary: SentencePieceProcessor, earlier: str, later: str) -> list[int]:
    """Tokenize a pair. If too long it loses its beginnings, where the context is, the longer text's first."""
    first, second, room = vocabulary.encode(earlier), vocabulary.encode(later), MAX_TOKENS - 3
    shorter = min(len(first), len(second), room // 2)
    kept = (shorter, room - shorter) if len(first) <= len(second) else (room - shorter, shorter)
    return [_OPENING, *first[-kept[0] :], _SEPARATOR, *second[-kept[1] :], _SEPARATOR]


class OnnxJudge:
    max_chars = 520

    def __init__(self, folder: Path) -> None:
        self._vocabulary = open_vocabulary(folder)
        self._words = WordTable(folder / WORDS_FILE)
        self._session = open_session(folder / GRAPH_FILE, threads=THREADS)
        self._threads = ThreadPoolExecutor(3, "judge")

    def compare(self, pairs: Sequence[ClaimPair]) -> list[Verdict]:
        # Side by side, since one comparison leaves cores idle between its large multiplications.
        begun = [begin(self._threads, self._compare, pair) for pair in pairs]
        return [future.result() for future in begun]

    def circular(self, sentences: Sequence[str]) -> float:
        return self.infer(*word_argument(sentences))[2]

    def _compare(self, pair: ClaimPair) -> Verdict:
        conflict, same, _ = self.infer(*word_pair(pair))
        return Verdict(_calibrated(conflict, pair.similarity), same)

    def infer(self, earlier: str, later: str) -> tuple[float, float, float]:
        """Return the model's raw outputs: contradiction, entailment and circularity."""
        ids = encode_pair(self._vocabulary, earlier, later)
        order = np.arange(len(ids), dtype=np.int64)
        feed = {
            "words": self._words.rows(ids),
            "offsets": order[:, None] - order + len(ids) - 1,
            "first_position": np.array([MAX_TOKENS - len(ids)], dtype=np.int64),
            "end_position": np.array([MAX_TOKENS + len(ids) - 1], dtype=np.int64),
        }
        relation, circular = self._session.run(None, feed)
        return float(relation[0, CONTRADICTION]), float(relation[0, ENTAILMENT]), float(circular[0, 0])
