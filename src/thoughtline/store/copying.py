"""Copying a whole store into an empty PostgreSQL database."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Table, func, insert, select

from thoughtline.errors import InputError, StoreError
from thoughtline.store.backends.base import Database
from thoughtline.store.schema import metadata, placements, sessions, tokens

_BATCH = 2_000
# SQLite keeps too little of each vector for pgvector. The indexer fills `placements` again from `vectors`.
_TABLES = [table for table in metadata.sorted_tables if table is not placements]


def copy_store(source: Database, target: Database, progress: Callable[[int, int], None]) -> dict[str, int]:
    """Copy one snapshot, and commit only if every row reads back the same. Returns each table's row count."""
    with source.transaction(write=False, durable=False) as old, target.transaction(write=True, durable=True) as new:
        target.begin_migration(new)
        if _count(new, sessions) or _count(new, tokens):
            raise InputError(f"{target.name} already holds sessions or tokens. Give an empty database.")
        counts = {table.name: _count(old, table) for table in _TABLES}
        done = 0
        for table in _TABLES:
            written = 0
            for rows in old.execute(select(table)).partitions(_BATCH):
                new.execute(insert(table), [row._asdict() for row in rows])
                written += _checksum(rows)
                progress(done := done + len(rows), sum(counts.values()))
            if _checksum(new.execute(select(table))) != written:
                raise StoreError(f"The copy of the table {table.name} differs from the original. Nothing was kept.")
            if (serial := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, serial.name)
                new.execute(select(func.setval(sequence, func.coalesce(func.max(serial), 0) + 1, False)))
        new.exec_driver_sql("ANALYZE")
    return counts


def _count(connection: Connection, table: Table) -> int:
    return connection.scalar(select(func.count()).select_from(table)) or 0


def _checksum(rows: Iterable[Sequence[Any]]) -> int:
    """Sum the rows' hashes, so that their order does not matter."""
    encoded = (json.dumps(list(row), default=bytes.hex, sort_keys=True).encode() for row in rows)
    return sum(int.from_bytes(hashlib.sha256(row).digest()) for row in encoded)
