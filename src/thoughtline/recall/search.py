"""Answers a search: each session found, with its summary and the passage that matched."""

import math
from contextlib import suppress
from dataclasses import dataclass

from thoughtline.context import Context
from thoughtline.errors import ErasedError, StoreError
from thoughtline.graph.model import Scope, Thought
from thoughtline.recall.indexer import Indexer
from thoughtline.recall.ranking import search
from thoughtline.recall.summary import summarise
from thoughtline.recall.summary_text import Summary
from thoughtline.reindex import rebuild_terms_for
from thoughtline.sessions.log import mask
from thoughtline.sessions.standing import Fate, Standing
from thoughtline.text.search_terms import excerpt

_INDEXING_SECONDS = 1.0
_PASSAGE_CHARS = 160


@dataclass(frozen=True, slots=True)
class SearchResult:
    summary: Summary
    score: float
    thought: Thought | None
    """The one that matched, unless a goal or a reason did."""
    fate: Fate | None
    """What became of that thought, if it no longer stands."""
    passage: str


def search_sessions(
    ctx: Context, indexer: Indexer, scope: Scope, query: str, limit: int
) -> tuple[list[SearchResult], str | None]:
    """Find the best sessions, and say what the search had to do without."""
    missing, query = ctx.models.await_embedder(), mask(ctx, query)
    if not indexer.catch_up(math.inf if ctx.settings.checks == "wait" else _INDEXING_SECONDS):
        missing = missing or "still indexing: some sessions are missing, or are found by words alone"
        with suppress(StoreError):
            rebuild_terms_for(ctx, scope, query)
    found = []
    for hit in search(ctx, scope, query, limit):
        session, passage = hit.document.session, excerpt(hit.document.text, query, _PASSAGE_CHARS)
        with ctx.store.read() as tx, suppress(ErasedError):
            thought, fate = next(iter(tx.graph.thoughts_at(session, [hit.document.position])), None), None
            if thought:
                standing = Standing(ctx, session, [thought])
                fate = next((fate for fate in (Fate.NOT_HELD, Fate.DEAD_END) if standing.has(fate, thought)), None)
            found.append(SearchResult(summarise(ctx, tx.graph.session(session)), hit.score, thought, fate, passage))
    return found, missing
