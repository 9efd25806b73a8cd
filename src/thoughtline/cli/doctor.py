"""thoughtline doctor: try each part for real, and say how to mend what fails."""

import json
import os
from contextlib import closing
from functools import partial
from typing import Any

import anyio
from mcp import Client, StdioServerParameters
from mcp_types import TextContent

from thoughtline.cli.console import plain, print_json, progress, terminal
from thoughtline.cli.launch import launch_command
from thoughtline.errors import ModelError, ThoughtlineError
from thoughtline.models.catalogue import Model, models_for
from thoughtline.models.download import is_intact
from thoughtline.settings import MEMORY_STORE, Settings
from thoughtline.store.store import Store

_PATIENCE_SECONDS = 90
_CONFLICT = ["The connection pool holds 10 connections.", "There are fifty connections in the connection pool."]


def run(settings: Settings, as_json: bool) -> int:
    results: dict[str, tuple[bool, str]] = {}
    parts = {"store": partial(_store, settings)}
    parts |= {model.role: partial(_model, settings, model) for model in models_for(settings.language)}
    parts["server"] = partial(_server, settings, results)
    with progress("Testing", len(parts)) as update:
        for name, test in parts.items():
            try:
                results[name] = True, test()
            except ThoughtlineError as error:
                results[name] = False, str(error)
            update(advance=1)
    if as_json:
        print_json({"checks": [{"name": name, "ok": ok, "detail": detail} for name, (ok, detail) in results.items()]})
    else:
        for name, (ok, detail) in results.items():
            verdict = plain("ok    ", "green") if ok else plain("FAIL  ", "bold red")
            terminal().print(verdict + plain(f"{name:9}", "bold") + plain(detail), soft_wrap=True)
    return 0 if all(ok for ok, _ in results.values()) else 1


def _store(settings: Settings) -> str:
    with closing(Store(settings.store)) as store:
        count = store.verify()
        return f"{store.database.name} is sound and writable, with {count:,} local sessions."


def _model(settings: Settings, model: Model[Any]) -> str:
    if settings.checks == "off":
        return "Not needed while checks are off."
    if not is_intact(model, settings.models):
        raise ModelError(
            f"{model.repository} is missing or damaged in {settings.models}. Run `thoughtline models pull`."
        )
    return f"{model.repository} matches its checksums."


def _server(settings: Settings, results: dict[str, tuple[bool, str]]) -> str:
    with_models = settings.checks != "off" and results["embedder"][0] and results["judge"][0]
    flags = settings.model_dump(include={"home", "models", "language"}) | {"checks": "wait" if with_models else "off"}
    command, *arguments = launch_command(**flags, store=MEMORY_STORE, tools=",", disable_thought_logging=True)
    try:
        tools, reply = anyio.run(_converse, command, arguments)
    except Exception as error:
        raise ThoughtlineError(
            f"`{command} serve` did not answer ({type(error).__name__}). Run it to see why, or reinstall."
        ) from error
    if "error" in reply or (with_models and "warnings" not in reply):
        cause = reply.get("error") or reply.get("checks") or "a plain contradiction went unnoticed"
        raise ThoughtlineError(
            f"A call went wrong: {cause}. Run `thoughtline models pull`, or install Thoughtline again."
        )
    did = "caught a planted contradiction" if with_models else "recorded a thought"
    return f"{command} lists {tools} tools and {did}."


async def _converse(command: str, arguments: list[str]) -> tuple[int, dict[str, object]]:
    with anyio.fail_after(_PATIENCE_SECONDS):
        async with Client(StdioServerParameters(command=command, args=arguments, env=dict(os.environ))) as client:
            listed = await client.list_tools()
            for number, thought in enumerate(_CONFLICT, 1):
                result = await client.call_tool("sequential_thinking", {"thought": thought, "thoughtNumber": number})
    block = result.content[0]
    return len(listed.tools), json.loads(block.text) if isinstance(block, TextContent) else {}
