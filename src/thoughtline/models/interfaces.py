"""What the rest of the code needs of a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from thoughtline.vectors import Vectors


class Embedder(Protocol):
    id: str
    """Stored vectors are filed under it, so it changes whenever they would."""

    def embed(self, texts: Sequence[str]) -> Vectors: ...


@dataclass(frozen=True, slots=True)
class ClaimPair:
    earlier: str
    later: str
    earlier_context: str = ""
    later_context: str = ""
    bridge: str = ""
    """The sentence between the two that best tells whether the fact changed."""
    similarity: float | None = None
    """Of their embeddings. None where they are known to share a subject."""


@dataclass(frozen=True, slots=True)
class Verdict:
    """The chances that two claims conflict, and that they say the same."""

    conflict: float
    same: float


class Judge(Protocol):
    max_chars: int
    """The longest argument that it reads whole."""

    def compare(self, pairs: Sequence[ClaimPair]) -> list[Verdict]: ...

    def circular(self, sentences: Sequence[str]) -> float:
        """Return the chance that these sentences argue in a circle."""
