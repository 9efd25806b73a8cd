"""Derived data: fingerprints, vectors, and how thoughts relate. All of it can be rebuilt from the log."""

from collections.abc import Collection, Iterable
from dataclasses import asdict

from sqlalchemy import Connection, bindparam, func, insert, select

from thoughtline.graph.model import Mark, MarkKind, Passage, Relation
from thoughtline.store.schema import marks, relations, similarities, thoughts, vectors
from thoughtline.store.texts import find_text

_MADE_BY = vectors.c.embedder == bindparam("embedder")
_HAS_VECTORS = select(vectors.c.text).where(vectors.c.text == bindparam("text"), _MADE_BY)
_SESSION_VECTORS = (
    select(thoughts.c.position, vectors.c.data)
    .select_from(thoughts.join(vectors, (vectors.c.text == thoughts.c.text) & _MADE_BY))
    .where(thoughts.c.session == bindparam("session"), thoughts.c.position.in_(bindparam("positions", expanding=True)))
)
_MARK_KEYS = select(marks.c.kind, marks.c.key).where(
    marks.c.session == bindparam("session"),
    marks.c.position > bindparam("after"),
    marks.c.position < bindparam("before"),
)
_LATEST_MARKS = (
    select(thoughts.c.id, marks.c.start, marks.c.end)
    .join_from(marks, thoughts, (marks.c.session == thoughts.c.session) & (marks.c.position == thoughts.c.position))
    .where(
        marks.c.session == bindparam("session"), marks.c.key == bindparam("key"), marks.c.position < bindparam("before")
    )
    .order_by(marks.c.position.desc())
    .limit(8)
)


class Index:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add_marks(self, session: str, position: int, found: Iterable[Mark]) -> None:
        self._connection.execute(
            insert(marks), [{"session": session, "position": position} | asdict(each) for each in found]
        )

    def mark_keys(self, session: str, after: int, before: int) -> list[tuple[MarkKind, int]]:
        rows = self._connection.execute(_MARK_KEYS, {"session": session, "after": after, "before": before})
        return [(row.kind, row.key) for row in rows]

    def latest_marks(self, session: str, key: int, before: int) -> list[Passage]:
        """The last few places with this fingerprint, latest first."""
        rows = self._connection.execute(_LATEST_MARKS, {"session": session, "key": key, "before": before})
        return [Passage(*row) for row in rows]

    def thoughts_marked(self, session: str, kind: MarkKind) -> int:
        query = select(func.count(marks.c.position.distinct())).where(marks.c.session == session, marks.c.kind == kind)
        return self._connection.scalar(query) or 0

    def add_vectors(self, workspace: str, body: str, embedder: str, data: bytes) -> None:
        key = {"text": find_text(self._connection, workspace, body), "embedder": embedder}
        if not self._connection.scalar(_HAS_VECTORS, key):
            self._connection.execute(insert(vectors), key | {"data": data})

    def session_vectors(self, session: str, embedder: str, positions: Iterable[int]) -> dict[int, bytes]:
        """The vectors of these thoughts, as far as they have been made."""
        parameters = {"session": session, "embedder": embedder, "positions": list(positions)}
        return {row.position: row.data for row in self._connection.execute(_SESSION_VECTORS, parameters)}

    def add_relation(
        self, session: str, position: int, relation: Relation, neighbours: Iterable[tuple[int, float]]
    ) -> None:
        here = {"session": session, "position": position}
        self._connection.execute(insert(relations), here | asdict(relation))
        if edges := [here | {"earlier": earlier, "similarity": similarity} for earlier, similarity in neighbours]:
            self._connection.execute(insert(similarities), edges)

    def relations(self, session: str, positions: Collection[int]) -> dict[int, Relation]:
        query = select(relations).where(relations.c.session == session, relations.c.position.in_(positions))
        return {
            row.position: Relation(row.closeness, row.nearest, row.new_terms, row.change)
            for row in self._connection.execute(query)
        }

    def similarity_edges(self, session: str) -> list[tuple[int, int, float]]:
        query = select(similarities).where(similarities.c.session == session)
        rows = self._connection.execute(query.order_by(similarities.c.position, similarities.c.earlier))
        return [(row.position, row.earlier, row.similarity) for row in rows]
