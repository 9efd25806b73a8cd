"""Thoughts and statements that can be compared: by meaning where they have stored vectors, else by words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from thoughtline.context import Context
from thoughtline.graph.model import Session, Thought
from thoughtline.sessions.standing import Fate, Standing
from thoughtline.similarity.lexical import term_similarity
from thoughtline.similarity.session_cache import parts_key
from thoughtline.text.statements import Statement, statements
from thoughtline.text.words import clip, terms
from thoughtline.vectors import Vectors, centre, unpack

_STATEMENTS = 300
_QUERY_CHARS = 4_000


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


def blend(parts: Sequence[EmbeddedText]) -> EmbeddedText:
    """Return one embedded text that stands for several."""
    text = "\n".join(part.text[:2_000] for part in parts)
    vectors = [part.vector for part in parts if part.vector is not None]
    return EmbeddedText(text, centre(np.array(vectors)) if parts and len(vectors) == len(parts) else None)


@dataclass(frozen=True, slots=True, eq=False)
class EmbeddedStatement:
    """A statement, with the thought it was made in."""

    thought: Thought
    statement: Statement
    embedded: EmbeddedText

    @property
    def quote(self) -> str:
        return clip(self.statement.text, 200)


def embedded_text(ctx: Context, text: str) -> EmbeddedText:
    return EmbeddedText(text, ctx.models.embed_query(text[:_QUERY_CHARS]) if ctx.models.embedder.loaded else None)


def embedded_thoughts(ctx: Context, session: Session, thoughts: Sequence[Thought]) -> list[EmbeddedText]:
    centres = {at: centre(rows) for at, rows in _stored(ctx, session, thoughts, ctx.models.vector_key).items()}
    return [EmbeddedText(thought.text, centres.get(thought.position)) for thought in thoughts]


def standing_statements(ctx: Context, session: Session, thoughts: Sequence[Thought]) -> list[EmbeddedStatement]:
    """List the latest statements of these thoughts that have not been taken back."""
    vectors = statement_vectors(ctx, session, thoughts)
    standing, found = Standing(ctx, session.id, thoughts), []
    for thought in thoughts:
        for statement in statements(thought.text):
            if not standing.has(Fate.TAKEN_BACK, thought, statement):
                vector = vectors.get(thought.position, {}).get(statement.start)
                found.append(EmbeddedStatement(thought, statement, EmbeddedText(statement.standalone, vector)))
    return found[-_STATEMENTS:]


def statement_vectors(ctx: Context, session: Session, thoughts: Sequence[Thought]) -> dict[int, dict[int, Vectors]]:
    """Read the vectors that the review stored, by each thought's position and then by where its statement starts."""
    stored = _stored(ctx, session, thoughts, parts_key(ctx.models.vector_key))
    return {
        thought.position: {said.start: row for said, row in zip(statements(thought.text), rows, strict=False)}
        for thought in thoughts
        if (rows := stored.get(thought.position)) is not None
    }


def _stored(ctx: Context, session: Session, thoughts: Sequence[Thought], key: str) -> dict[int, Vectors]:
    if not ctx.models.enabled:
        return {}
    with ctx.store.read() as tx:
        packed = tx.derived.session_vectors(session.id, key, [thought.position for thought in thoughts])
    return {position: unpack(data) for position, data in packed.items()}
