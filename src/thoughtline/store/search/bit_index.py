"""Nearest neighbours for SQLite, which has no vector index that every Python build can load.

A process keeps one bit per dimension of each vector, 48 bytes in all, and reads what other processes have added before
each search. Counting differing bits narrows the field, and the query's own weights then rank what is left.
"""

import threading
from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache
from sqlalchemy import Engine, func, select, text

from thoughtline.graph.model import Scope
from thoughtline.store.listing import SessionListing
from thoughtline.store.schema import notes, placements
from thoughtline.store.search.words import scoped
from thoughtline.store.sql import Queries, among
from thoughtline.vectors import Vectors

_SCOPES_KEPT = 4
_SHORTLIST = 2_000
_WORDS = 6
_BATCH = 20_000

_LAST = select(func.max(placements.c.id))
_SESSIONS = select(notes.c.id, notes.c.session).where(among(notes.c.id, "ids"))
_ADDED = text(
    "SELECT id, note, session, vector FROM placements WHERE id > :after "
    "AND embedder = :embedder AND workspace = :workspace AND (:any OR project = :project)"
)


def signature(vector: Vectors) -> bytes:
    return np.packbits(vector > 0).tobytes()


class _BitIndex:
    def __init__(self) -> None:
        self.through = 0
        self.ids = self.documents = self.sessions = np.empty(0, dtype=np.int64)
        # A row for each 64 bits, so that each is counted in one pass over contiguous memory.
        self.bits = np.empty((_WORDS, 0), dtype=np.uint64)

    def extend(self, rows: Sequence[Any]) -> None:
        ids, documents, sessions, packed = zip(*rows, strict=True)
        self.ids = np.concatenate([self.ids, ids])
        self.documents = np.concatenate([self.documents, documents])
        self.sessions = np.concatenate([self.sessions, [hash(session) for session in sessions]])
        added = np.frombuffer(b"".join(packed), dtype=np.uint64).reshape(-1, _WORDS).T
        self.bits = np.ascontiguousarray(np.concatenate([self.bits, added], axis=1))

    def nearest(self, query: Vectors, count: int, without: str, only: list[str] | None, through: int) -> list[int]:
        # A transaction with a later snapshot may have added vectors that the caller's cannot see.
        rows = np.flatnonzero((self.sessions != hash(without)) & (self.ids <= through))
        if only is not None:
            rows = rows[np.isin(self.sessions[rows], [hash(session) for session in only])]
        if len(rows) > _SHORTLIST:
            distances = np.zeros(len(self.documents), dtype=np.uint16)
            for bits, own in zip(self.bits, np.frombuffer(signature(query), dtype=np.uint64), strict=True):
                distances += np.bitwise_count(bits ^ own)
            rows = rows[np.argpartition(distances[rows], _SHORTLIST)[:_SHORTLIST]]
        signs = np.unpackbits(np.ascontiguousarray(self.bits[:, rows].T).view(np.uint8), axis=1)
        closeness = np.einsum("ij,j->i", signs.astype(np.float32), query)
        return list(dict.fromkeys(self.documents[rows[np.argsort(-closeness, kind="stable")[:count]]].tolist()))


_caches: WeakKeyDictionary[Engine, LRUCache[tuple[Scope, str], _BitIndex]] = WeakKeyDictionary()
"""Each open store's bit indexes, by scope and embedder."""
_cache_turn = threading.Lock()


class BitSearch(Queries):
    """Searches a scope's bit index, after bringing it up to date."""

    def nearest(self, scope: Scope, embedder: str, query: Vectors, count: int, without: str) -> list[tuple[int, str]]:
        through = self._sql.execute(_LAST).scalar() or 0
        only = SessionListing(self._sql).ids(scope) if scope.is_timed else None
        scope = Scope(scope.workspace, scope.project)
        with _cache_turn:
            cache = _caches.setdefault(self._sql.engine, LRUCache(_SCOPES_KEPT))
            for _ in range(2):
                # Taken out meanwhile, so that an index that an error leaves half extended is dropped.
                index = cache.pop((scope, embedder), None) or _BitIndex()
                if through > index.through:
                    added = self._sql.execute(_ADDED, **scoped(scope), embedder=embedder, after=index.through)
                    for rows in added.partitions(_BATCH):
                        index.extend(rows)
                    index.through = through
                found = index.nearest(query, count, without, only, through)
                sessions = dict(self._sql.tuples(_SESSIONS, ids=found))
                # Otherwise some have been erased, and the index is read anew.
                if len(sessions) == len(found):
                    cache[scope, embedder] = index
                    break
        return [(document, sessions[document]) for document in found if document in sessions]
