"""A search that was asked for: each session found, with its lesson and the passage that matched."""

from dataclasses import dataclass

from thoughtline.engine import Engine
from thoughtline.errors import ErasedError
from thoughtline.graph.model import Scope, Thought
from thoughtline.recall import ranking as retrieval
from thoughtline.recall import summary as lessons
from thoughtline.recall.summary_text import Lesson
from thoughtline.text.search_terms import excerpt

_INDEXING_SECONDS = 1.0
_PASSAGE_CHARS = 160


@dataclass(frozen=True, slots=True)
class Recollection:
    lesson: Lesson
    score: float
    thought: Thought | None
    """The one that matched, unless a goal or a reason did."""
    standing: str
    """What became of that thought: "revised", "dead end", or "" if it stands."""
    passage: str


def recollect(engine: Engine, scope: Scope, query: str, limit: int) -> tuple[list[Recollection], str | None]:
    """Also says what the search had to do without."""
    missing = engine.reviewer.await_embedder()
    if not engine.catch_up(_INDEXING_SECONDS):
        missing = missing or "still indexing: some sessions are missing, or are found by words alone"
    found = []
    hits = retrieval.search(engine, scope, query, limit)
    with engine.store.read() as tx:
        for hit in hits:
            try:
                lesson = lessons.lesson(tx, tx.graph.session(hit.note.session))
            except ErasedError:
                continue
            thought, standing = lessons.standing_of(tx, hit.note) or (None, "")
            found.append(
                Recollection(lesson, hit.score, thought, standing, excerpt(hit.note.text, query, _PASSAGE_CHARS))
            )
    return found, missing
