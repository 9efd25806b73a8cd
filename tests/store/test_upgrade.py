"""The released server itself, from git, beside this one on the same store."""

import io
import subprocess
import tarfile
from contextlib import nullcontext
from pathlib import Path

import pytest

from tests import postgres
from tests.support import LATENCY, contents, investigate, run_command, wire

RELEASE = "8c6f637"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """Arguments under which the `thoughtline` command is the released one."""
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE, "src"], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip(f"This checkout lacks the commit {RELEASE}.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return {"fresh": True, "PYTHONPATH": folder / "src"}


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    with nullcontext(tmp_path / "old.db") if request.param == "sqlite" else postgres.database(migrated=False) as store:
        yield {"THOUGHTLINE_STORE": store}


def test_a_released_server_goes_on_working_through_the_migration(tmp_path, release, location):
    def found(server, query):
        return [result["sessionId"] for result in server.call("recall", query=query)["results"]]

    with wire(tmp_path, **release, **location) as old:
        session = investigate(old)
        before = old.step("The linter's warnings are about the settings.", 1)["sessionId"]
        assert found(old, "warnings") == [before]
        assert found(old, "warning") == []
        exported = old.command("export", session, format="thoughtline")
        old.step("Written before the migration.", 2, sessionId=before)

        with wire(tmp_path, **location) as new:
            assert new.command("export", session, format="thoughtline") == exported
            assert found(new, "warning") == [before]
            assert found(new, "inventory.sku") == [session]

            old.step("Written after it.", 3, sessionId=before)
            after = old.step("Two mappings disagree.", 1)["sessionId"]
            assert found(old, "mappings") == [after]
            assert found(new, "mapping") == [after]
            new.step("Written by the new server.", 4, sessionId=before)
            assert contents(old, before) == contents(new, before)
            assert len(contents(new, before)) == 4

            copy = new.command("import", data=exported)["sessionId"]
            assert new.command("export", copy, format="thoughtline")["thoughtline"] == exported["thoughtline"]
            assert set(found(new, LATENCY[2])) == {session, copy}

    refused = run_command(tmp_path, "sessions", **release, **location)
    assert refused.returncode == 1
    assert "Upgrade Thoughtline" in refused.stderr
