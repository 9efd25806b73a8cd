"""Whole replies of the tools, the REST routes and the command line, without the models and with them."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from tests.compatibility.scripts import SCRIPTS, Agent
from tests.compatibility.snapshot import Recording, assert_matches
from tests.support import run_command, run_here, serving_http, wire

# 8-bit kernels differ between processors.
MODEL_TOLERANCE = 0.03

RECORDED_STEPS = """\
1. The connection pool holds 10 connections.
2. Requests time out when the pool is empty.
3. The connection pool holds 50 connections.
4. Requests time out when the pool is empty.
"""


@dataclass
class Run:
    checks: str
    variables: dict
    recording: Recording
    update: bool

    def assert_matches(self, script):
        tolerance = 0 if self.checks == "off" else MODEL_TOLERANCE
        entries = self.recording.scripts[script]
        assert_matches(f"{script}.{self.checks}", entries, tolerance=tolerance, update=self.update)


@pytest.fixture(scope="module", params=["off", pytest.param("wait", marks=pytest.mark.models)], ids="checks_{}".format)
def run(request, tmp_path_factory):
    """A store on which every script has run. All that writes is done here, so the tests can run in any order."""
    checks, home = request.param, tmp_path_factory.mktemp("snapshots")
    variables = {
        "THOUGHTLINE_CHECKS": checks,
        "THOUGHTLINE_PROJECT": "shop",
        "THOUGHTLINE_MODELS": home / "no-models" if checks == "off" else request.getfixturevalue("models"),
        "HF_HUB_OFFLINE": "1",
    }
    recording = Recording(home)
    with wire(home, **variables) as tools:
        for script in SCRIPTS:
            script(Agent(tools, recording, script.__name__))
    with serving_http(home, **variables) as server:
        record_routes(server.caller(), recording)
    return Run(checks, variables, recording, request.config.getoption("--update-snapshots"))


def readable(text):
    """JSON with sorted keys, since their order matters only in a tool's reply; any other text as its lines."""
    if not text.startswith(("{", "[")):
        return text.splitlines()
    return json.loads(text, object_pairs_hook=lambda pairs: dict(sorted(pairs)))


def record_routes(caller, recording):
    def request(route, case, query="", body=None, **parameters):
        method, path = route.format(**parameters).split()
        answer = caller.request(method, path + query, body)
        reply = {"status": answer.status, "type": answer.headers["Content-Type"], "body": readable(answer.text)}
        if path == "/mcp/tools":
            # Their wording is free to change, and surface.json pins their arguments.
            reply["body"]["tools"] = [
                tool | {"description": "…", "inputSchema": "…"} for tool in reply["body"]["tools"]
            ]
        recording.add("routes", f"{route}{' error' if answer.status >= 400 else ''}: {case}", reply)
        return reply["body"]

    debugging, design, transfer = (recording.sessions[name] for name in ("debugging", "design", "transfer"))
    request("GET /health", "well")
    request("GET /mcp/tools", "all")
    request("GET /api/projects", "one")
    request("GET /api/sessions", "a page", "?limit=2&offset=1&project=shop")
    request("GET /api/sessions", "a bad limit", "?limit=0")
    request("GET /api/search", "by words", "?query=visibility+timeout&limit=1&project=shop")
    request("GET /api/search", "no query")
    request("GET /api/sessions/{session}", "a design", session=design)
    request("GET /api/sessions/{session}", "unknown", session="nothing")
    request("GET /api/sessions/{session}/thoughts", "a revision", "?offset=5&limit=2", session=debugging)
    request("GET /api/sessions/{session}/thoughts", "a cross-reference", "?offset=5&limit=1", session=design)
    request("GET /api/sessions/{session}/thoughts", "scored", "?limit=1", session=recording.sessions["rat"])
    found = request("GET /api/sessions/{session}/findings", "a page", "?limit=3", session=debugging)
    dismiss = "POST /api/sessions/{session}/findings/{finding}/dismiss"
    # With checks off there are no findings.
    for finding in found["findings"][:1]:
        request(dismiss, "the first", session=debugging, finding=finding["id"])
    request(dismiss, "unknown", session=debugging, finding="nothing")
    for form in ("json", "markdown", "mermaid", "pdf"):
        request("GET /api/sessions/{session}/export", form, f"?format={form}", session=transfer)
    brief = {"name": "recall", "arguments": {"sessionId": transfer}}
    request("POST /mcp/call", "a brief", body=brief)
    request("POST /mcp/call", "a mistake", body={"name": "rat", "arguments": {}})
    request("POST /mcp/call", "an unknown tool", body={"name": "levitate", "arguments": {}})
    request("GET /api/nothing", "an unknown route")


@pytest.mark.parametrize("script", [script.__name__ for script in SCRIPTS])
def test_tool_replies(run, script):
    run.assert_matches(script)


def test_route_bodies(run):
    run.assert_matches("routes")


def test_command_line_output(run, capsys, monkeypatch):
    recording, home = run.recording, run.recording.home
    monkeypatch.setenv("COLUMNS", "100")
    for variable in ("FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(variable, raising=False)

    def record(arguments, stdout, **more):
        command, *rest = arguments
        label = f"thoughtline {command}: {' '.join(rest) or 'plain'}"
        recording.add("command_line", label, {"stdout": readable(stdout)} | more)

    search = ["search", "duplicate", "invoice", "emails", "--limit", "2"]
    check = ["check", "steps.md"]
    here = [
        ["sessions"],
        ["sessions", "--json", "--limit", "2", "--offset", "1"],
        ["sessions", "--project", "elsewhere"],
        ["show", "debugging"],
        ["show", "design", "--full"],
        ["show", "stalled", "--json"],
        ["export", "stalled", "--format", "json"],
        ["export", "debugging", "--format", "markdown"],
        ["export", "design", "--format", "markdown"],
        ["export", "debugging", "--format", "mermaid"],
    ]
    apart = [check, [*check, "--json"]]
    (here if run.checks == "off" else apart).extend([search, [*search, "--json"]])

    for arguments in here:
        output = run_here(capsys, home, *(recording.sessions.get(word, word) for word in arguments))
        record(arguments, output.out, stderr=output.err.splitlines())
    (home / "steps.md").write_text(RECORDED_STEPS)
    with ThreadPoolExecutor(2) as pool:
        results = pool.map(lambda arguments: run_command(home, *arguments, cwd=home, **run.variables), apart)
    for arguments, result in zip(apart, results, strict=True):
        assert result.returncode == (1 if arguments[0] == "check" else 0), result.stderr
        # Their stderr is left out, since it holds progress bars.
        record(arguments, result.stdout)
    run.assert_matches("command_line")
