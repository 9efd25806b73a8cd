"""What is particular to SQLite: the file, its pragmas, and its errors in plain words."""

import sqlite3
import time
from pathlib import Path

from sqlalchemy import Connection, Engine, StaticPool, create_engine
from sqlalchemy.exc import OperationalError

from thoughtline.errors import StoreError
from thoughtline.settings import MEMORY_STORE

_BUSY_SECONDS = 30
_APPLICATION_ID = int.from_bytes(b"Thln")
_ELSEWHERE = "or point THOUGHTLINE_STORE at another file"


def open_database(location: str) -> Engine:
    if location != MEMORY_STORE:
        _create_privately(Path(location))

    def connect() -> sqlite3.Connection:
        target = ":memory:" if location == MEMORY_STORE else location
        connection = sqlite3.connect(target, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA foreign_keys = ON")
        return connection

    return create_engine("sqlite://", creator=connect, poolclass=StaticPool, hide_parameters=True)


def _create_privately(path: Path) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Never opened if it exists: closing any descriptor drops this process's SQLite locks on the file.
        if not path.exists():
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(
            f"Cannot create the store at {path}: {error.strerror}. Make its folder writable, {_ELSEWHERE}."
        ) from error


def begin(connection: Connection, *, write: bool, durable: bool) -> None:
    if not write:
        connection.exec_driver_sql("BEGIN")
        return
    if connection.info.get("durable") != durable:
        connection.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
        connection.info["durable"] = durable
    # Taking the write lock first means waiting for it; upgrading a read lock fails at once under contention.
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def stored_format(connection: Connection, location: str) -> str | None:
    """The store's format, or None for an empty file. Another program's database is refused."""
    if not connection.exec_driver_sql("SELECT count(*) FROM sqlite_master").scalar():
        return None
    if connection.exec_driver_sql("PRAGMA application_id").scalar() != _APPLICATION_ID:
        raise StoreError(f"{location} is another program's database and was left alone. Move it, {_ELSEWHERE}.")
    return str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())


def mark_as_ours(connection: Connection) -> None:
    connection.exec_driver_sql(f"PRAGMA application_id = {_APPLICATION_ID}")


def use_write_ahead_log(connection: Connection) -> None:
    # Changing the journal mode ignores the busy timeout, so processes that start together take turns here.
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL").close()
        except OperationalError as error:
            if _code(error.orig) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
        else:
            return


def explain(error: BaseException | None, location: str) -> StoreError:
    match _code(error):
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            problem = "cannot be written: the disk is full or failing"
            fix = "Earlier thoughts are safe. Free some space, then send the call again"
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            problem = f"has been locked by another program for {_BUSY_SECONDS} seconds"
            fix = "Close that program, then send the call again"
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            problem = "cannot be opened for writing"
            fix = f"Check that it is a file and that it and its folder are writable, {_ELSEWHERE}"
        case _:
            problem = "is damaged or is not a Thoughtline store"
            fix = f"It was left as it is. Restore a backup, salvage it with sqlite3's .recover, {_ELSEWHERE}"
    return StoreError(f"The store at {location} {problem} ({error}). This call stored nothing. {fix}.")


def _code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF
