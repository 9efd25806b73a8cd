"""Statements compiled once and run on the driver's own connection.

SQLAlchemy spends about ten times as long on running a small statement as SQLite does, and recording a thought takes
a dozen of them.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any

from sqlalchemy import Connection, Dialect, FunctionElement, Integer, Table, Text, TypeDecorator, bindparam
from sqlalchemy.ext.compiler import compiles

from thoughtline.store.backends.channel import Channel, Outcome

Parameters = Mapping[str, Any]


def is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def driver(connection: Connection) -> Any:
    return connection.connection.dbapi_connection


def channel(connection: Connection) -> Channel:
    found: Channel = connection.info[Channel]
    return found


class _List(TypeDecorator[Any]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return json.dumps(list(value))


class among(FunctionElement[bool]):  # noqa: N801 - used like SQLAlchemy's own functions
    """`column IN (…)` with the list as one parameter, so that it has one shape and no limit on length."""

    inherit_cache = True

    def __init__(self, column: Any, name: str) -> None:
        super().__init__(column, bindparam(name, type_=_List()))


@compiles(among)
def _compile_among(element: among, compiler: Any, **options: Any) -> str:
    column, values = (compiler.process(part, **options) for part in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    kind = "bigint" if isinstance(next(iter(element.clauses)).type, Integer) else "text"
    return f"{column} = ANY(ARRAY(SELECT json_array_elements_text(({values})::json)::{kind}))"


class Prepared:
    """For statements with a fixed shape; `among` takes the place of IN."""

    def __init__(self, statement: Any, for_postgres: Any = None) -> None:
        self._statement: Callable[[str], Any] = lambda name: (
            statement if name == "sqlite" or for_postgres is None else for_postgres
        )
        self._plans: dict[tuple[object, ...], _Plan] = {}

    @classmethod
    def inserting(cls, table: Table, on_conflict: Callable[[Any], Any]) -> "Prepared":
        """ON CONFLICT comes from each dialect's module, which is imported only if that database is in use."""
        prepared = cls(None)
        prepared._statement = lambda name: on_conflict(import_module(f"sqlalchemy.dialects.{name}").insert(table))
        return prepared

    def run(self, connection: Connection, parameters: Parameters) -> None:
        """Does not wait for it, so its error may come from a later statement of the transaction."""
        plan = self._plan(connection, parameters)
        channel(connection).send(plan.sql, plan.bind(parameters))

    def run_many(self, connection: Connection, each: list[dict[str, Any]]) -> None:
        if each:
            plan, send = self._plan(connection, each[0]), channel(connection).send
            for parameters in each:
                send(plan.sql, plan.bind(parameters))

    def changes(self, connection: Connection, parameters: Parameters) -> bool:
        """Run it, and tell whether any row changed."""
        plan = self._plan(connection, parameters)
        return channel(connection).ask(plan.sql, plan.bind(parameters)).changed > 0

    def rows(self, connection: Connection, parameters: Parameters) -> list[dict[str, Any]]:
        plan = self._plan(connection, parameters)
        return plan.read(channel(connection).ask(plan.sql, plan.bind(parameters)))

    def tuples(self, connection: Connection, parameters: Parameters) -> Sequence[Any]:
        """As the driver gives them, so only for numbers and for text of our own making."""
        plan = self._plan(connection, parameters)
        return channel(connection).ask(plan.sql, plan.bind(parameters)).rows

    def first(self, connection: Connection, parameters: Parameters) -> dict[str, Any] | None:
        return next(iter(self.rows(connection, parameters)), None)

    def scalar(self, connection: Connection, parameters: Parameters) -> Any:
        row = self.first(connection, parameters)
        return row and next(iter(row.values()))

    def _plan(self, connection: Connection, parameters: Parameters) -> "_Plan":
        # An INSERT or UPDATE sets the columns that it is given, so each set of names is its own statement.
        dialect = connection.dialect
        key = (dialect.name, *parameters)
        if key not in self._plans:
            self._plans[key] = _Plan(self._statement(dialect.name), dialect, list(parameters))
        return self._plans[key]


class _Plan:
    def __init__(self, statement: Any, dialect: Dialect, given: list[str]) -> None:
        # libpq numbers its parameters, where psycopg names them.
        native = dialect if dialect.positional else type(dialect)(paramstyle="numeric_dollar")  # type: ignore[call-arg]
        compiled = statement.compile(dialect=native, column_keys=given)
        defaults = {column.key: column.default.arg for column in compiled.insert_prefetch}
        binds = {name: bind for bind, name in compiled.bind_names.items()}
        self.sql: str = compiled.string
        self._dialect = dialect
        self._binds = [
            (
                name,
                defaults.get(name, binds[name].value),
                binds[name].type.dialect_impl(dialect).bind_processor(dialect),
            )
            for name in compiled.positiontup
        ]
        self._types = [column.type.dialect_impl(dialect) for column in getattr(statement, "exported_columns", ())]
        self._keys: list[str] = []
        self._readers: list[tuple[str, Callable[[Any], Any]]] = []

    def bind(self, parameters: Parameters) -> list[Any]:
        return [
            convert(parameters.get(name, default)) if convert else parameters.get(name, default)
            for name, default, convert in self._binds
        ]

    def read(self, outcome: Outcome) -> list[dict[str, Any]]:
        if not self._keys:
            columns = outcome.columns()
            self._readers = [
                (column[0], convert)
                for column, kind in zip(columns, self._types, strict=False)
                if (convert := kind.result_processor(self._dialect, column[1]))
            ]
            self._keys = [column[0] for column in columns]
        rows = [dict(zip(self._keys, row, strict=True)) for row in outcome.rows]
        for key, convert in self._readers:
            for row in rows:
                row[key] = convert(row[key])
        return rows
