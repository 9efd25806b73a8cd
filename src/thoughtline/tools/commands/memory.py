"""Commands that correct what is remembered of a session."""

from thoughtline.errors import InputError
from thoughtline.graph.model import Mark
from thoughtline.sessions.corrections import mark_line, rename_session, replace_session
from thoughtline.sessions.lookup import named_session
from thoughtline.text.words import clip
from thoughtline.tools.arguments import Arguments, Name, Text
from thoughtline.tools.commands.base import Request
from thoughtline.tools.replies.base import Reply

_QUOTE_CHARS = 300


class _Line(Arguments):
    quote: Text | None = None
    thought_id: Name | None = None
    """An id or a position. Alone, it means the whole thought."""


class _Retraction(_Line):
    reason: Text


class _Title(Arguments):
    title: Name


class _Successor(Arguments):
    by: Name | None = None
    undo: bool = False


def _mark(request: Request, args: _Line, mark: Mark, message: str, reason: str | None = None) -> Reply:
    located = mark_line(request.ctx, request.session, mark, args.quote, args.thought_id, reason)
    where = {"thoughtId": located.thought.id, "quote": clip(located.text, _QUOTE_CHARS)}
    return {"status": "success", "message": message} | where


def retract(request: Request, args: _Retraction) -> Reply:
    """Take a wrong line out of briefs, notes and checks."""
    return _mark(request, args, "retracted", "Retracted; restore undoes this.", args.reason)


def restore(request: Request, args: _Line) -> Reply:
    """Bring back a line that was retracted, withdrawn, or wrongly filed as outdated or rejected."""
    return _mark(request, args, "restored", "This stands again.")


def pin(request: Request, args: _Line) -> Reply:
    """Keep a line in every brief of its session."""
    return _mark(request, args, "pinned", "Every brief of this session has it now.")


def unpin(request: Request, args: _Line) -> Reply:
    """Undo a pin."""
    return _mark(request, args, "unpinned", "No longer pinned.")


def rename(request: Request, args: _Title) -> Reply:
    """Give the session a title."""
    rename_session(request.ctx, request.session, args.title)
    return {"status": "success", "message": "Renamed."}


def mark_replaced(request: Request, args: _Successor) -> Reply:
    """Say that a later session supersedes this one. Unasked notes then come from that one."""
    if bool(args.by) == args.undo:
        raise InputError("Send command.data.by, the id of the session that replaces this one, or else undo: true.")
    by = named_session(request.ctx, request.caller, args.by) if args.by else None
    replace_session(request.ctx, request.session, by)
    return {
        "status": "success",
        "message": f"Marked as replaced by {by.id}." if by else "No longer marked as replaced.",
    }
