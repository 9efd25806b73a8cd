"""What a store needs of a database. SQLite and PostgreSQL each have a module that provides it."""

from contextlib import AbstractContextManager
from typing import Protocol

from sqlalchemy import Connection

from thoughtline.settings import is_postgres_url


class Database(Protocol):
    name: str
    """Its path, or its URL without the password."""

    def transaction(self, *, write: bool, durable: bool, snapshot: bool = True) -> AbstractContextManager[Connection]:
        """Commits unless the block fails. The driver's errors become StoreErrors that say what to do."""

    def stored_format(self, connection: Connection) -> str | None:
        """None for an empty database. Another program's is refused."""

    def accept(self) -> None:
        """Called once the format is known to be one that we may write to."""

    def begin_migration(self, connection: Connection) -> None: ...

    def create_newest(self, connection: Connection) -> bool:
        """Set up an empty database without the migrations, if that is worth doing."""

    def scrub(self) -> None:
        """Rewrite the files, so that nothing deleted lingers in them."""

    def close(self) -> None: ...


def open_database(location: str) -> Database:
    if is_postgres_url(location):
        from thoughtline.store.backends.postgres import Postgres

        return Postgres(location)
    from thoughtline.store.backends.sqlite import Sqlite

    return Sqlite(location)
