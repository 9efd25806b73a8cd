"""Text that can be compared: by meaning if it has a vector, else by its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thoughtline.graph.model import Thought
from thoughtline.similarity.lexical import term_similarity
from thoughtline.text.statements import Statement
from thoughtline.text.words import clip, terms
from thoughtline.vectors import Vectors, centre


@dataclass(frozen=True, eq=False)
class EmbeddedText:
    text: str
    vector: Vectors | None = None

    @cached_property
    def _terms(self) -> frozenset[str]:
        return terms(self.text)

    def similarity(self, other: "EmbeddedText") -> float:
        if self.vector is None or other.vector is None:
            return term_similarity(self._terms, other._terms)
        return min(1.0, max(0.0, float(self.vector @ other.vector)))


def blend(points: Sequence[EmbeddedText]) -> EmbeddedText:
    """One point that stands for several."""
    text = "\n".join(point.text[:2_000] for point in points)
    vectors = [point.vector for point in points if point.vector is not None]
    if not vectors or len(vectors) < len(points):
        return EmbeddedText(text)
    return EmbeddedText(text, centre(np.array(vectors)))


@dataclass(frozen=True, slots=True, eq=False)
class EmbeddedStatement:
    """A statement, with the thought it was made in."""

    thought: Thought
    statement: Statement
    embedded: EmbeddedText

    @property
    def quote(self) -> str:
        return clip(self.statement.text, 200)
