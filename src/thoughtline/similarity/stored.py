"""Thoughts and their statements as points to compare, from the stored vectors where there are any."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from thoughtline.engine import Engine
from thoughtline.graph.model import Passage, Session, Thought
from thoughtline.sessions.findings import no_longer_held
from thoughtline.similarity.embedded import EmbeddedStatement, EmbeddedText
from thoughtline.text.statements import statements

if TYPE_CHECKING:
    from thoughtline.models.onnx.embedder import Vectors

_STATEMENTS = 300


def embedded_text(engine: Engine, text: str) -> EmbeddedText:
    embedder = engine.reviewer.models.embedder.loaded
    return EmbeddedText(text, embedder.embed_query(text[:4_000]) if embedder else None)


def embedded_thoughts(engine: Engine, session: Session, thoughts: Sequence[Thought]) -> list[EmbeddedText]:
    if engine.settings.checks == "off":
        return [EmbeddedText(thought.text) for thought in thoughts]
    from thoughtline.models.onnx.embedder import centre

    stored = _stored(engine, session, thoughts, engine.reviewer.models.vector_key)
    return [
        EmbeddedText(each.text, centre(stored[each.position]) if each.position in stored else None) for each in thoughts
    ]


def standing_statements(engine: Engine, session: Session, thoughts: Sequence[Thought]) -> list[EmbeddedStatement]:
    """The latest statements of these thoughts that have been neither revised nor withdrawn."""
    return statements_of(engine, session, [each for each in thoughts if not each.superseded], disputed=True)[
        -_STATEMENTS:
    ]


def statements_of(
    engine: Engine, session: Session, thoughts: Sequence[Thought], *, disputed: bool
) -> list[EmbeddedStatement]:
    """Without those that were withdrawn and, unless `disputed`, those that a later one contradicts."""
    stored = {}
    if engine.settings.checks != "off":
        from thoughtline.similarity.session_cache import parts_key

        stored = _stored(engine, session, thoughts, parts_key(engine.reviewer.models.vector_key))
    with engine.store.read() as tx:
        ids = {thought.id for thought in thoughts}
        withdrawn = tx.graph.withdrawn(session.id, ids) if disputed else no_longer_held(tx, session.id, ids)
    found = []
    for thought in thoughts:
        vectors = stored.get(thought.position)
        for row, statement in enumerate(statements(thought.text)):
            if not any(map(Passage(thought.id, statement.start, statement.end).overlaps, withdrawn)):
                found.append(
                    EmbeddedStatement(
                        thought,
                        statement,
                        EmbeddedText(statement.standalone, None if vectors is None else vectors[row]),
                    )
                )
    return found


def _stored(engine: Engine, session: Session, thoughts: Sequence[Thought], key: str) -> dict[int, "Vectors"]:
    from thoughtline.models.onnx.embedder import unpack

    with engine.store.read() as tx:
        packed = tx.derived.session_vectors(session.id, key, [thought.position for thought in thoughts])
    return {position: unpack(data) for position, data in packed.items()}
