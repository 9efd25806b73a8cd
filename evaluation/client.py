"""A real server process behind the official MCP client, callable from ordinary code."""

import json
import os
import sysconfig
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client


def executable(name: str = "thoughtline") -> str:
    return str(Path(sysconfig.get_path("scripts")) / name)


def environment(home: Path, **variables: object) -> dict[str, str]:
    """This process's environment, less any settings that would reach the user's own data."""
    ours = ("THOUGHTLINE_", "BT_", "BRANCH_THINKING_", "DISABLE_THOUGHT_LOGGING", "CLAUDE_PROJECT_DIR")
    kept = {
        name: value for name, value in os.environ.items() if name == "THOUGHTLINE_MODELS" or not name.startswith(ours)
    }
    return kept | {"THOUGHTLINE_HOME": str(home)} | {name: str(value) for name, value in variables.items()}


class CallFailedError(Exception):
    def __init__(self, reply: dict) -> None:
        super().__init__(reply["error"])
        self.reply = reply


class Tools:
    """The four tools by short names. A subclass says how a call travels."""

    def send(self, tool: str, arguments: dict) -> tuple[str, bool]:
        raise NotImplementedError

    def call(self, tool: str, /, **arguments: object) -> dict:
        text, failed = self.send(tool, arguments)
        if failed:
            raise CallFailedError(json.loads(text))
        return json.loads(text)

    def step(self, thought: str, number: int, tool: str = "sequential_thinking", **more: object) -> dict:
        usual = {"thought": thought, "thoughtNumber": number, "totalThoughts": 9, "nextThoughtNeeded": True}
        return self.call(tool, **usual | more)

    def chain(self, thoughts: list[str], tool: str = "sequential_thinking", conclude: bool = False) -> list[dict]:
        """One new session's replies, with its id passed back."""
        replies: list[dict] = []
        for number, thought in enumerate(thoughts, 1):
            more = {"sessionId": replies[0]["sessionId"] if replies else f"chain-{os.urandom(6).hex()}"}
            is_last = conclude and number == len(thoughts)
            replies.append(self.step(thought, number, tool, nextThoughtNeeded=not is_last, **more))
        return replies

    def add(self, content: str, **more: object) -> dict:
        return self.call("branch-thinking", content=content, **more)

    def command(self, kind: str, session: str | None = None, **more: object) -> dict:
        return self.call("branch-thinking", command={"type": kind, **more}, sessionId=session)


class Server(Tools):
    def __init__(self, portal, client: Client) -> None:
        self.run = portal.call
        self.client = client

    def send(self, tool: str, arguments: dict) -> tuple[str, bool]:
        result = self.run(self.client.call_tool, tool, arguments)
        (block,) = result.content
        return block.text, bool(result.is_error)

    def list_tools(self) -> list:
        return self.run(self.client.list_tools).tools


@contextmanager
def serving(home: Path, *command: str, mode: str = "auto", **variables: object) -> Iterator[Server]:
    """The server's stderr goes to stderr.log in `home`."""
    name, *arguments = command or ("thoughtline", "serve")
    home.mkdir(parents=True, exist_ok=True)
    parameters = StdioServerParameters(command=executable(name), args=arguments, env=environment(home, **variables))
    with (home / "stderr.log").open("a") as log, connected(stdio_client(parameters, errlog=log), mode) as server:
        yield server


@contextmanager
def connected(transport: AbstractAsyncContextManager, mode: str = "auto") -> Iterator[Server]:
    with start_blocking_portal() as portal:
        client = Client(transport, mode=mode, read_timeout_seconds=600)
        with portal.wrap_async_context_manager(client):
            yield Server(portal, client)
