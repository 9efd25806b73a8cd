"""Derived data: vectors, and how thoughts relate. All of it can be rebuilt from the log."""

from collections.abc import Collection, Iterable
from dataclasses import asdict

from sqlalchemy import Connection, bindparam, insert, select

from thoughtline.graph.model import Relation
from thoughtline.store.schema import relations, similarities, thoughts, vectors
from thoughtline.store.texts import find_text

_MADE_BY = vectors.c.embedder == bindparam("embedder")
_HAS_VECTORS = select(vectors.c.text).where(vectors.c.text == bindparam("text"), _MADE_BY)
_SESSION_VECTORS = (
    select(thoughts.c.position, vectors.c.data)
    .select_from(thoughts.join(vectors, (vectors.c.text == thoughts.c.text) & _MADE_BY))
    .where(thoughts.c.session == bindparam("session"), thoughts.c.position.in_(bindparam("positions", expanding=True)))
)


class Index:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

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
