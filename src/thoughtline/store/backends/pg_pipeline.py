"""Sending PostgreSQL many statements in one round trip.

psycopg's own pipeline still spends a cursor and a wait on each statement, which costs more than PostgreSQL's work on
it. So this drives libpq's pipeline through psycopg.pq, with psycopg's adapters for the values.
"""

import hashlib
import selectors
import time
from collections.abc import Sequence
from functools import cache
from typing import Any

import psycopg
from psycopg.adapt import PyFormat, Transformer
from psycopg.errors import error_from_result
from psycopg.pq import ConnStatus, ExecStatus
from psycopg.pq.abc import PGresult

from thoughtline.store.backends.channel import Outcome

_LONGEST_QUEUE = 200


@cache
def _name(sql: str) -> bytes:
    return b"tl_" + hashlib.sha256(sql.encode()).hexdigest()[:24].encode()


class Pipeline:
    """Statements run in the order given. One whose outcome is not wanted waits for the next whose outcome is."""

    def __init__(self, connection: "psycopg.Connection[Any]") -> None:
        self._connection = connection.pgconn
        self._values = Transformer(connection)
        self._selector = getattr(selectors, "PollSelector", selectors.SelectSelector)()
        self._selector.register(connection.fileno(), selectors.EVENT_READ)
        self._prepared: set[str] = set()
        self._queue: list[tuple[str, Sequence[Any]]] = []
        self.last_heard = time.monotonic()

    def send(self, sql: str, values: Sequence[Any] = ()) -> None:
        if len(self._queue) >= _LONGEST_QUEUE:
            self.flush()
        self._queue.append((sql, self._values.dump_sequence(values, [PyFormat.TEXT] * len(values))))

    def ask(self, sql: str, values: Sequence[Any] = ()) -> Outcome:
        self.send(sql, values)
        result = self._exchange()
        self._values.set_pgresult(result)
        return Outcome(
            self._values.load_rows(0, result.ntuples, tuple) if result.ntuples else [],
            result.command_tuples or 0,
            lambda: [((result.fname(at) or b"").decode(), result.ftype(at)) for at in range(result.nfields)],
        )

    def flush(self) -> None:
        if self._queue:
            self._exchange()

    def discard(self) -> None:
        self._queue.clear()

    def has_news(self) -> bool:
        """An idle connection has nothing to read unless the server has closed it."""
        return bool(self._selector.select(0))

    def _exchange(self) -> PGresult:
        queue, self._queue = self._queue, []
        # For each result to come: the statement that it prepares, if it does.
        preparing: list[str | None] = []
        try:
            self._connection.enter_pipeline_mode()
            for sql, values in queue:
                if sql not in self._prepared and sql not in preparing:
                    self._connection.send_prepare(_name(sql), sql.encode())
                    preparing.append(sql)
                self._connection.send_query_prepared(_name(sql), values)
                preparing.append(None)
            self._connection.pipeline_sync()
            results = self._results()
            self._connection.exit_pipeline_mode()
        except BaseException:
            # Results may still be on their way, so the connection is of no more use.
            self._connection.finish()
            raise
        self.last_heard = time.monotonic()
        for prepared, result in zip(preparing, results, strict=True):
            if result.status == ExecStatus.FATAL_ERROR:
                raise error_from_result(result)
            if prepared:
                self._prepared.add(prepared)
        return results[-1]

    def _results(self) -> list[PGresult]:
        connection = self._connection
        results: list[PGresult] = []
        while connection.flush():
            self._wait(0.001)
        while True:
            while connection.is_busy():
                self._wait(None)
            if result := connection.get_result():
                if result.status == ExecStatus.PIPELINE_SYNC:
                    return results
                results.append(result)
            elif connection.status == ConnStatus.BAD:
                raise psycopg.OperationalError(connection.get_error_message())

    def _wait(self, seconds: float | None) -> None:
        # libpq's own waiting would hold Python's global lock.
        self._selector.select(seconds)
        self._connection.consume_input()
