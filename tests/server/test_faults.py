"""Things that go wrong around the server. Others are in tests/models, tests/store and test_protocol.py."""

import http.server
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import weakref
from contextlib import closing

import pytest

from evaluation.client import environment, executable
from tests.support import (
    LATENCY,
    B,
    InProcess,
    contents,
    kinds,
    on_fake_and_real_models,
    run_command,
    wait_until,
    wire,
)
from thoughtline import Thoughtline
from thoughtline.models.catalogue import EMBEDDER
from thoughtline.models.download import prepared_folder
from thoughtline.settings import Settings
from thoughtline.tools.toolbox import Toolbox

CONFLICT = ["The connection pool holds 10 connections.", "There are fifty connections in the connection pool."]


class CutShort(http.server.BaseHTTPRequestHandler):
    """A model hub whose files end early."""

    def do_HEAD(self):
        self.send_response(200)
        for name, value in {"X-Repo-Commit": EMBEDDER.revision, "ETag": '"1"', "Content-Length": "5000"}.items():
            self.send_header(name, value)
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"x" * 1_000)

    def log_message(self, *_):
        pass


def test_a_download_cut_short_leaves_no_model_and_the_next_one_works(tmp_path, models):
    shutil.copytree(
        models,
        tmp_path / "models",
        copy_function=os.symlink,
        ignore=shutil.ignore_patterns(f"{EMBEDDER.name}*", "*.lock"),
    )
    pull = ["models", "pull", "--models", tmp_path / "models"]
    with http.server.HTTPServer(("127.0.0.1", 0), CutShort) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        failed = run_command(tmp_path, *pull, HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}")
        hub.shutdown()
    assert (failed.returncode, "models pull" in failed.stderr, "Traceback" in failed.stderr) == (1, True, False)
    assert prepared_folder(EMBEDDER, tmp_path / "models") is None
    assert run_command(tmp_path, *pull).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="drops root's right to ignore permissions")
def test_a_read_only_data_folder_is_explained_and_nothing_is_lost(tmp_path):
    with Thoughtline(home=tmp_path, checks="off") as memory:
        session = memory.think(LATENCY[0])["sessionId"]
    as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    for path, mode in ((tmp_path / "thoughtline.db", 0o400), (tmp_path, 0o500)):
        path.chmod(mode)
    result = subprocess.run(
        [*as_user, executable(), "forget", session],
        env=environment(tmp_path),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (result.returncode, "folder are writable" in result.stderr) == (1, True), result.stderr
    for path in (tmp_path, tmp_path / "thoughtline.db"):
        path.chmod(0o700)
    with wire(tmp_path) as server:
        assert contents(server, session) == [LATENCY[0]]


def wait_for_thoughts(home, count):
    with closing(sqlite3.connect(home / "thoughtline.db")) as database:
        wait_until(lambda: database.execute("SELECT count(*) FROM thoughts").fetchone() == (count,))


@on_fake_and_real_models
def test_a_cancelled_call_keeps_its_thought_and_its_warning(tmp_path, fakes):
    with wire(tmp_path, fakes=fakes, THOUGHTLINE_CHECKS="wait") as server:
        session = server.step(CONFLICT[0], 1)["sessionId"]
        server.request(
            "tools/call", name="sequential_thinking", arguments=B | {"thought": CONFLICT[1], "thoughtNumber": 2}
        )
        wait_for_thoughts(tmp_path, 2)
        server.notify("notifications/cancelled", requestId=server.sent)
        server.request("tools/call", name="sequential_thinking", arguments=B | {"thoughtNumber": 3})
        replies = [server.receive()]
        while replies[-1]["id"] != server.sent:
            replies.append(server.receive())
        heard = [
            kind
            for each in replies
            if "result" in each
            for kind in kinds(json.loads(each["result"]["content"][0]["text"]))
        ]
        assert (heard, contents(server, session)) == (["contradiction"], [*CONFLICT, B["thought"]])


@on_fake_and_real_models
def test_a_client_that_vanishes_in_mid_call_leaves_its_checks_to_the_next_server(tmp_path, fakes):
    with wire(tmp_path) as server:
        session = server.step(CONFLICT[0], 1)["sessionId"]
    with wire(tmp_path, fakes=fakes, THOUGHTLINE_CHECKS="wait") as server:
        server.request("tools/call", name="rat", arguments={"thought": CONFLICT[1], "sessionId": session})
        wait_for_thoughts(tmp_path, 2)
        server.process.stdout.close()
        server.process.stdin.close()
        assert server.process.wait(60) == 0
    with wire(tmp_path, fakes=fakes, THOUGHTLINE_CHECKS="wait") as server:
        assert server.command("findContradictions", session)["count"] == 1


KILLED_MIGRATION = """
import os, signal, sys
from sqlalchemy import event
from sqlalchemy.engine import Engine
from thoughtline.store import store
from thoughtline.store.backends import sqlite

@event.listens_for(Engine, "after_cursor_execute")
def die(connection, cursor, statement, *_):
    if "CREATE TABLE thoughts" in statement:
        os.kill(os.getpid(), signal.SIGKILL)

if sys.argv[2] == "alembic":
    sqlite.Sqlite.create_newest = lambda *_: False
store.Store(sys.argv[1])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGKILL")
@pytest.mark.parametrize("way", ["alembic", "direct"])
def test_a_kill_during_migration_leaves_the_store_as_it_was(tmp_path, way):
    path = tmp_path / "thoughtline.db"
    assert subprocess.run([sys.executable, "-c", KILLED_MIGRATION, path, way], check=False).returncode == -9
    with closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT name FROM sqlite_master").fetchall() == []
    with Thoughtline(home=tmp_path, checks="off") as memory:
        assert memory.think(LATENCY[0])["thoughtNumber"] == 1


def test_idle_models_are_released_and_come_back(tmp_path, models):
    with closing(
        Toolbox(Settings(home=tmp_path, store="memory", models=models, checks="wait", model_idle_seconds=2))
    ) as toolbox:
        tools = InProcess(toolbox)
        tools.step(CONFLICT[0], 1)
        loaded = weakref.ref(toolbox.engine.models.judge.loaded)
        wait_until(lambda: loaded() is None)
        assert kinds(tools.step(CONFLICT[1], 2)) == ["contradiction"]
