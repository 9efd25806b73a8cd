"""What the review derives from thoughts: fingerprints, vectors, rejections, and how thoughts relate."""

from collections.abc import Collection, Iterable
from dataclasses import asdict

from sqlalchemy import bindparam, delete, desc, func, select

from thoughtline.graph.model import Fingerprint, FingerprintKind, Passage, Relation
from thoughtline.store.schema import digests, marks, rejections, relations, sessions, similarities, thoughts, vectors
from thoughtline.store.sql import Queries, among, in_session
from thoughtline.store.texts import Texts

_MADE_BY = vectors.c.embedder == bindparam("embedder")
_TEXT_VECTORS = select(vectors.c.data).where(vectors.c.text == bindparam("text"), _MADE_BY)
_SESSION_VECTORS = select(
    thoughts.c.position,
    select(vectors.c.data).where(vectors.c.text == thoughts.c.text, _MADE_BY).scalar_subquery().label("data"),
).where(thoughts.c.session == bindparam("session"), among(thoughts.c.position, "positions"))
_EARLIER = in_session(marks, "kind", "key").where(marks.c.position < bindparam("before"))
_FINGERPRINT_KEYS = _EARLIER.where(marks.c.position > bindparam("after"))
_LATEST_FINGERPRINTED = (
    _EARLIER.with_only_columns(thoughts.c.id.label("thought"), marks.c.start, marks.c.end)
    .join_from(marks, thoughts, (marks.c.session == thoughts.c.session) & (marks.c.position == thoughts.c.position))
    .where(marks.c.key == bindparam("key"))
    .order_by(marks.c.position.desc())
    .limit(8)
)
_RELATIONS = in_session(relations).where(among(relations.c.position, "positions"))
_EDGES = in_session(similarities, "position", "earlier", "similarity").order_by("position", "earlier")
IS_CURRENT_DIGEST = (
    (digests.c.session == sessions.c.id)
    & (digests.c.event_count == sessions.c.event_count)
    & (digests.c.analyser == bindparam("version"))
)
_DIGEST = in_session(digests, "long", "short").join(sessions, IS_CURRENT_DIGEST)
_LANDMARKS = in_session(rejections, "position").group_by("position").order_by(desc("position")).limit(8)


class DerivedData(Queries):
    def add_fingerprints(self, session: str, position: int, found: Iterable[Fingerprint], version: int) -> None:
        here = {"session": session, "position": position, "analyser": version}
        self._sql.insert(marks, [here | asdict(fingerprint) for fingerprint in found])

    def drop_fingerprints(self, session: str, position: int) -> bool:
        """Delete a thought's fingerprints. False if it has none, as after an erasure."""
        return self._sql.execute(delete(marks).filter_by(session=session, position=position)).rowcount > 0

    def fingerprint_keys(self, session: str, after: int, before: int) -> list[tuple[FingerprintKind, int]]:
        return self._sql.tuples(_FINGERPRINT_KEYS, session=session, after=after, before=before)

    def latest_fingerprinted(self, session: str, key: int, before: int) -> list[Passage]:
        """The last few places with this fingerprint, latest first."""
        rows = self._sql.rows(_LATEST_FINGERPRINTED, session=session, key=key, before=before)
        return [Passage(**row) for row in rows]

    def count_fingerprinted(self, session: str, kind: FingerprintKind) -> int:
        query = select(func.count(marks.c.position.distinct())).where(marks.c.session == session, marks.c.kind == kind)
        return self._sql.execute(query).scalar() or 0

    def add_vectors(self, workspace: str, body: str, embedder: str, data: bytes) -> None:
        # The text may have been erased while it was being embedded.
        if text := Texts(self._sql).find(workspace, body):
            self._sql.insert_new(vectors, text=text, embedder=embedder, data=data)

    def text_vectors(self, workspace: str, body: str, embedder: str) -> bytes | None:
        text = Texts(self._sql).find(workspace, body)
        return self._sql.execute(_TEXT_VECTORS, text=text, embedder=embedder).scalar()

    def session_vectors(self, session: str, embedder: str, positions: Iterable[int]) -> dict[int, bytes]:
        """The vectors of these thoughts, as far as they have been made."""
        rows = self._sql.rows(_SESSION_VECTORS, session=session, embedder=embedder, positions=positions)
        return {row["position"]: row["data"] for row in rows if row["data"] is not None}

    def add_relation(
        self, session: str, position: int, relation: Relation, neighbours: Iterable[tuple[int, float]]
    ) -> None:
        here = {"session": session, "position": position}
        self._sql.insert(relations, [here | asdict(relation)])
        edges = [here | {"earlier": earlier, "similarity": similarity} for earlier, similarity in neighbours]
        self._sql.insert(similarities, edges)

    def relations(self, session: str, positions: Collection[int]) -> dict[int, Relation]:
        rows = self._sql.execute(_RELATIONS, session=session, positions=positions)
        return {row.position: Relation(row.closeness, row.nearest, row.new_terms, row.change) for row in rows}

    def similarity_edges(self, session: str) -> list[tuple[int, int, float]]:
        return self._sql.tuples(_EDGES, session=session)

    def add_landmarks(self, session: str, position: int, spans: Iterable[tuple[int, int]]) -> None:
        here = {"session": session, "position": position, "certainty": 1}
        self._sql.insert(rejections, [here | {"start": start, "end": end} for start, end in spans])

    def landmarks(self, session: str) -> list[int]:
        """The positions of the latest few thoughts that conclude or give something up."""
        return list(self._sql.execute(_LANDMARKS, session=session).scalars())

    def digest(self, session: str, version: int) -> tuple[str, str] | None:
        """The session's long and short digest, unless it has changed since they were made."""
        return next(iter(self._sql.tuples(_DIGEST, session=session, version=version)), None)

    def set_digest(self, session: str, event_count: int, version: int, long: str, short: str) -> None:
        self._sql.execute(delete(digests).filter_by(session=session))
        row = {"session": session, "event_count": event_count, "analyser": version, "long": long, "short": short}
        self._sql.insert(digests, [row])
