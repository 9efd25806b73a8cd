"""A search that was asked for: each session found, with its lesson and the passage that matched."""

from dataclasses import dataclass

from thoughtline.engine import Engine
from thoughtline.errors import ErasedError
from thoughtline.graph.model import Scope, Thought
from thoughtline.recall.ranking import search
from thoughtline.recall.summary import standing_of, summarise
from thoughtline.recall.summary_text import Summary
from thoughtline.text.search_terms import excerpt

_INDEXING_SECONDS = 1.0
_PASSAGE_CHARS = 160


@dataclass(frozen=True, slots=True)
class SearchResult:
    summary: Summary
    score: float
    thought: Thought | None
    """The one that matched, unless a goal or a reason did."""
    standing: str
    """What became of that thought: "revised", "dead end", or "" if it stands."""
    passage: str


def search_sessions(engine: Engine, scope: Scope, query: str, limit: int) -> tuple[list[SearchResult], str | None]:
    """Also says what the search had to do without."""
    missing = engine.reviewer.await_embedder()
    if not engine.catch_up(_INDEXING_SECONDS):
        missing = missing or "still indexing: some sessions are missing, or are found by words alone"
    found = []
    hits = search(engine, scope, query, limit)
    with engine.store.read() as tx:
        for hit in hits:
            try:
                summary = summarise(tx, tx.graph.session(hit.note.session))
            except ErasedError:
                continue
            thought, standing = standing_of(tx, hit.note) or (None, "")
            found.append(
                SearchResult(summary, hit.score, thought, standing, excerpt(hit.note.text, query, _PASSAGE_CHARS))
            )
    return found, missing
