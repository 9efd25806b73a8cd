"""Ways to reach the tools besides the official client, and what many tests say."""

import json
import subprocess
import uuid
from contextlib import contextmanager

import pytest

from evaluation.client import CallFailedError, Tools, environment, executable
from thoughtline.cli.commands import cli
from thoughtline.cli.main import invoke
from thoughtline.graph.events import SessionOpened
from thoughtline.graph.model import Caller, new_session_id

B = {"thought": "a step", "thoughtNumber": 1, "totalThoughts": 3, "nextThoughtNeeded": True}

LATENCY = [
    "Checkout latency rose from 200 ms to 4 s right after deploy 812.",
    "The slow checkout requests all wait on the inventory database, according to the traces.",
    "Deploy 812 dropped the index on inventory.sku, so each checkout scans the whole inventory table.",
    "Recreating that index on a replica brings the checkout query back to 3 ms.",
]
GARDEN = [
    "The tomato seedlings in the greenhouse have yellow lower leaves.",
    "Yellow lower leaves on tomato seedlings usually mean that the compost is short of nitrogen.",
    "A diluted seaweed feed twice a week would supply the seedlings with nitrogen.",
    "After ten days of feeding, the new tomato leaves in the greenhouse are dark green.",
]


def of_kind(reply, kind):
    return [warning for warning in reply.get("warnings", []) if warning["kind"] == kind]


def error_of(call, *arguments, **keywords):
    with pytest.raises(CallFailedError) as caught:
        call(*arguments, **keywords)
    assert caught.value.reply["status"] == "failed"
    return str(caught.value)


def kinds(reply):
    return [warning["kind"] for warning in reply.get("warnings", [])]


def contents(tools, session, branch="main"):
    found, cursor = [], None
    while True:
        page = tools.command("history", session, branchId=branch, data={"cursor": cursor})
        found += [thought["content"] for thought in page["thoughts"]]
        if not (cursor := page.get("nextCursor")):
            return found


class InProcess(Tools):
    """The real tools and store without the transport, as a caller that has sent nothing yet."""

    def __init__(self, toolbox, **who):
        self.toolbox = toolbox
        self.caller = Caller(uuid.uuid4().hex, **{"project": uuid.uuid4().hex} | who)

    def send(self, tool, arguments):
        result = self.toolbox.begin(self.caller, tool, json.loads(json.dumps(arguments)))()
        return result.text, result.failed


class Wire(Tools):
    """A server process spoken to line by line, for what the official client cannot do: pipelining, kills, faults."""

    def __init__(self, process):
        self.process = process
        self.sent = 0

    def greet(self):
        client = {"name": "test", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        assert "result" in self.receive()
        self.notify("notifications/initialized")

    def request(self, method, **parameters):
        self.sent += 1
        self._write({"id": self.sent, "method": method, "params": parameters})

    def notify(self, method, **parameters):
        self._write({"method": method, "params": parameters})

    def receive(self):
        line = self.process.stdout.readline()
        return json.loads(line) if line.endswith(b"\n") else None

    def send(self, tool, arguments):
        self.request("tools/call", name=tool, arguments=arguments)
        result = self.receive()["result"]
        return result["content"][0]["text"], result.get("isError", False)

    def _write(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()


@contextmanager
def wire(home, *, stderr=subprocess.DEVNULL, greet=True, **variables):
    env = environment(home, **{"THOUGHTLINE_CHECKS": "off"} | variables)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    with subprocess.Popen([executable(), "serve"], env=env, **pipes) as process:
        try:
            server = Wire(process)
            if greet:
                server.greet()
            yield server
        finally:
            process.kill()


def run_command(home, *arguments, name="thoughtline", cwd=None, **variables):
    env = environment(home, **{"PYTHONIOENCODING": "utf-8"} | variables)
    command = [executable(name), *map(str, arguments)]
    return subprocess.run(
        command, env=env, capture_output=True, encoding="utf-8", check=False, stdin=subprocess.DEVNULL, cwd=cwd
    )


def run_here(capsys, home, *arguments):
    """A command in this process, which spares a start-up. Only for commands that load no model."""
    invoke(cli, [*map(str, arguments), "--home", str(home), "--checks", "off"], environ={})
    return capsys.readouterr()


HOSTILE = [
    "<script>window.hacked = 1</script><img src=x onerror='window.hacked = 1'>",
    "![beacon](https://example.com/b.png) [click](javascript:window.hacked=1) <javascript:alert(1)>",
    '"] --> evil\nclick t1 "javascript:alert(1)"\n%%{init: {}}%%\n```mermaid\ngraph TD\n```',
    "\x1b[2J\x1b]0;title\x07\x9b31m [bold red]markup[/] \u202e</script><!--",
]


def investigate(tools):
    """A finished session with a revision, a dead end and a conclusion. Returns its id."""
    session = tools.step(LATENCY[0], 1)["sessionId"]
    tools.step("The inventory database has 4 replicas.", 2, sessionId=session)
    tools.step("The inventory database has 6 replicas.", 3, sessionId=session, revisesThought=2)
    tools.step("The CDN may be serving stale assets.", 4, sessionId=session, branchId="cdn", branchFromThought=1)
    tools.command("setState", session, branchId="cdn", state="dead_end", reason="Purging the CDN changed nothing.")
    tools.step(LATENCY[2], 5, sessionId=session, nextThoughtNeeded=False)
    return session


def open_session(tx):
    """Log a new session in a bare store's transaction, and return its id."""
    session = new_session_id()
    tx.log.append(session, SessionOpened(workspace="local", project="default", tool="branch"))
    return session
