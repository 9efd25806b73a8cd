"""Finding a session's thoughts by meaning, or by words while there are no vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

from thoughtline.engine import Engine
from thoughtline.graph.model import Session, Thought
from thoughtline.similarity.lexical import word_similarity
from thoughtline.text.sentences import sentences
from thoughtline.text.words import terms

_BATCH = 2_000
_QUERY_CHARS = 4_000


@dataclass(frozen=True, slots=True)
class Match:
    thought: Thought
    similarity: float


def similar_thoughts(engine: Engine, session: Session, query: str, limit: int, *, with_pruned: bool) -> list[Match]:
    with engine.store.read() as tx:
        positions = range(1, session.thought_count + 1) if with_pruned else tx.graph.unpruned_positions(session.id)
    scores = similarities(engine, session, query, positions)
    best = sorted((position for position, score in scores.items() if score > 0), key=lambda at: -scores[at])[:limit]
    with engine.store.read() as tx:
        found = {thought.position: thought for thought in tx.graph.thoughts_at(session.id, best)}
    return [Match(found[position], scores[position]) for position in best]


def similarities(engine: Engine, session: Session, text: str, positions: Sequence[int]) -> dict[int, float]:
    """How like the text each of these thoughts is, judged by its closest passage."""
    scores: dict[int, float] = {}
    for start in range(0, len(positions), _BATCH):
        batch = positions[start : start + _BATCH]
        scores |= _by_meaning(engine, session, text, batch)
        with engine.store.read() as tx:
            unembedded = tx.graph.thoughts_at(session.id, [position for position in batch if position not in scores])
        scores |= {thought.position: _by_words(text, thought.text) for thought in unembedded}
    return scores


def _by_meaning(engine: Engine, session: Session, text: str, positions: Sequence[int]) -> dict[int, float]:
    if engine.settings.checks == "off":
        return {}
    models = engine.reviewer.models
    embedder = models.embedder.loaded
    with engine.store.read() as tx:
        # A goal is indexed, so a process that loads no model, like the viewer, still gives the agent's scores.
        packed = None if embedder else tx.derived.text_vectors(session.workspace, text, models.vector_key)
        stored = tx.derived.session_vectors(session.id, models.vector_key, positions) if embedder or packed else {}
    if not stored:
        return {}
    from thoughtline.models.onnx.embedder import centre, closest_passages, unpack

    query = embedder.embed_query(text[:_QUERY_CHARS]) if embedder else centre(unpack(packed or b""))
    return dict(zip(stored, closest_passages(query, list(stored.values())), strict=True))


def _by_words(query: str, text: str) -> float:
    if terms(query).isdisjoint(terms(text)):
        return 0.0
    return max(word_similarity(query, part) for part in (text, *(sentence.text for sentence in sentences(text))))
