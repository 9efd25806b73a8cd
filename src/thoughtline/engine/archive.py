"""Our export format: a session's event log with its text written in. It loses nothing."""

from typing import Any

from pydantic import Field, ValidationError

from thoughtline.errors import InputError, shown
from thoughtline.graph.events import BaseEvent, Count, Event, SessionOpened
from thoughtline.graph.model import ToolKind

VERSION = 1
KEY = "thoughtline"


class Archive(BaseEvent):
    """`at` is when the session was opened."""

    version: int = VERSION
    tool: ToolKind
    events: list[Event]
    unchecked: list[Count] = Field(default_factory=list)
    """Positions of the thoughts whose checks had not run."""


def write_archive(archive: Archive) -> dict[str, Any]:
    def compact(event: Event) -> dict[str, Any]:
        return {"type": event.type, "at": event.at} | event.model_dump(
            mode="json", by_alias=True, exclude_defaults=True
        )

    body = {"version": VERSION, "tool": archive.tool, "at": archive.at, "events": list(map(compact, archive.events))}
    return {KEY: body | ({"unchecked": archive.unchecked} if archive.unchecked else {})}


def read_archive(body: object) -> Archive:
    version = body.get("version") if isinstance(body, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{KEY}.version is {shown(version)}. Send what export returned, unchanged.")
    if version > VERSION:
        raise InputError(f"The export has version {version}, newer than this Thoughtline's {VERSION}. Upgrade it.")
    try:
        archive = Archive.model_validate(body)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, (KEY, *first["loc"])))
        raise InputError(f"{place}: {first['msg'][:200]}. Send what export returned, unchanged.") from error
    if any(isinstance(event, SessionOpened) for event in archive.events):
        raise InputError(f"{KEY}.events opens a second session. Send what export returned, unchanged.")
    return archive
