"""The HTTP server before the official conformance suite and schemathesis."""

import json
import subprocess

import pytest

from evaluation.client import executable
from tests.postgres import require
from tests.support import investigate, serving_http

BOTH = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection", "server-sse-multiple-streams"]
SCENARIOS = {
    "2025-11-25": [*BOTH, "server-initialize", "server-session-lifecycle", "ping"],
    "2026-07-28": [*BOTH, "caching", "http-header-validation", "sep-2164-resource-not-found", "server-stateless"],
}


@pytest.fixture(scope="module")
def open_server(tmp_path_factory):
    with serving_http(tmp_path_factory.mktemp("checkers"), THOUGHTLINE_RATE_LIMIT=0) as server:
        server.session = investigate(server.caller())
        yield server


@pytest.mark.parametrize(
    ("revision", "scenario"), [(revision, each) for revision in SCENARIOS for each in SCENARIOS[revision]]
)
def test_conformance(open_server, tmp_path, revision, scenario):
    suite = require("TEST_CONFORMANCE", "the command of the npm package @modelcontextprotocol/conformance")
    flags = ["--url", f"{open_server.url}/mcp", "--scenario", scenario, "--spec-version", revision, "-o", tmp_path]
    subprocess.run([suite, "server", *flags], capture_output=True, check=False)
    checks = json.loads(next(tmp_path.rglob("checks.json")).read_text())
    assert checks
    failed = [check for check in checks if check["status"] == "FAILURE"]
    # Four checks of this scenario call tools that only the suite's own example server has.
    assert [check for check in failed if "test_" not in json.dumps(check)] == []
    assert len(failed) <= (4 if scenario == "server-stateless" else 0)


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_reply_off_its_schema(open_server, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.session" = "{open_server.session}"\n')
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    flags = ["--seed", "1", "--max-examples", "20", "--checks", checks, "--phases", "coverage,fuzzing"]
    # The live stream never ends.
    command = [
        executable("schemathesis"),
        "run",
        f"{open_server.url}/openapi.json",
        *flags,
        "--exclude-path",
        "/api/events",
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout
