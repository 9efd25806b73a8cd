"""The thoughtline command. Each subcommand's module is imported only when it runs."""

import argparse
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from thoughtline import __version__
from thoughtline.errors import InputError, ThoughtlineError
from thoughtline.settings import Settings, load_settings


def _settings_flags() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(add_help=False)
    flags.add_argument("--home", metavar="FOLDER", help="data folder")
    flags.add_argument("--store", metavar="FILE", help='SQLite file, or "memory"')
    flags.add_argument("--models", metavar="FOLDER", help="folder of prepared models")
    flags.add_argument("--project", metavar="NAME", help="project that new sessions belong to")
    flags.add_argument("--checks", metavar="MODE", help="on, wait or off")
    return flags


def serve_flags() -> argparse.ArgumentParser:
    flags = argparse.ArgumentParser(add_help=False, parents=[_settings_flags()], allow_abbrev=False)
    flags.add_argument("--tools", metavar="A,B", help="list only these tools")
    flags.add_argument("--read-only-hint", action="store_true", help="declare the tools read-only to the client")
    flags.add_argument("--disable-thought-logging", action="store_true", help="draw no thought boxes on stderr")
    return flags


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="thoughtline", description="An AI agent's reasoning, in one durable graph.")
    parser.add_argument("--version", action="version", version=f"thoughtline {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    settings = _settings_flags()

    def add(
        name: str, run: str, summary: str, flags: argparse.ArgumentParser = settings, under: Any = commands
    ) -> argparse.ArgumentParser:
        command: argparse.ArgumentParser = under.add_parser(
            name, help=summary, description=summary, parents=[flags], allow_abbrev=False
        )
        command.set_defaults(run=run)
        return command

    add("serve", "main:serve", "speak MCP on stdin and stdout", serve_flags())
    add("demo", "demo:run", "watch an agent use the tools, on a scratch store")
    models = commands.add_parser("models", help="manage the local models").add_subparsers(
        metavar="COMMAND", required=True
    )
    add("pull", "models:pull", "download and verify the models now, rather than on first use", under=models)

    export = add("export", "transfer:export", "write a session as JSON")
    export.add_argument("session", metavar="ID", help="a session id or an exportId")
    export.add_argument("-o", "--output", type=Path, metavar="FILE", help="write here instead of to stdout")
    imported = add("import", "transfer:import_", "read an export into a new session, and print its id")
    imported.add_argument("file", metavar="FILE", help="an exported file, or an exportId")
    return parser


def serve(settings: Settings, _: argparse.Namespace) -> None:
    # Importing the SDK makes much that is kept and little garbage; not collecting meanwhile speeds the handshake.
    gc.disable()
    from thoughtline.server import stdio

    gc.freeze()
    gc.enable()
    stdio.serve(settings)


def run(arguments: argparse.Namespace) -> NoReturn:
    module, _, function = arguments.run.partition(":")
    try:
        getattr(import_module(f"thoughtline.cli.{module}"), function)(load_settings(vars(arguments)), arguments)
    except ThoughtlineError as error:
        from thoughtline.server.stderr import printable

        print(f"thoughtline: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except KeyboardInterrupt:
        sys.exit(130)
    sys.exit(0)


def main(argv: Sequence[str] | None = None) -> NoReturn:
    run(build_parser().parse_args(argv))
