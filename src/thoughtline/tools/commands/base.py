"""What a command is, and what it is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import Field

from thoughtline.context import Context
from thoughtline.errors import InputError
from thoughtline.graph.events import Event
from thoughtline.graph.model import MAIN, Branch, Caller, Session, Thought, now
from thoughtline.sessions.branches import SessionPolicy, change, named_branch
from thoughtline.tools.arguments import Arguments, Name, is_blank
from thoughtline.tools.definitions import BranchArguments
from thoughtline.tools.replies.base import Reply
from thoughtline.tools.replies.paging import CURSOR, Item, fill_page, next_cursor, split_cursor


class OnBranch(Arguments):
    """Arguments that name a branch, which is looked up before the command runs and given as `request.branch`."""

    branch_id: Name | None = None


class Paged(Arguments):
    cursor: Annotated[Name, Field(pattern=CURSOR)] = "0"

    def page(self, key: str, items: Sequence[Item], render: Callable[[Item], Reply]) -> Reply:
        skip, _ = split_cursor(self.cursor)
        shown = fill_page(map(render, items[skip:]))
        return {key: shown} | more(next_cursor(skip, shown, len(items)))


class Listing(Paged):
    all: bool = False
    """Whether pruned branches count too."""


def more(cursor: str | None) -> Reply:
    return {"nextCursor": cursor, "note": "There is more: send nextCursor as data.cursor."} if cursor else {}


@dataclass(frozen=True)
class Command:
    name: str
    run: Callable[["Request", Any], Reply]
    """Its docstring is the command's summary, and the type of its `args` says what the command takes."""
    usage: str = ""
    """Its main arguments, for the tool's description."""
    effect: Literal["reads", "writes", "writes after review"] = "reads"
    """One that `writes` runs in the call's transaction. The others run once the session has been reviewed."""
    session: SessionPolicy = "optional"
    needs: tuple[str, ...] = ()
    """Models that it gives a better answer with."""
    recalls: bool = False
    """Whether it may state a problem, and so bring up earlier sessions."""
    check: Callable[["Request", Any], object] | None = None
    """Runs in the call's transaction, so that a mistake which it finds leaves no thought behind."""
    then: Callable[["Request", Any], Reply] | None = None
    """Adds to the reply of a command that `writes`, once the session has been reviewed."""

    @cached_property
    def arguments(self) -> type[Arguments]:
        model: type[Arguments] = get_type_hints(self.run).get("args", Arguments)
        return model


NO_COMMAND = Command("", lambda *_: {})


class Request:
    """One run of a command."""

    def __init__(self, ctx: Context, caller: Caller, arguments: BranchArguments, command: Command) -> None:
        self.ctx = ctx
        self.caller = caller
        self.arguments = arguments
        self.data = (arguments.command and arguments.command.data) or {}
        # With no session, commands answer as they would for an empty one.
        self.session = Session("", caller.workspace, caller.project, "branch", now(), now())
        self.session_name = ""
        self.branch = Branch(MAIN)
        self.written: Reply = {}
        self._command = command
        # Agents put a command's arguments beside `type` or inside `data`; both are taken.
        beside = arguments.command.model_dump(by_alias=True, exclude={"type", "data"}) if arguments.command else {}
        given = self.data | {key: value for key, value in beside.items() if not is_blank(value)}
        self._args = command.arguments.parse(given, "command")

    @property
    def has_session(self) -> bool:
        return bool(self.session.id)

    def switch_to(self, session: Session, alias: str | None = None) -> None:
        self.session, self.session_name = session, alias or session.id

    def apply(self, event: Event) -> None:
        self.session = change(self.ctx, self.caller, self.session, event)

    def confidence(self, thought: Thought) -> float:
        return self.ctx.defaults.default_confidence if thought.confidence is None else thought.confidence

    def begin(self, session: Session | None) -> None:
        """Do the part that belongs in the call's transaction."""
        command = self._command
        if session:
            self.switch_to(session, self.arguments.session_id)
        if isinstance(self._args, OnBranch):
            self.branch = named_branch(self.ctx, self.session, self._args.branch_id or self.arguments.branch_id)
        if command.check:
            command.check(self, self._args)
        if command.session == "required" and not session:
            raise InputError("No session is open. Add a thought first, or send a sessionId.")
        if command.effect == "writes":
            self.written = command.run(self, self._args)

    def finish(self) -> Reply:
        late = self._command.then if self._command.effect == "writes" else self._command.run
        return self.written | (late(self, self._args) if late else {})
