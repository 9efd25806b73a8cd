"""Opening a store, and the transactions through which everything else is reached."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from thoughtline.errors import StoreError
from thoughtline.store import sqlite
from thoughtline.store.graph import GraphReader
from thoughtline.store.index import Index
from thoughtline.store.log import EventLog
from thoughtline.store.routes import Routes
from thoughtline.store.schema import FORMAT
from thoughtline.store.work import WorkQueue


class Transaction:
    def __init__(self, connection: Connection) -> None:
        self.log = EventLog(connection)
        self.graph = GraphReader(connection)
        self.routes = Routes(connection)
        self.work = WorkQueue(connection)
        self.index = Index(connection)


class Store:
    """One connection, shared by the process's threads in turn. Keep model work outside transactions."""

    def __init__(self, location: str) -> None:
        self._location = location
        self._lock = threading.RLock()
        self._current: Transaction | None = None
        self._database = sqlite.open_database(location)
        try:
            with self._explaining():
                self._connection = self._database.connect()
                self._upgrade()
        except BaseException:
            self._database.dispose()
            raise

    def read(self) -> AbstractContextManager[Transaction]:
        return self._transaction(write=False, durable=False)

    def write(self, *, durable: bool = True) -> AbstractContextManager[Transaction]:
        """`durable=False` skips the disk flush, for work that is simply redone if a power cut undoes it."""
        return self._transaction(write=True, durable=durable)

    def close(self) -> None:
        with self._lock:
            self._connection.close()
            self._database.dispose()

    @contextmanager
    def _transaction(self, *, write: bool, durable: bool) -> Iterator[Transaction]:
        with self._lock:
            if self._connection.closed:
                raise StoreError("The store has been closed.")
            if self._current:
                # Joining the outer transaction lets several use cases succeed or fail together.
                yield self._current
                return
            with self._explaining(), self._connection.begin():
                sqlite.begin(self._connection, write=write, durable=durable)
                self._current = Transaction(self._connection)
                try:
                    yield self._current
                finally:
                    self._current = None

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise sqlite.explain(error.orig, self._location) from error

    def _upgrade(self) -> None:
        with self.read():
            found = self._supported_format()
        with self._connection.begin():
            sqlite.use_write_ahead_log(self._connection)
        if found == FORMAT:
            return

        # Alembic is slow to import, and most starts have nothing to migrate.
        from alembic import command, config

        settings = config.Config(attributes={"connection": self._connection})
        settings.set_main_option("script_location", "thoughtline.store:migrations")
        with self.write():
            if self._supported_format() != FORMAT:
                sqlite.mark_as_ours(self._connection)
                command.upgrade(settings, str(FORMAT))

    def _supported_format(self) -> int:
        found = sqlite.stored_format(self._connection, self._location) or "0"
        if not found.isdecimal() or int(found) > FORMAT:
            raise StoreError(
                f"The store at {self._location} has format {found}, newer than this Thoughtline's {FORMAT}, "
                "and was left as it is. Upgrade Thoughtline, or point THOUGHTLINE_STORE at another file."
            )
        return int(found)
