"""A session as a file, in each of the export formats."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from thoughtline.context import Context
from thoughtline.exchange import transfer
from thoughtline.graph.model import Session
from thoughtline.viewer.decision_record import decision_record
from thoughtline.viewer.mermaid import flowchart
from thoughtline.viewer.page import offline_page
from thoughtline.viewer.shapes import WholeSession
from thoughtline.viewer.views import whole_session


@dataclass(frozen=True, slots=True)
class Kind:
    suffix: str
    media_type: str
    write: Callable[[WholeSession], str] | None = None


KINDS = {
    "json": Kind(".json", "application/json"),
    "markdown": Kind(".md", "text/markdown", decision_record),
    "mermaid": Kind(".mmd", "text/plain", flowchart),
    "html": Kind(".html", "text/html", offline_page),
}


def document(ctx: Context, session: Session, kind: str) -> str:
    if write := KINDS[kind].write:
        return write(whole_session(ctx, session, rendered=kind == "html"))
    # ASCII, so that no thought can drive the terminal that this is printed on.
    return json.dumps(transfer.export_archive(ctx, session), indent=1) + "\n"
