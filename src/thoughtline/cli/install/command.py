"""thoughtline install: add our entry to a client's config, and change nothing else in it."""

import argparse
import json
import os
import shlex
import shutil
import sys
import sysconfig
import tomllib
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from thoughtline.cli.console import say
from thoughtline.cli.install import jsonc
from thoughtline.cli.install.clients import Client, clients
from thoughtline.errors import InputError, ThoughtlineError, short_repr
from thoughtline.settings import Settings, is_postgres_url
from thoughtline.tools.definitions import select_tools

_NAME = "thoughtline"
_PASSED_ON = ("home", "store", "models", "project", "checks", "language", "masking", "recall", "tools")
_SWITCHES = ("--read-only-hint", "--disable-thought-logging")
_REMOTE_KEYS = {"url", "serverUrl", "httpUrl"}
_ORIGINALS = {
    "sequentialthinking": "Sequential Thinking",
    "retrievalaugmentedthinking": "Retrieval-Augmented Thinking",
    "recursivethinking": "Recursive Thinking",
    "branchthinking": "Branch Thinking",
}


def launch_command() -> list[str]:
    """Absolute, since clients start servers with a minimal PATH."""
    script = shutil.which(_NAME, path=sysconfig.get_path("scripts"))
    return [script, "serve"] if script else [sys.executable, "-P", "-m", _NAME, "serve"]


def run(settings: Settings, arguments: argparse.Namespace) -> None:
    client = clients()[arguments.client]
    if arguments.store and is_postgres_url(arguments.store):
        # A client's config is often committed, and a command line can be read by other users.
        raise InputError(f'A database URL may hold a password. Put store = "URL" in {settings.home / "config.toml"}.')
    flags = [
        part
        for name in _PASSED_ON
        if getattr(arguments, name)
        for part in (f"--{name}", _flag(settings, arguments, name))
    ]
    select_tools(settings.tools)  # A wrong name would otherwise show only in the client's log.
    switches = [flag for flag in _SWITCHES if getattr(arguments, flag[2:].replace("-", "_"))]
    command, *args = [*launch_command(), *flags, *switches]
    entry = ({"type": "stdio"} if client.names_its_transport else {}) | {"command": command, "args": args}
    for_every_project = shlex.join(["claude", "mcp", "add", "--scope", "user", _NAME, "--", command, *args])
    if arguments.scope and arguments.scope not in client.files and not arguments.file:
        other_way = f"Run: {for_every_project}" if arguments.client == "claude-code" else "Name its file with --file."
        raise InputError(f"We know of no {arguments.scope} config file for {client.title}. {other_way}")
    path: Path = arguments.file or client.files[arguments.scope or next(iter(client.files))]
    if arguments.print:
        say(f"For {path}:")
        print(_edited("", client, entry), end="")
        return

    raw, text, servers = _read(path, client)
    newline = "\r\n" if "\r\n" in text else "\n"
    edited = _edited(text.replace("\r\n", "\n"), client, entry).replace("\n", newline)
    if _parse(edited, client) == _parse(text, client):
        say(f"{path} already has Thoughtline.")
    else:
        backup = _write(path, raw, edited)
        say(f"Added Thoughtline to {path}. Restart {client.title} to use it.")
        if backup:
            say(f"The file as it was is in {backup}.")
    for name, title in _originals(servers):
        say(
            f"Your server {short_repr(name)} looks like {title}, whose tool Thoughtline has too. You can remove that entry."
        )
    if arguments.client == "claude-code" and not arguments.file:
        say(f"That is for this project. For all of them, run: {for_every_project}")


def _flag(settings: Settings, arguments: argparse.Namespace, name: str) -> str:
    """Paths come from the settings, which have made them absolute."""
    return str(getattr(settings if name in {"home", "store", "models"} else arguments, name))


def _is_toml(client: Client) -> bool:
    return next(iter(client.files.values())).suffix == ".toml"


def _parse(text: str, client: Client) -> Any:
    return tomllib.loads(text) if _is_toml(client) else jsonc.parse(text)


def _read(path: Path, client: Client) -> tuple[bytes | None, str, dict[str, Any]]:
    try:
        raw = path.read_bytes() if path.exists() else None
        text = raw.decode(json.detect_encoding(raw)) if raw else ""
        config = _parse(text, client)
        servers = config.get(client.table, {}) if isinstance(config, dict) else None
        if not isinstance(servers, dict) or not isinstance(servers.get(_NAME, {}), dict):
            raise ValueError(f"{client.table} is not a table of servers")
    except (OSError, ValueError, RecursionError) as error:
        raise ThoughtlineError(
            f"Cannot read {path}: {error}. It was left alone. Mend it, or add what --print shows by hand."
        ) from error
    return raw, text, servers


def _edited(text: str, client: Client, entry: dict[str, Any]) -> str:
    """An entry that is already there keeps its environment, its other flags and all else that the user added."""
    config = _parse(text, client)
    present = config.get(client.table, {}).get(_NAME, {})
    own = present["args"] if isinstance(present.get("args"), list) else []
    launch, flags = _at_serve(own)
    if present.keys() & _REMOTE_KEYS or launch not in ([], ["-P", "-m", _NAME], ["-m", _NAME]):
        raise ThoughtlineError(
            f"The config starts its {_NAME} in another way, and was left alone. Rename that entry first."
        )
    launch, given = _at_serve(entry["args"])
    named = [each for each in given if each.startswith("--")]
    replaced = {
        at + step for at, flag in enumerate(flags) if flag in named for step in ((0,) if flag in _SWITCHES else (0, 1))
    }
    kept = [flag for at, flag in enumerate(flags) if at not in replaced]
    entry = entry | {"args": [*launch, "serve", *kept, *given]}
    changes = {key: value for key, value in entry.items() if present.get(key) != value}
    try:
        edited = (
            _with_toml(text, client, changes, is_new=not present)
            if _is_toml(client)
            else _with_json(text, client, changes)
        )
        # Whatever the editing did, the file must now say just what it said, and our entry.
        if _parse(edited, client) == config | {client.table: config.get(client.table, {}) | {_NAME: present | entry}}:
            return edited
    except (ValueError, KeyError):
        pass
    raise ThoughtlineError("The config's layout cannot be edited safely, so it was left alone. Add what --print shows.")


def _at_serve(args: list[Any]) -> tuple[list[Any], list[Any]]:
    at = args.index("serve") if "serve" in args else len(args)
    return args[:at], args[at + 1 :]


def _with_json(text: str, client: Client, changes: dict[str, Any]) -> str:
    for key, value in changes.items():
        text = jsonc.with_value(text, [client.table, _NAME, key], value)
    return text


def _with_toml(text: str, client: Client, changes: dict[str, Any], *, is_new: bool) -> str:
    if is_new:
        # At the end, where it can come between no comment and its table.
        return f"{text.rstrip()}\n\n".lstrip() + tomlkit.dumps({client.table: {_NAME: changes}})
    document: Any = tomlkit.parse(text)
    document[client.table][_NAME].update(changes)
    return str(document.as_string())


def _write(path: Path, old: bytes | None, text: str) -> Path | None:
    """Through a link to its target, and whole or not at all. Returns the backup."""
    path, backup = path.resolve(), None
    staged = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if old is not None:
            names = (path.with_name(f"{path.name}.bak{number or ''}") for number in count())
            backup = next(name for name in names if not name.exists())
            shutil.copy2(path, backup)
            shutil.copy2(path, staged)
        staged.write_bytes(text.encode(json.detect_encoding(old or b"")))
        staged.replace(path)
    except OSError as error:
        staged.unlink(missing_ok=True)
        raise ThoughtlineError(f"Cannot write {path}: {error.strerror}. Add what --print shows by hand.") from error
    return backup


def _originals(servers: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, server in servers.items():
        launch = [server.get("command"), server.get("args")] if isinstance(server, dict) else []
        letters = "".join(filter(str.isalpha, f"{name}{launch}".lower()))
        if name != _NAME:
            yield from ((name, title) for sign, title in _ORIGINALS.items() if sign in letters)
