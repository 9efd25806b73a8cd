"""A real HTTP server process, and a caller of it."""

import http.client
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from evaluation.client import Tools, environment, executable

_LOGS = count()
_STARTING_SECONDS = 120


@dataclass(frozen=True)
class Answer:
    status: int
    headers: http.client.HTTPMessage
    text: str

    def json(self) -> dict:
        return json.loads(self.text)


class HttpCaller(Tools):
    """Keeps one connection open, and calls the tools by MCP's stateless revision."""

    def __init__(self, port: int, token: str | None = None, **headers: str) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self._headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self._headers |= {"Authorization": f"Bearer {token}"} if token else {}

    def request(self, method: str, path: str, body: object = None, **headers: str) -> Answer:
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        usual = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        try:
            self.connection.request(method, path, data, usual | self._headers | headers)
            response = self.connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())
        except (OSError, http.client.HTTPException):
            self.connection.close()
            raise

    def get(self, path: str) -> dict:
        answer = self.request("GET", path)
        assert answer.status == 200, answer.text
        return answer.json()

    def mcp(self, method: str, **parameters: object) -> Answer:
        revision = "2026-07-28"
        meta = {"io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {}}
        headers = {"MCP-Protocol-Version": revision, "Mcp-Method": method}
        headers |= {"Mcp-Name": str(name)} if (name := parameters.get("name") or parameters.get("uri")) else {}
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": parameters | {"_meta": meta}}
        return self.request("POST", "/mcp", body, **headers)

    def send(self, tool: str, arguments: dict) -> tuple[str, bool]:
        answer = self.mcp("tools/call", name=tool, arguments=arguments)
        if answer.status != 200:
            return answer.text, True
        result = answer.json()["result"]
        return result["content"][0]["text"], result.get("isError", False)


class HttpServer:
    def __init__(self, process: subprocess.Popen, port: int, log: Path) -> None:
        self.process, self.port, self.log = process, port, log
        self.url = f"http://127.0.0.1:{port}"
        self.callers: list[HttpCaller] = []

    def caller(self, token: str | None = None, **headers: str) -> HttpCaller:
        self.callers.append(HttpCaller(self.port, token, **headers))
        return self.callers[-1]


def _start_installed(command: list[str], **options: object) -> subprocess.Popen:
    return subprocess.Popen([executable(command[0]), *command[1:]], **options)


@contextmanager
def serving_http(
    home: Path, *command: str, start: Callable[..., subprocess.Popen] = _start_installed, **variables: object
) -> Iterator[HttpServer]:
    """`serve --http`, or `view`, on a free port. Checks are off unless the variables say otherwise."""
    home.mkdir(parents=True, exist_ok=True)
    log = home / f"http-{next(_LOGS)}.log"
    arguments = ["thoughtline", *(command or ["serve", "--http"]), "--port", "0"]
    env = environment(home, **{"THOUGHTLINE_CHECKS": "off"} | variables)
    with log.open("w") as output, start(arguments, env=env, stdout=output, stderr=output) as process:
        server = None
        try:
            deadline = time.monotonic() + _STARTING_SECONDS
            while not (first := log.read_text()).endswith("\n"):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, "The server did not start."
                time.sleep(0.02)
            port = (
                json.loads(first.split("\n")[0])["port"] if first[0] == "{" else int(first.split(":")[2].split("/")[0])
            )
            yield (server := HttpServer(process, port, log))
        finally:
            for caller in server.callers if server else []:
                caller.connection.close()
            process.kill()
