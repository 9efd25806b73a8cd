"""Finds a session's thoughts by meaning, or by words while there are no vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

from thoughtline.context import Context
from thoughtline.graph.model import Session, Thought
from thoughtline.sessions.log import mask
from thoughtline.similarity.embedded import embedded_text
from thoughtline.similarity.lexical import word_similarity
from thoughtline.text.sentences import sentences
from thoughtline.text.words import terms
from thoughtline.vectors import centre, closest_passages, unpack

_BATCH = 2_000


@dataclass(frozen=True, slots=True)
class Match:
    thought: Thought
    similarity: float


def similar_thoughts(ctx: Context, session: Session, query: str, limit: int, *, with_pruned: bool) -> list[Match]:
    with ctx.store.read() as tx:
        positions = range(1, session.thought_count + 1) if with_pruned else tx.graph.unpruned_positions(session.id)
    scores = similarities(ctx, session, mask(ctx, query), positions)
    best = sorted((position for position, score in scores.items() if score > 0), key=lambda at: -scores[at])[:limit]
    with ctx.store.read() as tx:
        found = {thought.position: thought for thought in tx.graph.thoughts_at(session.id, best)}
    return [Match(found[position], scores[position]) for position in best]


def similarities(ctx: Context, session: Session, text: str, positions: Sequence[int]) -> dict[int, float]:
    """Return each of these thoughts' similarity to the text, by its closest passage."""
    scores: dict[int, float] = {}
    for start in range(0, len(positions), _BATCH):
        batch = positions[start : start + _BATCH]
        scores |= _by_meaning(ctx, session, text, batch)
        with ctx.store.read() as tx:
            unembedded = tx.graph.thoughts_at(session.id, [position for position in batch if position not in scores])
        scores |= {thought.position: _by_words(text, thought.text) for thought in unembedded}
    return scores


def _by_meaning(ctx: Context, session: Session, text: str, positions: Sequence[int]) -> dict[int, float]:
    key, query = ctx.models.vector_key, embedded_text(ctx, text).vector
    with ctx.store.read() as tx:
        # A goal is indexed, so a process that loads no model, like the viewer, still gives the agent's scores.
        if query is None and ctx.models.enabled and (packed := tx.derived.text_vectors(session.workspace, text, key)):
            query = centre(unpack(packed))
        if query is None or not (stored := tx.derived.session_vectors(session.id, key, positions)):
            return {}
    return dict(zip(stored, closest_passages(query, list(stored.values())), strict=True))


def _by_words(query: str, text: str) -> float:
    if terms(query).isdisjoint(terms(text)):
        return 0.0
    return max(word_similarity(query, part) for part in (text, *(sentence.text for sentence in sentences(text))))
