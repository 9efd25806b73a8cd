"""What only PostgreSQL does. The other suites run on it too, under --on-postgres."""

import http.client
import socket
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psycopg
import pytest

from evaluation.client import CallFailedError
from evaluation.web import serving_http
from tests import postgres
from tests.support import GARDEN, contents, investigate, run_here, wire
from thoughtline import Thoughtline
from thoughtline.errors import InputError, StoreError
from thoughtline.store import placements
from thoughtline.store.store import Store


def test_migrate_moves_everything_and_the_copy_goes_on_working(tmp_path, capsys, models, monkeypatch):
    with wire(tmp_path, THOUGHTLINE_CHECKS="wait", THOUGHTLINE_PROJECT="shop") as server:
        session = investigate(server)
        server.step("A NUL \0 in a text.", 1, sessionId="alias")
        server.call("recall", query="checkout")
    run_here(capsys, tmp_path, "token", "create", "--workspace", "local")
    with postgres.database(migrated=False) as url:
        assert "verified 2 sessions and 6 thoughts" in run_here(capsys, tmp_path, "migrate", "--to", url).err
        for command in (["export", session], ["export", "alias"], ["token", "list"]):
            assert run_here(capsys, tmp_path, *command, "--store", url) == run_here(capsys, tmp_path, *command)
        with pytest.raises(InputError, match="already holds"):
            run_here(capsys, tmp_path, "migrate", "--to", url)
        with Thoughtline(home=tmp_path, store=url, project="shop", checks="wait") as memory:
            memory.think(GARDEN[0])
            for scanned_exactly in (100, 0):
                monkeypatch.setattr(placements, "_SCANNED_EXACTLY", scanned_exactly)
                assert memory.search("paying got sluggish following a release")[0]["sessionId"] == session


def test_replicas_that_start_together_migrate_once_and_other_databases_are_left_alone():
    with postgres.database(migrated=False) as url:
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute("CREATE TABLE recipes (name text)")
            with pytest.raises(StoreError, match="another program's tables"):
                Store(url)
            connection.execute("DROP TABLE recipes")
            with ThreadPoolExecutor() as pool:
                for store in list(pool.map(Store, [url] * 4)):
                    store.close()
            connection.execute("UPDATE alembic_version SET version_num = '999'")
        with pytest.raises(StoreError, match="newer than"):
            Store(url)


def test_a_closed_store_opens_no_more_connections():
    with postgres.database() as url:
        store = Store(url)
        with store.read():
            store.close()
        with pytest.raises(StoreError, match="closed"), store.read():
            pass


def test_an_unreachable_database_is_named_without_its_password():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(StoreError, match="cannot be reached") as caught:
            Store(f"postgresql://user:hunter2@127.0.0.1:{unused.getsockname()[1]}/db?password=hunter2")
    assert "hunter2" not in str(caught.value)


@pytest.fixture
def own_database(tmp_path):
    """A server of this test's own, since it is going to be crashed. Gives its URL and a function that restarts it."""
    programs = postgres.require("TEST_POSTGRES_BIN", "the folder of initdb and pg_ctl")
    script = Path(__file__).parent.parent / "scripts/postgres.sh"
    folder, url = subprocess.check_output([script, programs, "start"], text=True).split()
    yield f"{url}/postgres", lambda: subprocess.run([script, programs, "crash", folder], check=True)
    subprocess.run([script, programs, "stop", folder], check=True)


def test_fifty_agents_lose_nothing_while_a_replica_dies_and_the_database_crashes(tmp_path, own_database):
    url, crash_database = own_database
    steps, errors, acknowledged = 12, set(), threading.Semaphore(0)

    def work(agent):
        callers = [replica.caller(Thoughtline_Caller=str(agent)) for replica in replicas]
        said, turn, session = [f"agent {agent}, step {number}" for number in range(1, steps + 1)], agent, None
        for number, thought in enumerate(said, 1):
            for turn in range(turn + 1, turn + 600):  # noqa: B020 - each try goes to the other replica
                try:
                    # Half of the agents never send their session's id.
                    reply = callers[turn % 2].step(thought, number, sessionId=session if agent % 2 else None)
                    break
                except CallFailedError as error:
                    errors.add(str(error))
                    time.sleep(0.1)
                except (OSError, http.client.HTTPException):
                    pass
            assert (reply["thoughtHistoryLength"], reply["sessionId"]) == (number, session or reply["sessionId"])
            session = reply["sessionId"]
            acknowledged.release()
        return session, said

    with (
        serving_http(tmp_path, THOUGHTLINE_STORE=url) as first,
        serving_http(tmp_path, THOUGHTLINE_STORE=url) as second,
    ):
        replicas = [first, second]
        with ThreadPoolExecutor(50) as pool:
            results = pool.map(work, range(50))
            for fault in (crash_database, first.process.kill, crash_database):
                assert all(acknowledged.acquire(timeout=60) for _ in range(100))
                fault()
            written = dict(results)
        reader = second.caller()
        assert {session: contents(reader, session) for session in written} == written
        assert len(reader.get("/api/sessions?limit=200")["sessions"]) == 50
    assert errors
    assert [error for error in errors if " again." not in error] == []
