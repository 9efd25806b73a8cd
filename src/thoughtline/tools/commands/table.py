"""Every command, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from thoughtline.errors import InputError, shown
from thoughtline.tools.arguments import spelling_free
from thoughtline.tools.commands import branches, evaluation, findings, navigation, session, statistics, transfer
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies import Finish


@dataclass(frozen=True, slots=True)
class CommandEntry:
    run: Callable[[Request], Finish]
    access: Literal["reads", "changes", "writes", "opens"] = "reads"
    """`changes` alters the session that reading would find; `writes` opens one if the caller has none."""
    needs_embedder: bool = False


COMMANDS = {
    "newSession": CommandEntry(session.new_session, "opens"),
    "setGoal": CommandEntry(session.set_goal, "writes"),
    "list": CommandEntry(branches.list_branches),
    "focus": CommandEntry(branches.focus, "changes"),
    "history": CommandEntry(branches.history),
    "evaluate": CommandEntry(evaluation.evaluate),
    "statistics": CommandEntry(statistics.statistics),
    "findSimilar": CommandEntry(navigation.find_similar, needs_embedder=True),
    "findContradictions": CommandEntry(findings.find_contradictions),
    "detectCircular": CommandEntry(findings.detect_circular),
    "dismiss": CommandEntry(findings.dismiss, "changes"),
    "export": CommandEntry(transfer.export),
    "import": CommandEntry(transfer.import_, "opens"),
}
_BY_SPELLING = {spelling_free(name): entry for name, entry in COMMANDS.items()}


def find_command(name: str) -> CommandEntry:
    if entry := _BY_SPELLING.get(spelling_free(name)):
        return entry
    raise InputError(f"command.type is {shown(name)}. Use one of availableCommands.", availableCommands=list(COMMANDS))
