"""The export and import commands."""

from typing import Annotated, Literal

from thoughtline.exchange import archive, transfer
from thoughtline.sessions.branches import all_branches
from thoughtline.tools.arguments import AnyCase, Arguments
from thoughtline.tools.commands.base import Request
from thoughtline.tools.replies.base import Reply
from thoughtline.tools.replies.paging import size

# An export is worth a longer reply than a page, up to where clients start cutting.
_REPLY_BYTES = 9_000
_SMALLEST_THOUGHT_BYTES = 60
_TOO_LARGE = "Too large for one reply. The import command and `thoughtline export` take this exportId."
_PARTIAL = (
    "entities holds only branches and thoughts. The import command and `thoughtline export` get all from exportId."
)


class _Form(Arguments):
    format: Annotated[Literal["thoughtline", "entities"], AnyCase] | None = None


def export(request: Request, args: _Form) -> Reply:
    """Give the session as data, or an exportId if it is large."""
    ctx, session, form = request.ctx, request.session, args.format
    if not request.has_session:
        return transfer.export_entities(ctx, session)
    reference = {"exportId": transfer.export_id(ctx, session)}
    if session.thought_count * _SMALLEST_THOUGHT_BYTES <= _REPLY_BYTES:
        entities = {} if form == "thoughtline" else transfer.export_entities(ctx, session)
        whole = {} if form == "entities" else transfer.export_archive(ctx, session)
        if size(entities | whole) <= _REPLY_BYTES:
            return entities | whole
        if entities and size(entities) <= _REPLY_BYTES:
            return entities | reference | {"note": _PARTIAL}
    return reference | {"note": _TOO_LARGE}


def import_(request: Request, _: Arguments) -> Reply:
    """Read what export returned into a new session."""
    command = request.arguments.command
    data = request.data or (command and command.model_extra) or {}
    session, whole = transfer.import_session(request.ctx, request.caller, data)
    request.switch_to(session)
    message = f"Imported {session.thought_count} thoughts into a new session."
    if not whole:
        message += f" The entities form has no cross-references or revisions; the {archive.KEY} form does."
    return {"status": "success", "message": message, "branchCount": len(all_branches(request.ctx, session))}
