"""Opening a store, and the transactions through which everything else is reached."""

import threading
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection

from thoughtline.errors import StoreError
from thoughtline.store.backends.base import open_database
from thoughtline.store.derived import DerivedData
from thoughtline.store.erasure import erase_sessions
from thoughtline.store.listing import SessionListing
from thoughtline.store.log import EventLog
from thoughtline.store.queues import WorkQueue
from thoughtline.store.reader import GraphReader
from thoughtline.store.routes import Routes
from thoughtline.store.schema import FORMAT
from thoughtline.store.search.bit_index import BitIndexCache
from thoughtline.store.search.vectors import VectorIndex
from thoughtline.store.search.words import WordIndex
from thoughtline.store.tokens import Tokens


def migrate(connection: Connection) -> None:
    # Alembic is slow to import, and most starts have nothing to migrate.
    from alembic import command, config

    settings = config.Config(attributes={"connection": connection})
    settings.set_main_option("script_location", "thoughtline.store:migrations")
    command.upgrade(settings, str(FORMAT))


class Transaction:
    def __init__(self, connection: Connection, signatures: BitIndexCache, *, writing: bool) -> None:
        self._connection = connection
        self.log = EventLog(connection)
        self.graph = GraphReader(connection)
        self.listing = SessionListing(connection)
        self.routes = Routes(connection, self.log, writing=writing)
        self.queues = WorkQueue(connection)
        self.derived = DerivedData(connection)
        self.words = WordIndex(connection)
        self.vectors = VectorIndex(connection, signatures)
        self.tokens = Tokens(connection)

    def erase(self, workspace: str, sessions: Collection[str]) -> None:
        erase_sessions(self._connection, workspace, sessions)


class Store:
    """Safe to share between threads. Keep model work outside transactions."""

    def __init__(self, location: str) -> None:
        self._thread = threading.local()
        self._signatures = BitIndexCache()
        self.database = open_database(location)
        try:
            self._upgrade()
        except BaseException:
            self.database.close()
            raise

    def read(self) -> AbstractContextManager[Transaction]:
        return self._transaction(write=False, durable=False)

    def glance(self) -> AbstractContextManager[Transaction]:
        """For reads that need not agree with each other, which saves PostgreSQL two round trips."""
        return self._transaction(write=False, durable=False, snapshot=False)

    def write(self, *, durable: bool = True) -> AbstractContextManager[Transaction]:
        """`durable=False` skips the disk flush, for work that is simply redone if a power cut undoes it."""
        return self._transaction(write=True, durable=durable)

    def close(self) -> None:
        self.database.close()

    @contextmanager
    def _transaction(self, *, write: bool, durable: bool, snapshot: bool = True) -> Iterator[Transaction]:
        if current := getattr(self._thread, "transaction", None):
            # Joining the outer transaction lets several use cases succeed or fail together.
            yield current
            return
        with self.database.transaction(write=write, durable=durable, snapshot=snapshot) as connection:
            self._thread.transaction = current = Transaction(connection, self._signatures, writing=write)
            try:
                yield current
            finally:
                self._thread.transaction = None

    def _upgrade(self) -> None:
        with self.database.transaction(write=False, durable=False) as connection:
            found = self._supported_format(connection)
        self.database.accept()
        if found == FORMAT:
            return
        with self.database.transaction(write=True, durable=True) as connection:
            self.database.begin_migration(connection)
            found = self._supported_format(connection)
            if found != FORMAT and (found or not self.database.create_newest(connection)):
                migrate(connection)

    def _supported_format(self, connection: Connection) -> int:
        found = self.database.stored_format(connection) or "0"
        if not found.isdecimal() or int(found) > FORMAT:
            raise StoreError(
                f"The store at {self.database.name} has format {found}, newer than this Thoughtline's {FORMAT}, "
                "and was left as it is. Upgrade Thoughtline, or point THOUGHTLINE_STORE elsewhere."
            )
        return int(found)
