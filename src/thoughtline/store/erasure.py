"""Deleting sessions, with every text, vector and index entry that no other session needs."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, select

from thoughtline.store.backends.prepared import among, is_postgres
from thoughtline.store.log import text_ids
from thoughtline.store.schema import (
    events,
    metadata,
    notes,
    placements,
    reminders,
    sessions,
    texts,
    vectors,
    vocabulary,
)
from thoughtline.store.search.words import WordIndex, take_turn_at_indexing


def erase_sessions(connection: Connection, workspace: str, ids: Collection[str]) -> None:
    these = {"ids": ids}
    # Reading the whole log takes long, so it is done before anyone has to wait, and only what is new is read after.
    lengths = _log_lengths(connection, workspace)
    needed = _texts_of(connection, lengths.keys() - ids)
    if is_postgres(connection):
        # No one may start to rely on a text while we decide that nothing does. Writers lock their session first.
        connection.execute(
            select(sessions.c.id).where(among(sessions.c.id, "ids")).with_for_update(key_share=True), these
        )
        take_turn_at_indexing(connection)
        connection.exec_driver_sql("LOCK TABLE texts IN SHARE ROW EXCLUSIVE MODE")
    grown = {session for session, _ in _log_lengths(connection, workspace).items() - lengths.items()}
    unneeded = _texts_of(connection, ids) - needed - _texts_of(connection, grown.difference(ids))

    indexed = select(notes.c.id, notes.c.workspace, notes.c.project, notes.c.terms).where(among(notes.c.session, "ids"))
    WordIndex(connection).count_terms(connection.execute(indexed, these).mappings(), -1)
    connection.execute(delete(vocabulary).where(vocabulary.c.workspace == workspace, vocabulary.c.notes <= 0))
    connection.execute(delete(placements).where(placements.c.note.in_(indexed.with_only_columns(notes.c.id))), these)
    connection.execute(delete(reminders).where(among(reminders.c.about, "ids")), these)
    for table in reversed(metadata.sorted_tables):
        if "session" in table.c and table is not placements:
            connection.execute(delete(table).where(among(table.c.session, "ids")), these)
    connection.execute(delete(sessions).where(among(sessions.c.id, "ids")), these)

    connection.execute(delete(vectors).where(among(vectors.c.text, "ids")), {"ids": unneeded})
    connection.execute(delete(texts).where(among(texts.c.id, "ids")), {"ids": unneeded})
    if not is_postgres(connection):
        # Deleting from FTS5 only adds a tombstone, and leaves the terms in the file.
        connection.exec_driver_sql("INSERT INTO note_words (note_words) VALUES ('rebuild')")


def _log_lengths(connection: Connection, workspace: str) -> dict[str, int]:
    return dict(
        iter(connection.execute(select(sessions.c.id, sessions.c.event_count).where(sessions.c.workspace == workspace)))
    )


def _texts_of(connection: Connection, ids: Collection[str]) -> set[int]:
    bodies = connection.scalars(select(events.c.body).where(among(events.c.session, "ids")), {"ids": ids})
    return {text for body in bodies for text in text_ids(body)}
