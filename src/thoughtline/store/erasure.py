"""Deleting sessions, with every text, vector and index entry that no other session needs."""

from collections.abc import Collection

from sqlalchemy import delete, select, text

from thoughtline.store.log import text_ids
from thoughtline.store.schema import events, metadata, placements, reminders, sessions, texts, vectors
from thoughtline.store.search.words import WordIndex
from thoughtline.store.sql import Queries, among


class Erasure(Queries):
    def erase(self, workspace: str, ids: Collection[str]) -> None:
        self._sql.held.clear()
        words, these = WordIndex(self._sql), among(sessions.c.id, "ids")
        # Reading the whole log takes long, so it is done before anyone has to wait, and only what is new is read after.
        lengths = self._log_lengths(workspace)
        needed = self._texts_of(lengths.keys() - ids)
        if self._sql.dialect == "postgresql":
            # No one may start to rely on a text while we decide that nothing does. Writers lock their session first.
            self._sql.execute(select(sessions.c.id).where(these).with_for_update(key_share=True), ids=ids)
            words.take_turn()
            self._sql.execute(text("LOCK TABLE texts IN SHARE ROW EXCLUSIVE MODE"))
        grown = {session for session, _ in self._log_lengths(workspace).items() - lengths.items()}
        unneeded = self._texts_of(ids) - needed - self._texts_of(grown.difference(ids))

        words.withdraw(ids)
        self._sql.execute(delete(reminders).where(among(reminders.c.about, "ids")), ids=ids)
        for table in reversed(metadata.sorted_tables):
            if "session" in table.c and table is not placements:
                self._sql.execute(delete(table).where(among(table.c.session, "ids")), ids=ids)
        self._sql.execute(delete(sessions).where(these), ids=ids)

        self._sql.execute(delete(vectors).where(among(vectors.c.text, "ids")), ids=unneeded)
        self._sql.execute(delete(texts).where(among(texts.c.id, "ids")), ids=unneeded)
        if self._sql.dialect == "sqlite":
            # Deleting from FTS5 only adds a tombstone, and leaves the terms in the file.
            self._sql.execute(text("INSERT INTO note_words (note_words) VALUES ('rebuild')"))

    def _log_lengths(self, workspace: str) -> dict[str, int]:
        query = select(sessions.c.id, sessions.c.event_count).where(sessions.c.workspace == workspace)
        return dict(self._sql.tuples(query))

    def _texts_of(self, ids: Collection[str]) -> set[int]:
        bodies = self._sql.execute(select(events.c.body).where(among(events.c.session, "ids")), ids=ids).scalars()
        return {text_id for body in bodies for text_id in text_ids(body)}
