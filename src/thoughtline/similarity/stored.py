"""Reads thoughts and their statements with their stored vectors, where there are any."""

from collections.abc import Sequence

from thoughtline.context import Context
from thoughtline.graph.model import Session, Thought
from thoughtline.sessions.standing import Fate, Standing
from thoughtline.similarity.embedded import EmbeddedStatement, EmbeddedText
from thoughtline.similarity.session_cache import parts_key
from thoughtline.text.statements import statements
from thoughtline.vectors import Vectors, centre, unpack

_STATEMENTS = 300
_QUERY_CHARS = 4_000


def embedded_text(ctx: Context, text: str) -> EmbeddedText:
    return EmbeddedText(text, ctx.models.embed_query(text[:_QUERY_CHARS]) if ctx.models.embedder.loaded else None)


def embedded_thoughts(ctx: Context, session: Session, thoughts: Sequence[Thought]) -> list[EmbeddedText]:
    centres = {at: centre(rows) for at, rows in _stored(ctx, session, thoughts, ctx.models.vector_key).items()}
    return [EmbeddedText(thought.text, centres.get(thought.position)) for thought in thoughts]


def standing_statements(ctx: Context, session: Session, thoughts: Sequence[Thought]) -> list[EmbeddedStatement]:
    """List the latest statements of these thoughts that have not been taken back."""
    return statements_of(ctx, session, thoughts, unless=Fate.TAKEN_BACK)[-_STATEMENTS:]


def statements_of(ctx: Context, session: Session, thoughts: Sequence[Thought], unless: Fate) -> list[EmbeddedStatement]:
    stored = _stored(ctx, session, thoughts, parts_key(ctx.models.vector_key))
    standing, found = Standing(ctx, session.id, thoughts), []
    for thought in thoughts:
        for row, statement in enumerate(statements(thought.text)):
            if not standing.has(unless, thought, statement):
                vector = stored[thought.position][row] if thought.position in stored else None
                found.append(EmbeddedStatement(thought, statement, EmbeddedText(statement.standalone, vector)))
    return found


def _stored(ctx: Context, session: Session, thoughts: Sequence[Thought], key: str) -> dict[int, Vectors]:
    if not ctx.models.enabled:
        return {}
    with ctx.store.read() as tx:
        packed = tx.derived.session_vectors(session.id, key, [thought.position for thought in thoughts])
    return {position: unpack(data) for position, data in packed.items()}
