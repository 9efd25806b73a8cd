"""What a command is given."""

from typing import Any, TypeVar

from thoughtline.errors import InputError
from thoughtline.graph.model import Branch, Session, Thought, now
from thoughtline.sessions.branches import named_branch
from thoughtline.store.store import Transaction
from thoughtline.tools.arguments import Arguments, Name, is_blank
from thoughtline.tools.definitions import BranchArguments
from thoughtline.tools.replies.base import Call

Parsed = TypeVar("Parsed", bound=Arguments)


class _OnBranch(Arguments):
    branch_id: Name | None = None


class _View(Arguments):
    all: bool = False


class Request:
    """A command checks its arguments and writes through `tx`; the function it returns runs after `tx` has ended."""

    def __init__(self, call: Call, tx: Transaction, session: Session | None, arguments: BranchArguments) -> None:
        self.call = call
        self.engine = call.engine
        self.tx = tx
        self.has_session = session is not None
        # With no session, commands answer as they would for an empty one.
        self.session = session or Session("", call.caller.workspace, call.caller.project, "branch", now(), now())
        self.session_name = arguments.session_id or self.session.id
        self.arguments = arguments

    @property
    def data(self) -> dict[str, Any]:
        command = self.arguments.command
        return command.data or {} if command else {}

    def parse(self, model: type[Parsed]) -> Parsed:
        """Agents put a command's arguments beside `type` or inside `data`; both are taken."""
        command = self.arguments.command
        beside = command.model_dump(by_alias=True, exclude={"type", "data"}) if command else {}
        given = {key: value for key, value in beside.items() if not is_blank(value)}
        return model.parse(self.data | given, "command", masking=self.call.masking)

    def branch_name(self) -> str | None:
        return self.parse(_OnBranch).branch_id or self.arguments.branch_id

    def branch(self) -> Branch:
        return named_branch(self.tx, self.session, self.branch_name())

    def wants_all(self) -> bool:
        """Whether pruned branches are asked for too."""
        return self.parse(_View).all

    def open_session(self) -> Session:
        if not self.has_session:
            raise InputError("No session is open. Add a thought first, or send a sessionId.")
        return self.session

    def confidence(self, thought: Thought) -> float:
        return self.engine.defaults.default_confidence if thought.confidence is None else thought.confidence

    def switch_to(self, session: Session, alias: str | None = None) -> None:
        self.session, self.session_name, self.has_session = session, alias or session.id, True
