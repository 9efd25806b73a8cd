"""The commands and their flags."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

from thoughtline import __version__

CLIENTS = ("claude-code", "claude-desktop", "cursor", "vscode", "codex", "gemini", "windsurf")
FORMATS = ("json", "markdown", "mermaid", "html")

_ID = "a session id, a unique prefix of one, or an alias"


def _whole(least: int, most: int = 1_000_000) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"give a whole number from {least} to {most}")
        return int(text)

    return parse


def _settings_flags() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    flags = parser.add_argument_group("settings")
    flags.add_argument("--home", metavar="FOLDER", help="data folder")
    flags.add_argument("--store", metavar="FILE", help='SQLite file, postgresql:// URL, or "memory"')
    flags.add_argument("--models", metavar="FOLDER", help="folder of prepared models")
    flags.add_argument("--project", metavar="NAME", help="project to write to, or to look in")
    flags.add_argument("--checks", metavar="MODE", help="on, wait or off")
    flags.add_argument("--language", metavar="NAME", help="english or multilingual: which embedder to use")
    flags.add_argument("--masking", metavar="MODE", help="on or off: hide credentials before storing")
    return parser


def serve_flags() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(add_help=False, parents=[_settings_flags()], allow_abbrev=False)
    flags.add_argument("--recall", metavar="MODE", help="on or off: bring up earlier sessions unasked")
    flags.add_argument("--tools", metavar="A,B", help="list only these tools")
    flags.add_argument("--read-only-hint", action="store_true", help="declare the tools read-only to the client")
    flags.add_argument("--disable-thought-logging", action="store_true", help="draw no thought boxes on stderr")
    return flags


def _add(
    commands: Any, name: str, run: str, summary: str, *, reads: bool = False, in_workspace: bool = False
) -> argparse.ArgumentParser:
    flags = serve_flags() if name in {"serve", "install"} else _settings_flags()
    command: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=summary, parents=[flags], allow_abbrev=False
    )
    command.set_defaults(run=run)
    if reads:
        command.add_argument("--json", action="store_true", help="print JSON")
    if in_workspace:
        command.add_argument("--workspace", default="local", metavar="NAME", help="on a team's store")
    return command


def _group(commands: Any, name: str, summary: str) -> Any:
    return commands.add_parser(name, help=summary, description=summary).add_subparsers(metavar="COMMAND", required=True)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="thoughtline", description="An AI agent's reasoning, in one durable graph.")
    parser.add_argument("--version", action="version", version=f"thoughtline {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for add_commands in (_setting_up, _reading, _keeping, _for_teams):
        add_commands(commands)
    return parser


def _setting_up(commands: Any) -> None:
    serve = _add(commands, "serve", "main:serve", "speak MCP on stdin and stdout, or over HTTP")
    serve.add_argument("--http", action="store_true", help="serve MCP, the REST API and the viewer over HTTP")
    serve.add_argument("--host", help="address to listen on (default: 127.0.0.1)")
    serve.add_argument("--port", type=_whole(0, 65_535), help="default: 3001")
    serve.add_argument("--allowed-hosts", metavar="A,B", help="names by which clients reach this server")
    serve.add_argument("--rate-limit", metavar="N", help="requests a minute for each token; 0 for no limit")

    install = _add(commands, "install", "install.command:run", "add Thoughtline to an MCP client's config file")
    install.add_argument("client", choices=CLIENTS, type=_client_name, metavar="CLIENT", help=", ".join(CLIENTS))
    install.add_argument("--scope", choices=["user", "project"], help="whose config, where the client has both")
    install.add_argument("--file", type=Path, help="edit this file instead")
    install.add_argument("--print", action="store_true", help="print the entry, and change nothing")

    _add(commands, "doctor", "doctor:run", "test the store, the models and a real call", reads=True)
    demo = _add(commands, "demo", "demo.stage:run", "watch an agent use the tools, on a scratch store")
    demo.add_argument("--keep", type=Path, metavar="FILE", help="keep that store, to look at in the viewer")
    models = _group(commands, "models", "manage the local models")
    _add(models, "pull", "models:pull", "download and verify the models now, rather than on first use")


def _client_name(name: str) -> str:
    name = name.lower().replace("_", "-").replace(" ", "-")
    return {"vs-code": "vscode", "gemini-cli": "gemini"}.get(name, name)


def _reading(commands: Any) -> None:
    view = _add(commands, "view", "web:view", "open the sessions in a browser")
    view.add_argument("session", nargs="?", metavar="ID", help="open this one")
    view.add_argument("--port", type=_whole(0, 65_535), help="default: 3001, or any free one")
    view.add_argument("--no-open", action="store_true", help="only print the address")

    listing = _add(commands, "sessions", "browse:sessions", "list the latest sessions", reads=True, in_workspace=True)
    listing.add_argument("--limit", type=_whole(1), default=20, metavar="N")
    listing.add_argument("--offset", type=_whole(0), default=0, metavar="N", help="skip this many")

    show = _add(commands, "show", "browse:show", "draw a session as a tree", reads=True, in_workspace=True)
    show.add_argument("session", metavar="ID", help=_ID)
    show.add_argument("--full", action="store_true", help="do not shorten long thoughts")

    search = _add(commands, "search", "browse:search", "find past sessions", reads=True, in_workspace=True)
    search.add_argument("query", nargs="+", metavar="WORDS")
    search.add_argument("--limit", type=_whole(1), default=5, metavar="N")

    check = _add(commands, "check", "check:run", "run the checks on reasoning recorded elsewhere", reads=True)
    check.add_argument("file", metavar="FILE", help="tool calls as JSON or JSON Lines, or steps as text; - for stdin")
    check.set_defaults(failure_status=3)


def _keeping(commands: Any) -> None:
    export = _add(commands, "export", "transfer:export", "write a session out", in_workspace=True)
    export.add_argument("session", metavar="ID", help=f"{_ID}; or an exportId")
    export.add_argument("--format", choices=FORMATS, help="default: by the output's suffix, else json")
    export.add_argument("-o", "--output", type=Path, metavar="FILE", help="write here instead of to stdout")

    imported = _add(commands, "import", "transfer:import_", "read an export into a new session", in_workspace=True)
    imported.add_argument("file", metavar="FILE", help="an exported file, an exportId, or - for stdin")

    backup = _add(commands, "backup", "backup_forget:backup", "copy the store, safely while it is in use")
    backup.add_argument("file", nargs="?", metavar="FILE", help="default: a dated file in the data folder")

    summary = "erase sessions for good: by id, by --project, or by age"
    forget = _add(commands, "forget", "backup_forget:forget", summary, in_workspace=True)
    forget.add_argument("sessions", nargs="*", metavar="ID", help=_ID)
    forget.add_argument("--older-than", metavar="DATE", help="last written before 2026-01-31, or 90d ago")
    forget.add_argument("--scrub", action="store_true", help="only finish an erasure that was interrupted")
    forget.add_argument("-y", "--yes", action="store_true", help="do not ask first")


def _for_teams(commands: Any) -> None:
    token = _group(commands, "token", "manage the bearer tokens of the HTTP server")
    create = _add(token, "create", "team:create_token", "print a new token, which is never shown again")
    create.add_argument("--workspace", required=True, metavar="NAME", help="the only sessions it will see")
    _add(token, "list", "team:list_tokens", "list the tokens", reads=True)
    revoke = _add(token, "revoke", "team:revoke_token", "stop a token from working, at once")
    revoke.add_argument("token", metavar="ID", help="its id from the list, or the token itself")

    migrate = _add(commands, "migrate", "team:migrate", "copy the store into PostgreSQL, and verify the copy")
    migrate.add_argument("--to", required=True, metavar="URL", help="postgresql:// URL of an empty database")
