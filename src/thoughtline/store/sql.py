"""Helpers for writing and running statements on either database.

Frequent statements are built once, at import, since building one costs more than running it.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy.ext.compiler import compiles

from thoughtline.graph.model import Session

COUNT = sa.bindparam("count", type_=sa.Integer)


class Head(NamedTuple):
    """A session as its latest event left it."""

    session: Session
    event_count: int


class _JsonList(sa.TypeDecorator[Any]):
    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: object) -> str:
        return json.dumps(list(value))


class among(sa.FunctionElement[bool]):  # noqa: N801 - used like SQLAlchemy's own functions
    """`column IN (…)` with the list as one parameter, so that it has one shape and no limit on length."""

    inherit_cache = True

    def __init__(self, column: Any, name: str) -> None:
        super().__init__(column, sa.bindparam(name, type_=_JsonList()))


@compiles(among)
def _compile_among(element: among, compiler: Any, **options: Any) -> str:
    column, values = (compiler.process(part, **options) for part in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"{column} IN (SELECT value FROM json_each({values}))"
    kind = "bigint" if isinstance(next(iter(element.clauses)).type, sa.Integer) else "text"
    return f"{column} = ANY(ARRAY(SELECT json_array_elements_text(({values})::json)::{kind}))"


def in_session(table: sa.Table, *columns: str) -> sa.Select[*tuple[Any, ...]]:
    """Select these columns, or all, of the rows that belong to the parameter `session`."""
    return sa.select(*(table.c[columns] if columns else table.c)).where(table.c.session == sa.bindparam("session"))


def dialect_insert(dialect: str, table: sa.Table) -> Any:
    """An INSERT that can take ON CONFLICT. Only the dialect in use is imported."""
    return import_module(f"sqlalchemy.dialects.{dialect}").insert(table)


@cache
def _insert(table: sa.Table) -> sa.Executable:
    return sa.insert(table).inline()


@cache
def _insert_new(dialect: str, table: sa.Table) -> Any:
    return dialect_insert(dialect, table).on_conflict_do_nothing().returning(*table.primary_key)


def bound(table: sa.Table, *columns: str) -> dict[str, Any]:
    """Parameters named TABLE_COLUMN, which clash with no column and no other table's. `Runner.later` needs them."""
    return {name: sa.bindparam(f"{table.name}_{name}", type_=table.c[name].type) for name in columns}


@cache
def _together(*writes: Any) -> Any:
    return writes[0].add_cte(*(write.cte() for write in writes[1:]))


class Runner:
    """Runs the statements of one transaction."""

    def __init__(self, connection: sa.Connection) -> None:
        self.dialect = connection.dialect.name
        self.engine = connection.engine
        self.held: dict[str, Head] = {}
        """The sessions that a writing transaction has found or written to. No one else can change them meanwhile."""
        self._connection = connection
        self._writes: dict[sa.Table, sa.Executable] = {}
        self._values: dict[str, object] = {}

    def execute(self, statement: sa.Executable, /, **parameters: object) -> sa.CursorResult[*tuple[Any, ...]]:
        self.flush()
        return self._connection.execute(statement, parameters)

    def rows(self, statement: sa.Executable, /, **parameters: object) -> list[dict[str, Any]]:
        result = self.execute(statement, **parameters)
        names = list(result.keys())
        return [dict(zip(names, row, strict=True)) for row in result.all()]

    def tuples(self, statement: sa.Executable, /, **parameters: object) -> list[Any]:
        return list(map(tuple, self.execute(statement, **parameters).all()))

    def insert(self, table: sa.Table, rows: Sequence[Mapping[str, object]]) -> None:
        # An empty list would insert one row of defaults.
        if rows:
            self.flush()
            self._connection.execute(_insert(table), rows)

    def insert_new(self, table: sa.Table, /, **row: object) -> Any:
        """Insert the row and return its primary key, or return None if it is there already."""
        return self.execute(_insert_new(self.dialect, table), **row).first()

    def later(self, write: Any, /, **values: object) -> None:
        """Run a write before the next statement or the commit. It may read no table but its own.

        PostgreSQL gets such writes as one statement, since their round trips would slow recording by a third.
        The parts of a statement do not see each other's changes, so it takes one write for each table.
        """
        if write.table in self._writes:
            self.flush()
        self._writes[write.table] = write
        self._values |= {f"{write.table.name}_{name}": value for name, value in values.items()}
        if self.dialect == "sqlite" or self._connection.closed:
            self.flush()

    def flush(self) -> None:
        if self._writes:
            writes, values, self._writes, self._values = self._writes, self._values, {}, {}
            self._connection.execute(_together(*writes.values()), values)


@dataclass(eq=False)
class Queries:
    """The base of each part of a Transaction."""

    _sql: Runner
