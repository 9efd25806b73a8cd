"""What a check declares about a kind of finding: how it is worded, and how it is treated."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from thoughtline.graph.model import GOAL, Finding, Thought, iso_time


@dataclass(frozen=True, slots=True)
class Kind:
    name: str
    message: Callable[[Finding, Sequence[Thought]], str]
    """Words a finding, given the thought of each of its citations and passages: what was seen, and one question."""
    urgency: int = 0
    """When a reply cannot hold every warning, the highest go first."""
    quote_chars: int = 160
    fewest_passages: int = 1
    outlasts_step: bool = False
    """While open, it is named again on a concluding step and in a brief."""
    advice: tuple[str, str] | None = None
    """An issue and a suggestion, with {} for the thoughts. A kind that has them lowers its branch's score."""
    is_redundancy: bool = False
    """Its last thought is scored as adding nothing."""
    supersedes: frozenset[str] = frozenset()
    """Kinds that are dropped when the same review stage finds this one after them."""
    persistent: bool = False
    """No revision resolves it, and it is said again whenever it is found again."""
    holds_back_answer: bool = False
    """A refinement does not end as confident until the agent has mended it or stood by its answer."""
    follows_revision: bool = False
    """Its first passage is one that was taken back, so it lasts while any of the others stands."""


class Kinds(dict[str, Kind]):
    """Kinds by name. One that a newer release wrote to a shared store or an export gets a harmless default."""

    def __missing__(self, name: str) -> Kind:
        return Kind(name, lambda _, thoughts: f"A newer Thoughtline flagged {name_thoughts(thoughts)}; does it hold?")


def name_thoughts(thoughts: Sequence[Thought]) -> str:
    *others, last = dict.fromkeys(str(thought.number) for thought in thoughts)
    return f"thoughts {', '.join(others)} and {last}" if others else f"thought {last}"


def name_evidence(finding: Finding, thought: Thought) -> str:
    """Say where the evidence stands, given the thought that holds it."""
    if session := next((citation.session for citation in finding.cited), None):
        return f"session {session}" + (f" of {iso_time(thought.created_at)[:10]}" if thought.created_at else "")
    if thought.position > 0:
        return f"thought {thought.number}"
    return "the goal" if thought.position == GOAL else "a branch that was given up"
