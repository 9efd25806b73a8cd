"""thoughtline export and thoughtline import"""

import argparse
import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from thoughtline import limits
from thoughtline.engine import archive, transfer
from thoughtline.engine.engine import Engine
from thoughtline.errors import InputError, ThoughtlineError, shown
from thoughtline.graph.model import Caller, looks_like_session_id
from thoughtline.settings import Settings


def export(settings: Settings, arguments: argparse.Namespace) -> None:
    with closing(Engine(settings)) as engine, engine.store.read() as tx:
        caller = Caller("command line", settings.project)
        if session := tx.routes.find(caller.workspace, arguments.session):
            document = transfer.export_archive(engine, session)
        elif snapshot := transfer.find_export(tx, caller, arguments.session):
            document = archive.write_archive(snapshot)
        else:
            raise InputError(f"{shown(arguments.session)} is no session id or exportId in {settings.store}.")
    if arguments.output is None:
        # ASCII, so that no thought can drive the terminal and no locale can garble it.
        print(json.dumps(document, indent=1))
        return
    try:
        arguments.output.write_text(json.dumps(document, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    except OSError as error:
        raise ThoughtlineError(f"Cannot write {arguments.output}: {error.strerror}.") from error


def import_(settings: Settings, arguments: argparse.Namespace) -> None:
    path = Path(arguments.file)
    is_export_id = looks_like_session_id(arguments.file.partition(".")[0]) and not path.exists()
    data = {"exportId": arguments.file} if is_export_id else _read(path)
    with closing(Engine(settings)) as engine:
        session, _ = transfer.import_session(engine, Caller("command line", settings.project), data)
    print(f"Imported {session.thought_count:,} thoughts.", file=sys.stderr)
    print(session.id)


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > limits.IMPORT_FILE_BYTES:
            raise InputError(f"{path} is larger than the import limit of 200 MB.")
        raw = path.read_bytes()
        data = from_json(raw.decode(json.detect_encoding(raw)))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not whole JSON: {error}. Export it again.") from error
    if not isinstance(data, dict):
        raise InputError(f"{path} holds {shown(data)}, not an export.")
    return data
