import os
import re
import sqlite3
import stat
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
import sqlalchemy

from evaluation.client import CallFailedError
from tests.support import LATENCY, contents, error_of, open_session, wire
from thoughtline.graph.events import GoalSet
from thoughtline.graph.model import Scope
from thoughtline.store.store import Store, migrate
from thoughtline.text import search_terms


def query(path, sql):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(sql).fetchall()


def test_the_migrations_build_what_a_new_store_has(tmp_path):
    Store(str(tmp_path / "new.db")).close()
    with sqlalchemy.create_engine(f"sqlite:///{tmp_path}/old.db", poolclass=sqlalchemy.NullPool).begin() as connection:
        migrate(connection)

    def definitions(name):
        rows = query(tmp_path / name, "SELECT name, sql FROM sqlite_master WHERE sql NOT LIKE '%alembic%'")
        # Columns and constraints may stand in any order.
        return {name: sorted(part.strip() for part in re.split("[,\n]", sql) if part.strip()) for name, sql in rows}

    assert definitions("old.db") == definitions("new.db")


def test_text_is_stored_once_privately_and_never_copied_into_events(tmp_path):
    home = tmp_path / "home"
    with wire(home) as server:
        server.step(LATENCY[0], 1)
        server.add(LATENCY[0], keyPoints=[LATENCY[0]])
        server.command("setGoal", goal=LATENCY[0])
    store = home / "thoughtline.db"
    assert query(store, "SELECT body FROM texts") == [(LATENCY[0],)]
    assert "latency" not in str(query(store, "SELECT * FROM events"))
    if os.name == "posix":
        assert [stat.S_IMODE(path.stat().st_mode) for path in (home, store)] == [0o700, 0o600]


@pytest.mark.skipif(sys.platform != "linux", reason="changes another process's file size limit")
def test_a_full_disk_loses_nothing_and_the_server_lives_on(tmp_path):
    import resource

    with wire(tmp_path) as server:
        kept = ["before"]
        session = server.step(kept[0], 1)["sessionId"]
        unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (600_000, unlimited[1]))
        message = ""
        for number in range(2, 400):
            try:
                server.step(thought := f"{number} " + "x" * 5_000, number)
            except CallFailedError as error:
                message = str(error)
                break
            kept.append(thought)
        assert "disk is full" in message
        assert contents(server, session) == kept
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        assert server.step("after", len(kept) + 1)["thoughtHistoryLength"] == len(kept) + 1


def open_one(store):
    with store.write() as tx:
        return open_session(tx)


def test_reads_go_on_while_a_write_waits_for_another_process(tmp_path):
    def read():
        with store.read() as tx:
            return tx.listing.ids(Scope("local", None))

    path, waiting = tmp_path / "store.db", threading.Event()
    with closing(Store(str(path))) as store, ThreadPoolExecutor() as pool:
        first = open_one(store)
        with store.database.transaction(write=True, durable=True) as connection:
            sqlalchemy.event.listen(connection.engine, "before_cursor_execute", lambda *_: waiting.set())
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            write = pool.submit(open_one, store)
            assert waiting.wait(60)
            assert pool.submit(read).result() == [first]
            assert not write.done()
        assert {first, write.result()} == set(read())


def test_searches_with_different_snapshots_share_a_bit_index(tmp_path):
    def add(vector):
        with store.write() as tx:
            tx.log.append(session := open_one(store), GoalSet(goal="A goal."))
            tx.words.add([(queued, "goal") for queued in tx.words.waiting(1)], search_terms.VERSION)
            tx.vectors.add("model", [(document, vector[None]) for document in tx.vectors.missing("model", 0, 99, 1)])
        return session

    def nearest():
        with store.read() as tx:
            return [session for _, session in tx.vectors.nearest(Scope("local", None), "model", wanted, 1, "")]

    wanted = np.ones(384, dtype=np.float32)
    with closing(Store(str(tmp_path / "store.db"))) as store, ThreadPoolExecutor() as pool:
        far = add(-wanted)
        with store.read():
            assert nearest() == [far]
            near = pool.submit(add, wanted).result()
            assert pool.submit(nearest).result() == [near]
            assert nearest() == [far]
        assert nearest() == [near]
        with store.write() as tx:
            tx.erasure.erase("local", [near])
        last = add(-wanted)
        assert nearest() in ([far], [last])


def newer(path):
    query(path, "UPDATE alembic_version SET version_num = '999'")


def foreign(path):
    path.unlink()
    query(path, "CREATE TABLE recipes (name)")


def scrambled(path):
    path.write_bytes(path.read_bytes()[:4096] + b"\xa5" * (path.stat().st_size - 4096))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (newer, "has format 999, newer than"),
        (foreign, "another program's database"),
        (scrambled, "is damaged"),
        (lambda path: path.write_text("my notes\n" * 100), "is damaged or is not a Thoughtline store"),
        (lambda path: path.write_bytes(path.read_bytes()[:9_000]), "is damaged"),
    ],
    ids=["newer", "foreign", "scrambled", "text", "cut off"],
)
def test_a_store_that_cannot_be_used_is_explained_and_left_alone(tmp_path, damage, message):
    path = tmp_path / "thoughtline.db"
    Store(str(path)).close()
    damage(path)
    before = path.read_bytes()
    with wire(tmp_path) as server:
        error = error_of(server.step, "a step", 1)
        assert message in error
        assert str(path) in error
        assert path.read_bytes() == before
        path.rename(tmp_path / "set-aside.db")
        assert server.step("a step", 1)["thoughtHistoryLength"] == 1


def test_a_store_that_cannot_be_created_is_explained(tmp_path):
    (tmp_path / "file").write_text("")
    with wire(tmp_path, THOUGHTLINE_STORE=tmp_path / "file/store.db") as server:
        assert "Cannot create the store" in error_of(server.step, "a step", 1)
