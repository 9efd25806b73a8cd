"""What is particular to PostgreSQL: the pool, and its errors in plain words."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic_core import from_json
from sqlalchemy import Connection, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from thoughtline.errors import InputError, StoreError
from thoughtline.store.backends.base import Database
from thoughtline.store.schema import metadata

try:
    import psycopg
except ImportError as error:
    raise StoreError(
        "PostgreSQL needs Thoughtline's postgres extra. In a clone, run: pip install '.[postgres]'"
    ) from error

_CONNECTIONS = 8
_WAIT_SECONDS = 30


def _configure(connection: psycopg.Connection[Any], _: object) -> None:
    # A replica that vanishes in mid-transaction must not keep its session locked.
    connection.execute(f"SET lock_timeout = '{_WAIT_SECONDS}s'; SET tcp_keepalives_idle = 10; SET jit = off")
    connection.commit()


class Postgres(Database):
    def __init__(self, location: str) -> None:
        try:
            url = make_url(location)
        except (ArgumentError, ValueError):
            raise InputError("The store's URL is malformed. Give postgresql://USER:PASSWORD@HOST:PORT/NAME.") from None
        self.name = url.difference_update_query(["password", "sslpassword"]).render_as_string(hide_password=True)
        patience = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "30000"}
        self._engine = create_engine(
            url.set(drivername="postgresql+psycopg", query=patience | dict(url.query)),
            connect_args={"client_encoding": "utf8"},
            pool_size=_CONNECTIONS,
            max_overflow=0,
            pool_timeout=_WAIT_SECONDS,
            pool_use_lifo=True,
            pool_pre_ping=True,
            json_deserializer=from_json,
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)

    @contextmanager
    def transaction(self, *, write: bool, durable: bool) -> Iterator[Connection]:
        with self._explaining(), self._begin(self._engine if write else self._snapshots) as connection:
            if write and not durable:
                connection.exec_driver_sql("SET LOCAL synchronous_commit = off")
            yield connection

    def stored_format(self, connection: Connection) -> str | None:
        if (encoding := connection.exec_driver_sql("SHOW server_encoding").scalar()) != "UTF8":
            raise StoreError(
                f"{self.name} is in {encoding}, which cannot hold all text. Give a database made with ENCODING 'UTF8'."
            )
        listed = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
        tables = set(connection.exec_driver_sql(listed).scalars())
        if not tables:
            return None
        if not tables >= {"alembic_version", "events", "texts", "thoughts"}:
            raise StoreError(f"{self.name} holds another program's tables and was left alone. Give an empty database.")
        return str(connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar())

    def begin_migration(self, connection: Connection) -> None:
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(-2)")

    def scrub(self) -> None:
        # VACUUM FULL would stop the whole team's writes while it rebuilt the vector index.
        autocommit = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        with self._explaining(), self._begin(autocommit) as connection:
            connection.exec_driver_sql(f"VACUUM (ANALYZE) {', '.join(metadata.tables)}")

    def close(self) -> None:
        self._closed = True
        self._engine.dispose()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except PoolTimeoutError as error:
            raise StoreError(
                f"The store at {self.name} is too busy. This call stored nothing. Send it again."
            ) from error
        except (DBAPIError, psycopg.Error) as error:
            raise self._explain(error.orig if isinstance(error, DBAPIError) else error) from error

    def _explain(self, error: BaseException | None) -> StoreError:
        state = getattr(error, "sqlstate", None) or ""
        # The lines after the first may quote stored text.
        cause = str(error).partition("\n")[0][:200]
        stored = "This call stored nothing"
        if "extension" in cause and "vector" in cause:
            problem = "lacks pgvector"
            fix = "Install pgvector 0.8 or later, and as a superuser run CREATE EXTENSION vector in that database"
        elif state.startswith(("40", "55")):
            problem, fix = "was held up by another writer", "Send the call again"
        elif state.startswith("53"):
            problem, fix = "is out of disk, memory or connections", "Free some, then send the call again"
        elif state in {"42501", "25006"}:
            problem, fix = "cannot be written by this user", "Give the URL of the primary, as the database's owner"
        elif not state or state.startswith(("08", "57")):
            problem = "cannot be reached"
            stored = "This call may not have been stored"
            fix = "Check the URL and that the database is up, then send the call again"
        else:
            problem, fix = "refused a statement", "See the database's log"
        return StoreError(f"The store at {self.name} {problem} ({cause}). {stored}. {fix}.")
