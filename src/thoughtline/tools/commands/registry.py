"""Every command, by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from thoughtline.errors import InputError, short_repr
from thoughtline.tools.arguments import spelling_free
from thoughtline.tools.commands import (
    branches,
    comparison,
    evaluation,
    findings,
    lifecycle,
    navigation,
    probing,
    session,
    statistics,
    transfer,
)
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies.base import Finish


@dataclass(frozen=True, slots=True)
class CommandEntry:
    run: Callable[[Request], Finish]
    access: Literal["reads", "changes", "writes", "opens"] = "reads"
    """`changes` alters the session that reading would find; `writes` opens one if the caller has none."""
    needs: tuple[str, ...] = ()
    """Models that it gives a better answer with."""
    recalls: bool = False
    """It may state a problem, and so bring up earlier sessions."""


_EMBEDDER, _BOTH = ("embedder",), ("embedder", "judge")

COMMANDS = {
    "newSession": CommandEntry(session.new_session, "opens", recalls=True),
    "setGoal": CommandEntry(session.set_goal, "writes", recalls=True),
    "list": CommandEntry(branches.list_branches),
    "focus": CommandEntry(branches.focus, "changes"),
    "history": CommandEntry(branches.history),
    "setState": CommandEntry(lifecycle.set_state, "changes"),
    "merge": CommandEntry(lifecycle.merge, "changes", _BOTH),
    "prune": CommandEntry(lifecycle.prune),
    "evaluate": CommandEntry(evaluation.evaluate),
    "toggleAutoEval": CommandEntry(evaluation.toggle_auto_eval, "changes"),
    "configAutoEval": CommandEntry(evaluation.config_auto_eval, "changes"),
    "statistics": CommandEntry(statistics.statistics),
    "findContradictions": CommandEntry(findings.find_contradictions),
    "detectCircular": CommandEntry(findings.detect_circular),
    "dismiss": CommandEntry(findings.dismiss, "changes"),
    "findSimilar": CommandEntry(navigation.find_similar, needs=_EMBEDDER),
    "jumpToRelated": CommandEntry(navigation.jump_to_related, needs=_EMBEDDER),
    "semanticPath": CommandEntry(navigation.semantic_path),
    "findStrongestPaths": CommandEntry(navigation.find_strongest_paths, needs=_EMBEDDER),
    "compareProfiles": CommandEntry(comparison.compare_profiles),
    "suggestMerges": CommandEntry(comparison.suggest_merges, needs=_BOTH),
    "detectDrift": CommandEntry(comparison.detect_drift),
    "synthesizeDialectical": CommandEntry(comparison.synthesize_dialectical, needs=_BOTH),
    "detectKnowledgeGaps": CommandEntry(probing.detect_knowledge_gaps),
    "generateCounterfactuals": CommandEntry(probing.generate_counterfactuals),
    "suggestTools": CommandEntry(probing.suggest_tools, needs=_EMBEDDER),
    "export": CommandEntry(transfer.export),
    "import": CommandEntry(transfer.import_, "opens"),
}
_BY_SPELLING = {spelling_free(name): entry for name, entry in COMMANDS.items()}


def find_command(name: str) -> CommandEntry:
    if entry := _BY_SPELLING.get(spelling_free(name)):
        return entry
    raise InputError(
        f"command.type is {short_repr(name)}. Use one of availableCommands.", availableCommands=list(COMMANDS)
    )
