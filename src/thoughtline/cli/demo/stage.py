"""thoughtline demo: a scripted agent, a real server, and an account of what passes between them."""

import argparse
import json
import os
import shlex
import sys
import tempfile
from dataclasses import dataclass
from typing import Any

import anyio
from mcp import Client, StdioServerParameters
from mcp_types import TextContent
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from thoughtline.cli.demo.story import tell
from thoughtline.cli.models import fetch_models
from thoughtline.errors import ModelError, ThoughtlineError
from thoughtline.settings import Settings


@dataclass
class Stage:
    """What the story acts through."""

    console: Console
    server: StdioServerParameters
    client: Client | None = None

    def connect(self) -> Client:
        self.client = Client(self.server)
        return self.client

    def scene(self, title: str) -> None:
        self.console.print()
        self.console.rule(Text(title, "bold"), align="left")

    def agent(self, label: str, text: str, style: str = "blue") -> None:
        self.console.print(Text.assemble((f"{label}  ", f"bold {style}"), text))

    def server_says(self, text: str, style: str = "dim") -> None:
        self.console.print(Padding(Text(text, style), (0, 0, 0, 4), expand=False))

    async def call(self, tool: str, *, show_recalled: bool = False, **arguments: Any) -> dict[str, Any]:
        assert self.client
        result = await self.client.call_tool(tool, arguments)
        block = result.content[0]
        assert isinstance(block, TextContent)
        reply: dict[str, Any] = json.loads(block.text)
        if result.is_error:
            raise ThoughtlineError(f"The demo's call to {tool} failed: {reply['error']}")
        for warning in reply.get("warnings", []):
            self.server_says(f"⚠ {warning['kind']}: {warning['message']}", "bold red")
            for thought in warning["thoughts"]:
                self.server_says(f'  {thought["number"]}: "{thought["quote"]}"', "red")
        for note in reply.get("recalled", []) if show_recalled else []:
            self.server_says(f"↩ recalled {note['sessionId']}: {note['title']}", "bold magenta")
            self.server_says(f"  {note['text']}", "magenta")
        return reply


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    console = Console(highlight=False)
    console.width = min(console.width, 110)
    if settings.checks != "off":
        try:
            fetch_models(settings)
        except ModelError as error:
            console.print(Text(f"{error}\nThe demo goes on with what works without the models.", "yellow"))
    with tempfile.TemporaryDirectory(prefix="thoughtline-demo-", ignore_cleanup_errors=True) as scratch:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("THOUGHTLINE_")}
        flags = ["--home", scratch, "--models", str(settings.models), "--project", "demo", "--disable-thought-logging"]
        flags += ["--store", str(arguments.keep.absolute())] if arguments.keep else []
        server = StdioServerParameters(
            command=sys.executable,
            args=[
                "-P",
                "-m",
                "thoughtline",
                "serve",
                *flags,
                "--checks",
                "off" if settings.checks == "off" else "wait",
            ],
            env=inherited,
        )
        anyio.run(tell, Stage(console, server))
    if arguments.keep:
        console.print(Text(f"\nSee it in a browser: thoughtline view --store {shlex.quote(str(arguments.keep))}"))
    else:
        console.print("\nThat ran on a scratch store, now deleted. Your own sessions were not touched.")
