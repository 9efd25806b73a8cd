"""Nearest neighbours for SQLite, which has no vector index that every Python build can load.

A process keeps one bit per dimension of each vector, 48 bytes in all, and reads what other processes have added before
each search. Counting differing bits narrows the field, and the query's own weights then rank what is left.
"""

from collections import OrderedDict
from typing import TYPE_CHECKING

from sqlalchemy import Connection, func, select

from thoughtline.graph.model import Scope
from thoughtline.store.backends.prepared import Prepared, among, driver
from thoughtline.store.schema import notes, placements
from thoughtline.store.search.words import scoped

if TYPE_CHECKING:
    from thoughtline.models.onnx.embedder import Vectors

_SCOPES_KEPT = 4
_SHORTLIST = 2_000
_WORDS = 6
_BATCH = 20_000

_LAST = Prepared(select(func.max(placements.c.id)))
_SESSIONS = Prepared(select(notes.c.id, notes.c.session).where(among(notes.c.id, "ids")))
_ADDED = (
    "SELECT note, session, vector FROM placements WHERE id > :after AND id <= :through "
    "AND embedder = :embedder AND workspace = :workspace AND (:any OR project = :project)"
)


def signature(vector: "Vectors") -> bytes:
    import numpy as np

    return np.packbits(vector > 0).tobytes()


class _BitIndex:
    def __init__(self) -> None:
        import numpy as np

        self.through = 0
        self.notes = np.empty(0, dtype=np.int64)
        self.sessions = np.empty(0, dtype=np.int64)
        # A row for each 64 bits, so that each is counted in one pass over contiguous memory.
        self.bits = np.empty((_WORDS, 0), dtype=np.uint64)

    def extend(self, rows: list[tuple[int, str, bytes]]) -> None:
        import numpy as np

        ids, sessions, packed = zip(*rows, strict=True)
        self.notes = np.concatenate([self.notes, ids])
        self.sessions = np.concatenate([self.sessions, [hash(session) for session in sessions]])
        added = np.frombuffer(b"".join(packed), dtype=np.uint64).reshape(-1, _WORDS).T
        self.bits = np.ascontiguousarray(np.concatenate([self.bits, added], axis=1))

    def nearest(self, query: "Vectors", count: int, without: str) -> list[int]:
        import numpy as np

        rows = np.flatnonzero(self.sessions != hash(without))
        if len(rows) > _SHORTLIST:
            distances = np.zeros(len(self.notes), dtype=np.uint16)
            for bits, own in zip(self.bits, np.frombuffer(signature(query), dtype=np.uint64), strict=True):
                distances += np.bitwise_count(bits ^ own)
            rows = rows[np.argpartition(distances[rows], _SHORTLIST)[:_SHORTLIST]]
        signs = np.unpackbits(np.ascontiguousarray(self.bits[:, rows].T).view(np.uint8), axis=1)
        closeness = np.einsum("ij,j->i", signs.astype(np.float32), query)
        return list(dict.fromkeys(self.notes[rows[np.argsort(-closeness, kind="stable")[:count]]].tolist()))


class BitIndexCache:
    """Used only inside transactions, which SQLite's one connection takes in turn."""

    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[Scope, str], _BitIndex] = OrderedDict()

    def nearest(
        self, connection: Connection, scope: Scope, embedder: str, query: "Vectors", count: int, without: str
    ) -> list[tuple[int, str]]:
        sessions: dict[int, str] = {}
        for _ in range(2):
            found = self._current(connection, scope, embedder).nearest(query, count, without)
            sessions = {row["id"]: row["session"] for row in _SESSIONS.rows(connection, {"ids": found})}
            if len(sessions) == len(found):
                break
            del self._kept[scope, embedder]  # Some have been erased.
        return [(note, sessions[note]) for note in found if note in sessions]

    def _current(self, connection: Connection, scope: Scope, embedder: str) -> _BitIndex:
        known = self._kept.pop((scope, embedder), None) or _BitIndex()
        through = _LAST.scalar(connection, {}) or 0
        if through > known.through:
            added = {"after": known.through, "through": through, "embedder": embedder}
            cursor = driver(connection).execute(_ADDED, scoped(scope) | added)
            while rows := cursor.fetchmany(_BATCH):
                known.extend(rows)
            known.through = through
        self._kept[scope, embedder] = known
        if len(self._kept) > _SCOPES_KEPT:
            self._kept.popitem(last=False)
        return known
