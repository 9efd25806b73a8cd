"""Adds our entry to a client's config, and changes nothing else in it."""

import json
import os
import shlex
import shutil
import tomllib
from itertools import count
from pathlib import Path
from typing import Any

import tomlkit

from thoughtline.cli.console import say
from thoughtline.cli.install import jsonc
from thoughtline.cli.install.clients import Client, clients
from thoughtline.cli.launch import launch_command
from thoughtline.errors import InputError, ThoughtlineError, short_repr
from thoughtline.settings import PATHS, SWITCHES, Settings, flag, is_postgres_url
from thoughtline.tools.definitions import select_tools

_NAME = "thoughtline"
_REMOTE_KEYS = {"url", "serverUrl", "httpUrl"}
_ORIGINALS = ("Sequential Thinking", "Retrieval-Augmented Thinking", "Recursive Thinking", "Branch Thinking")


def run(settings: Settings, name: str, scope: str | None, file: Path | None, only_print: bool, **flags: Any) -> None:
    client = clients()[name]
    if is_postgres_url(flags["store"] or ""):
        # A client's config is often committed, and a command line can be read by other users.
        raise InputError(f'A database URL may hold a password. Put store = "URL" in {settings.home / "config.toml"}.')
    select_tools(settings.tools)  # A wrong name would otherwise show only in the client's log.
    command, *args = launch_command(**flags | {key: getattr(settings, key) for key in PATHS if flags[key]})
    entry = ({"type": "stdio"} if client.names_its_transport else {}) | {"command": command, "args": args}
    for_every_project = shlex.join(["claude", "mcp", "add", "--scope", "user", _NAME, "--", command, *args])
    if scope and scope not in client.files and not file:
        other_way = f"Run: {for_every_project}" if name == "claude-code" else "Name its file with --file."
        raise InputError(f"We know of no {scope} config file for {client.title}. {other_way}")
    path = file or client.files[scope or next(iter(client.files))]
    if only_print:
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
    _point_out_originals(servers)
    if name == "claude-code" and not file:
        say(f"That is for this project. For all of them, run: {for_every_project}")


def _point_out_originals(servers: dict[str, Any]) -> None:
    for name, server in servers.items():
        launch = [server.get("command"), server.get("args")] if isinstance(server, dict) else []
        for title in _ORIGINALS:
            if name != _NAME and _letters(title) in _letters(f"{name}{launch}"):
                advice = "whose tool Thoughtline has too. You can remove that entry."
                say(f"Your server {short_repr(name)} looks like {title}, {advice}")


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, text.lower()))


def _parse(text: str, client: Client) -> Any:
    return tomllib.loads(text) if client.is_toml else jsonc.parse(text)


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
    """Put our entry in the text. One already there keeps its other flags and all else that the user added."""
    config = _parse(text, client)
    present = config.get(client.table, {}).get(_NAME, {})
    launch, flags = _at_serve(present["args"] if isinstance(present.get("args"), list) else [])
    if present.keys() & _REMOTE_KEYS or launch not in ([], ["-P", "-m", _NAME], ["-m", _NAME]):
        raise ThoughtlineError(
            f"The config starts its {_NAME} in another way, and was left alone. Rename that entry first."
        )
    launch, given = _at_serve(entry["args"])
    repeated = [at for at, word in enumerate(flags) if word in given and word.startswith("--")]
    replaced = {*repeated, *(at + 1 for at in repeated if flags[at] not in map(flag, SWITCHES))}
    kept = [word for at, word in enumerate(flags) if at not in replaced]
    entry = entry | {"args": [*launch, "serve", *kept, *given]}
    changes = {key: value for key, value in entry.items() if present.get(key) != value}
    try:
        edited = _with_changes(text, client, changes)
        # Whatever the editing did, the file must now say just what it said, and our entry.
        if _parse(edited, client) == config | {client.table: config.get(client.table, {}) | {_NAME: present | entry}}:
            return edited
    except (ValueError, KeyError):
        pass
    raise ThoughtlineError("The config's layout cannot be edited safely, so it was left alone. Add what --print shows.")


def _at_serve(args: list[Any]) -> tuple[list[Any], list[Any]]:
    at = args.index("serve") if "serve" in args else len(args)
    return args[:at], args[at + 1 :]


def _with_changes(text: str, client: Client, changes: dict[str, Any]) -> str:
    if not client.is_toml:
        for key, value in changes.items():
            text = jsonc.with_value(text, [client.table, _NAME, key], value)
        return text
    if not tomllib.loads(text).get(client.table, {}).get(_NAME):
        # At the end, where it can come between no comment and its table.
        return f"{text.rstrip()}\n\n".lstrip() + tomlkit.dumps({client.table: {_NAME: changes}})
    document: Any = tomlkit.parse(text)
    document[client.table][_NAME].update(changes)
    return str(document.as_string())


def _write(path: Path, old: bytes | None, text: str) -> Path | None:
    """Replace the file, or a link's target, whole or not at all. Returns the backup."""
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
