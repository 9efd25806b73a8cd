"""The search index by meaning. It gives candidates; their exact vectors then rank them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Integer, bindparam, exists, select, text

from thoughtline.graph.model import Scope
from thoughtline.store.backends.prepared import Prepared, among, channel, is_postgres
from thoughtline.store.columns import AnyText
from thoughtline.store.schema import notes, placements, texts
from thoughtline.store.search.words import EVERY_DOCUMENT, WordIndex, scoped

if TYPE_CHECKING:
    from thoughtline.models.onnx.embedder import Vectors
    from thoughtline.store.search.bit_index import BitIndexCache

_SCANNED_EXACTLY = 20_000
"""A scope of up to this many notes is scanned: a graph built over all workspaces serves a small one badly."""

_UNPLACED = Prepared(
    select(notes.c.id, notes.c.workspace, notes.c.project, notes.c.session, texts.c.body)
    .join_from(notes, texts)
    .where(notes.c.id > bindparam("after"), notes.c.id <= bindparam("through"))
    .where(~exists().where(placements.c.note == notes.c.id, placements.c.embedder == bindparam("embedder")))
    .order_by(notes.c.id.desc())
    .limit(bindparam("count", type_=Integer))
)
_PRESENT = select(notes.c.id).where(among(notes.c.id, "ids"))
_STILL_THERE = Prepared(_PRESENT, _PRESENT.with_for_update(read=True, key_share=True))
_ADD = Prepared.inserting(placements, lambda insert: insert.on_conflict_do_nothing())


def _nearest(order: str, project: str) -> Prepared:
    query = (
        f"SELECT note, session FROM placements WHERE embedder = :embedder AND workspace = :workspace {project} "
        f"AND session <> :without ORDER BY {order} LIMIT :count"
    )
    names = ["workspace", "project"] if project else ["workspace"]
    return Prepared(text(query).bindparams(*(bindparam(name, type_=AnyText) for name in names)))


_DISTANCE = "(vector <#> CAST(:vector AS halfvec))"
# Adding 0 hides the distance from the HNSW index.
_NEAREST = {
    (exact, one_project): _nearest(_DISTANCE + " + 0" * exact, "AND project = :project" * one_project)
    for exact in (False, True)
    for one_project in (False, True)
}


@dataclass(frozen=True, slots=True)
class Unembedded:
    id: int
    workspace: str
    project: str
    session: str
    body: str


class VectorIndex:
    def __init__(self, connection: Connection, signatures: "BitIndexCache") -> None:
        self._connection = connection
        self._signatures = signatures

    def missing(self, embedder: str, after: int, through: int, count: int) -> list[Unembedded]:
        """The latest notes in a range of ids that this embedder has not placed."""
        parameters = {"embedder": embedder, "after": after, "through": through, "count": count}
        return [Unembedded(**row) for row in _UNPLACED.rows(self._connection, parameters)]

    def add(self, embedder: str, placed: Sequence[tuple[Unembedded, "Vectors"]]) -> None:
        from thoughtline.store.search.bit_index import signature

        present = {row["id"] for row in _STILL_THERE.rows(self._connection, {"ids": [note.id for note, _ in placed]})}
        encode = _literal if is_postgres(self._connection) else signature
        rows = [
            {"note": note.id, "workspace": note.workspace, "project": note.project, "session": note.session}
            | {"embedder": embedder, "part": part, "vector": encode(vector)}
            for note, vectors in sorted(placed, key=lambda each: each[0].id)
            if note.id in present
            for part, vector in enumerate(vectors)
        ]
        _ADD.run_many(self._connection, rows)

    def nearest(self, scope: Scope, embedder: str, query: "Vectors", count: int, without: str) -> list[tuple[int, str]]:
        """Notes with their sessions, roughly the nearest first, and none from the session `without`."""
        if not is_postgres(self._connection):
            return self._signatures.nearest(self._connection, scope, embedder, query, count, without)
        size = WordIndex(self._connection).frequencies(scope, [EVERY_DOCUMENT]).get(EVERY_DOCUMENT, 0)
        exact = size <= _SCANNED_EXACTLY
        if not exact:
            for setting in ("hnsw.ef_search = 200", "hnsw.iterative_scan = relaxed_order", "enable_sort = off"):
                channel(self._connection).send(f"SET LOCAL {setting}")
        parameters = {"embedder": embedder, "vector": _literal(query), "count": count, "without": without}
        rows = _NEAREST[exact, scope.project is not None].rows(self._connection, scoped(scope) | parameters)
        return [(row["note"], row["session"]) for row in rows]


def _literal(vector: "Vectors") -> str:
    return "[" + ",".join(f"{value:.5f}" for value in vector.tolist()) + "]"
