"""thoughtline retract, restore, pin, unpin, reopen, rename and mark-replaced"""

from contextlib import closing
from typing import Any

from thoughtline.cli.console import find_session, say
from thoughtline.engine import Engine
from thoughtline.errors import InputError
from thoughtline.graph.model import Mark
from thoughtline.sessions.corrections import mark_line, rename_session, replace_session
from thoughtline.sessions.findings import reopen_finding
from thoughtline.settings import Settings
from thoughtline.text.words import clip


def mark(settings: Settings, mark: Mark, session: str, workspace: str, **line: Any) -> None:
    with closing(Engine(settings)) as engine:
        located = mark_line(engine, find_session(engine, workspace, session), mark, **line)
    say(f"{mark.capitalize()}, in step {located.thought.number}: {clip(located.text, 300)}")


def reopen(settings: Settings, session: str, finding: str, workspace: str) -> None:
    with closing(Engine(settings)) as engine:
        found = reopen_finding(engine, find_session(engine, workspace, session).id, finding)
    say(f"Reopened the {found.kind} finding {found.id}.")


def rename(settings: Settings, session: str, title: str, workspace: str) -> None:
    with closing(Engine(settings)) as engine:
        rename_session(engine, find_session(engine, workspace, session), title)
    say("Renamed.")


def mark_replaced(settings: Settings, session: str, by: str | None, undo: bool, workspace: str) -> None:
    if bool(by) == undo:
        raise InputError("Give either --by ID, the session that replaces it, or --undo.")
    with closing(Engine(settings)) as engine:
        successor = find_session(engine, workspace, by) if by else None
        replace_session(engine, find_session(engine, workspace, session), successor)
    say(f"Marked as replaced by {successor.id}." if successor else "No longer marked as replaced.")
