"""The search index by words: a note for each text, how common each term is, and the database's full-text index."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Integer, bindparam, delete, func, insert, or_, select, text

from thoughtline.graph.model import Document, Scope
from thoughtline.store.backends.prepared import Prepared, among, channel, is_postgres
from thoughtline.store.columns import AnyText
from thoughtline.store.schema import notes, sessions, texts, unindexed, vectors, vocabulary

EVERY_DOCUMENT = "*"
"""A term that all notes count as having, so that its frequency is their number."""

_BODY = select(texts.c.body).where(texts.c.id == notes.c.text).scalar_subquery().label("text")
_NOTES = select(notes.c.id, notes.c.session, notes.c.position, _BODY, notes.c.terms)

_WAITING = Prepared(
    select(*unindexed.c, sessions.c.workspace, sessions.c.project, texts.c.body)
    .join_from(unindexed, sessions, sessions.c.id == unindexed.c.session)
    .join(texts, texts.c.id == unindexed.c.text)
    .order_by(unindexed.c.id)
    .limit(bindparam("count", type_=Integer))
)
_TAKE = Prepared(delete(unindexed).where(among(unindexed.c.id, "ids")))
_ADD = Prepared(insert(notes))
_LAST = Prepared(select(func.max(notes.c.id)))
_COUNT_TERMS = Prepared(
    *(
        text(
            "INSERT INTO vocabulary (workspace, term, project, notes) "
            f"SELECT :workspace, key, :project, CAST(value AS integer) FROM {pairs} WHERE true "
            "ON CONFLICT (workspace, term, project) DO UPDATE SET notes = vocabulary.notes + excluded.notes"
        ).bindparams(bindparam("workspace", type_=AnyText), bindparam("project", type_=AnyText))
        for pairs in ("json_each(:counts)", "json_each_text(CAST(:counts AS json))")
    )
)
_FREQUENCIES = Prepared(
    select(vocabulary.c.term, func.sum(vocabulary.c.notes).label("notes"))
    .where(vocabulary.c.workspace == bindparam("workspace"), among(vocabulary.c.term, "terms"))
    .where(or_(bindparam("any", type_=Integer) == 1, vocabulary.c.project == bindparam("project")))
    .group_by(vocabulary.c.term)
)
_WITH_VECTORS = _NOTES.add_columns(
    select(vectors.c.data)
    .where(vectors.c.text == notes.c.text, vectors.c.embedder == bindparam("embedder"))
    .scalar_subquery()
    .label("vectors")
)
_READ = Prepared(_WITH_VECTORS.where(among(notes.c.id, "ids")))
_FIRST_OF_SESSION = Prepared(
    _WITH_VECTORS.where(notes.c.session == bindparam("session"))
    .order_by(notes.c.id)
    .limit(bindparam("count", type_=Integer))
)

_IN_SCOPE = "notes.workspace = :workspace AND (:any = 1 OR notes.project = :project)"
_MARK = "left(md5(:workspace), 4)"
_OF_PROJECT = Prepared(
    select(notes.c.id, notes.c.session, notes.c.terms)
    .join_from(sessions, notes)
    .where(sessions.c.workspace == bindparam("workspace"), sessions.c.project == bindparam("project"))
)
_HAVING = Prepared(
    *(
        text(query).bindparams(bindparam("workspace", type_=AnyText), bindparam("project", type_=AnyText))
        for query in (
            "SELECT group_concat(id || ' ' || session) FROM (SELECT id, session FROM note_words "
            f"CROSS JOIN notes ON notes.id = note_words.rowid WHERE note_words MATCH :terms AND {_IN_SCOPE} "
            "ORDER BY note_words.rowid DESC LIMIT :count)",
            # OFFSET 0 keeps the planner from walking all notes backwards in the hope of an early match.
            "SELECT string_agg(id || ' ' || session, ',') FROM (SELECT * FROM (SELECT id, session FROM notes "
            f"WHERE words @@ CAST({_MARK} || replace(:terms, ' ', ' & ' || {_MARK}) AS tsquery) "
            f"AND {_IN_SCOPE} OFFSET 0) AS found "
            "ORDER BY id DESC LIMIT :count) AS latest",
        )
    )
)


@dataclass(frozen=True, slots=True)
class Unindexed:
    id: int
    session: str
    position: int
    text: int
    workspace: str
    project: str
    body: str


def scoped(scope: Scope) -> dict[str, Any]:
    return {"workspace": scope.workspace, "project": scope.project or "", "any": int(scope.project is None)}


def take_turn_at_indexing(connection: Connection) -> None:
    """One indexer at a time, so that ids are committed in order and term counts cannot deadlock."""
    if is_postgres(connection):
        channel(connection).send("SELECT pg_advisory_xact_lock(-1)")


class WordIndex:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def waiting(self, count: int) -> list[Unindexed]:
        return [Unindexed(**row) for row in _WAITING.rows(self._connection, {"count": count})]

    def add(self, indexed: Sequence[tuple[Unindexed, str]]) -> None:
        """Each with its terms, joined by spaces. Those that another process indexed first are passed over."""
        take_turn_at_indexing(self._connection)
        ours = self._take([each for each, _ in indexed])
        rows = [
            {name: getattr(each, name) for name in ("workspace", "project", "session", "position", "text")}
            | {"terms": terms}
            for each, terms in indexed
            if each in ours
        ]
        last = self.last()
        _ADD.run_many(self._connection, rows)
        if not is_postgres(self._connection):
            self._connection.exec_driver_sql(
                "INSERT INTO note_words (rowid, terms) SELECT id, terms FROM notes WHERE id > ?", (last,)
            )
        self.count_terms(rows, +1)

    def _take(self, waiting: list[Unindexed]) -> set[Unindexed]:
        # SQLite reuses the queue's ids, so an id alone does not show that a row is still the one that was read.
        unchanged = set(waiting).intersection(self.waiting(len(waiting)))
        _TAKE.run(self._connection, {"ids": [each.id for each in unchanged]})
        return unchanged

    def count_terms(self, rows: Iterable[Any], change: int) -> None:
        counts: dict[tuple[str, str], Counter[str]] = {}
        for row in rows:
            counts.setdefault((row["workspace"], row["project"]), Counter()).update(
                {EVERY_DOCUMENT, *row["terms"].split()}
            )
        for (workspace, project), terms in counts.items():
            changes = json.dumps({term: count * change for term, count in sorted(terms.items())})
            _COUNT_TERMS.run(self._connection, {"workspace": workspace, "project": project, "counts": changes})

    def last(self) -> int:
        return _LAST.scalar(self._connection, {}) or 0

    def frequencies(self, scope: Scope, terms: Collection[str]) -> dict[str, int]:
        """How many notes have each of the terms. Terms that none has are left out."""
        rows = _FREQUENCIES.rows(self._connection, scoped(scope) | {"terms": terms})
        return {row["term"]: row["notes"] for row in rows}

    def sharing_an_index(self, scope: Scope) -> int:
        """About how many notes the full-text index holds beside the scope's. PostgreSQL's keeps workspaces apart."""
        if is_postgres(self._connection):
            return self.frequencies(Scope(scope.workspace, None), [EVERY_DOCUMENT]).get(EVERY_DOCUMENT, 0)
        return self.last()

    def having(self, scope: Scope, terms: Collection[str], count: int) -> list[str]:
        """The latest notes with all these terms, each as its id and its session with a space between."""
        found = _HAVING.scalar(self._connection, scoped(scope) | {"terms": " ".join(terms), "count": count})
        return found.split(",") if found else []

    def all_of(self, scope: Scope) -> list[tuple[int, str, str]]:
        """Each note of one project, as its id, its session and its terms."""
        return list(_OF_PROJECT.tuples(self._connection, scoped(scope)))

    def read(self, ids: Collection[int], embedder: str) -> list[tuple[Document, bytes | None]]:
        """Each with its passages' vectors, if they have been made."""
        return self._with_vectors(_READ, ids=ids, embedder=embedder)

    def first_of(self, session: str, count: int, embedder: str) -> list[tuple[Document, bytes | None]]:
        return self._with_vectors(_FIRST_OF_SESSION, session=session, count=count, embedder=embedder)

    def _with_vectors(self, query: Prepared, **parameters: object) -> list[tuple[Document, bytes | None]]:
        found = []
        for row in query.rows(self._connection, parameters):
            packed = row.pop("vectors")
            found.append((Document(**row), packed))
        return found
