"""Derived data: fingerprints, vectors, and how thoughts relate. All of it can be rebuilt from the log."""

from collections.abc import Collection, Iterable
from dataclasses import asdict

from sqlalchemy import Connection, bindparam, func, insert, select

from thoughtline.graph.model import Fingerprint, FingerprintKind, Passage, Relation
from thoughtline.store.backends.prepared import Prepared, among
from thoughtline.store.schema import marks, rejections, relations, similarities, thoughts, vectors
from thoughtline.store.texts import find_text

_ADD = {table: Prepared(insert(table)) for table in (marks, relations, similarities, rejections)}
_ADD_VECTORS = Prepared.inserting(vectors, lambda insert: insert.on_conflict_do_nothing())
_MADE_BY = vectors.c.embedder == bindparam("embedder")
_TEXT_VECTORS = Prepared(select(vectors.c.data).where(vectors.c.text == bindparam("text"), _MADE_BY))
_SESSION_VECTORS = Prepared(
    select(
        thoughts.c.position,
        select(vectors.c.data).where(vectors.c.text == thoughts.c.text, _MADE_BY).scalar_subquery().label("data"),
    ).where(thoughts.c.session == bindparam("session"), among(thoughts.c.position, "positions"))
)
_MARK_KEYS = Prepared(
    select(marks.c.kind, marks.c.key).where(
        marks.c.session == bindparam("session"),
        marks.c.position > bindparam("after"),
        marks.c.position < bindparam("before"),
    )
)
_LATEST_MARKS = Prepared(
    select(thoughts.c.id.label("thought"), marks.c.start, marks.c.end)
    .join_from(marks, thoughts, (marks.c.session == thoughts.c.session) & (marks.c.position == thoughts.c.position))
    .where(
        marks.c.session == bindparam("session"), marks.c.key == bindparam("key"), marks.c.position < bindparam("before")
    )
    .order_by(marks.c.position.desc())
    .limit(8)
)
_RELATIONS = Prepared(
    select(relations).where(relations.c.session == bindparam("session"), among(relations.c.position, "positions"))
)
_EDGES = Prepared(
    select(similarities.c.position, similarities.c.earlier, similarities.c.similarity)
    .where(similarities.c.session == bindparam("session"))
    .order_by(similarities.c.position, similarities.c.earlier)
)
_REJECTIONS = Prepared(
    select(rejections.c.position, rejections.c.start, rejections.c.end, rejections.c.certainty)
    .where(rejections.c.session == bindparam("session"))
    .order_by(rejections.c.certainty.desc(), rejections.c.position)
    .limit(8)
)


class DerivedData:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add_fingerprints(self, session: str, position: int, found: Iterable[Fingerprint]) -> None:
        rows = [{"kind": each.kind, "key": each.key, "start": each.start, "end": each.end} for each in found]
        _ADD[marks].run_many(self._connection, [{"session": session, "position": position} | row for row in rows])

    def fingerprint_keys(self, session: str, after: int, before: int) -> list[tuple[FingerprintKind, int]]:
        rows = _MARK_KEYS.rows(self._connection, {"session": session, "after": after, "before": before})
        return [(row["kind"], row["key"]) for row in rows]

    def latest_fingerprinted(self, session: str, key: int, before: int) -> list[Passage]:
        """The last few places with this fingerprint, latest first."""
        rows = _LATEST_MARKS.rows(self._connection, {"session": session, "key": key, "before": before})
        return [Passage(**row) for row in rows]

    def count_fingerprinted(self, session: str, kind: FingerprintKind) -> int:
        query = select(func.count(marks.c.position.distinct())).where(marks.c.session == session, marks.c.kind == kind)
        return self._connection.scalar(query) or 0

    def add_vectors(self, workspace: str, body: str, embedder: str, data: bytes) -> None:
        # The text may have been erased while it was being embedded.
        if text := find_text(self._connection, workspace, body):
            _ADD_VECTORS.run(self._connection, {"text": text, "embedder": embedder, "data": data})

    def text_vectors(self, workspace: str, body: str, embedder: str) -> bytes | None:
        key = {"text": find_text(self._connection, workspace, body), "embedder": embedder}
        data: bytes | None = _TEXT_VECTORS.scalar(self._connection, key)
        return data

    def session_vectors(self, session: str, embedder: str, positions: Iterable[int]) -> dict[int, bytes]:
        """The vectors of these thoughts, as far as they have been made."""
        rows = _SESSION_VECTORS.rows(
            self._connection, {"session": session, "embedder": embedder, "positions": positions}
        )
        return {row["position"]: row["data"] for row in rows if row["data"] is not None}

    def add_relation(
        self, session: str, position: int, relation: Relation, neighbours: Iterable[tuple[int, float]]
    ) -> None:
        here = {"session": session, "position": position}
        _ADD[relations].run(self._connection, here | asdict(relation))
        edges = [here | {"earlier": earlier, "similarity": similarity} for earlier, similarity in neighbours]
        _ADD[similarities].run_many(self._connection, edges)

    def relations(self, session: str, positions: Collection[int]) -> dict[int, Relation]:
        return {
            row["position"]: Relation(row["closeness"], row["nearest"], row["new_terms"], row["change"])
            for row in _RELATIONS.rows(self._connection, {"session": session, "positions": positions})
        }

    def similarity_edges(self, session: str) -> list[tuple[int, int, float]]:
        return list(_EDGES.tuples(self._connection, {"session": session}))

    def add_rejections(self, session: str, position: int, spans: Iterable[tuple[int, int, float]]) -> None:
        rows = [
            {"session": session, "position": position, "start": start, "end": end, "certainty": certainty}
            for start, end, certainty in spans
        ]
        _ADD[rejections].run_many(self._connection, rows)

    def rejections(self, session: str) -> list[tuple[int, int, int, float]]:
        """The surest few sentences in which the agent ruled something out: position, start, end and certainty."""
        return list(_REJECTIONS.tuples(self._connection, {"session": session}))
