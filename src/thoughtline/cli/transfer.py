"""thoughtline export and thoughtline import"""

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from thoughtline.cli.console import find_session, progress, say
from thoughtline.engine import Engine
from thoughtline.errors import InputError, ThoughtlineError, short_repr
from thoughtline.exchange import archive, transfer
from thoughtline.graph.model import Caller, looks_like_session_id
from thoughtline.settings import Settings
from thoughtline.sources import files
from thoughtline.viewer.documents import KINDS, document


def export(settings: Settings, name: str, form: str | None, output: Path | None, workspace: str) -> None:
    by_suffix = {KINDS[kind].suffix: kind for kind in KINDS}
    form = form or by_suffix.get(output.suffix.lower() if output else "", "json")
    with closing(Engine(settings)) as engine, progress("Exporting"):
        snapshot = transfer.find_export(engine, _caller(settings, workspace), name)
        if snapshot is None:
            text = document(engine, find_session(engine, workspace, name), form)
        elif form == "json":
            text = json.dumps(archive.write_archive(snapshot), indent=1) + "\n"
        else:
            raise InputError(f"An exportId is written only as JSON. For {form}, give the part before its dot.")
    if output is None:
        sys.stdout.buffer.write(text.encode())
        return
    try:
        output.write_bytes(text.encode())
    except OSError as error:
        raise ThoughtlineError(f"Cannot write {output}: {error.strerror}.") from error


def import_(settings: Settings, name: str, workspace: str) -> None:
    is_export_id = looks_like_session_id(name.partition(".")[0]) and not Path(name).exists()
    data = {"exportId": name} if is_export_id else _read(name)
    with closing(Engine(settings)) as engine, progress("Importing"):
        session, _ = transfer.import_session(engine, _caller(settings, workspace), data)
    say(f"Imported {session.thought_count:,} thoughts.")
    print(session.id)


def _caller(settings: Settings, workspace: str) -> Caller:
    return Caller(f"command line/{workspace}", settings.project, workspace)


def _read(name: str) -> dict[str, Any]:
    values = files.json_values(name, files.unfenced(files.read_text(name)))
    if len(values) > 1:
        raise InputError(f"{name}, line {values[1][0]}: a second JSON value begins. Import one export at a time.")
    data = values[0][1] if values else None
    if not isinstance(data, dict):
        raise InputError(f"{name} holds {short_repr(data)}, not an export.")
    return data
