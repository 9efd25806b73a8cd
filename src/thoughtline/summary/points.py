"""A point is a sentence, a table row or a block of code, with the section of the summary that it belongs in."""

from dataclasses import dataclass, field
from typing import Literal

from thoughtline.graph.model import Passage, Thought
from thoughtline.similarity.embedded import EmbeddedText
from thoughtline.text.outline import Piece

Section = Literal["constraints", "conclusions", "rejected", "open", "facts", "plans", "maybeOutdated"]
Label = Literal["cause", "decision", "summary", "rejected", "constraint", "open", "plan", "options", "evidence"]
"""What the agent called a passage, by a heading or in words."""


@dataclass(eq=False, slots=True)
class Point:
    thought: Thought
    piece: Piece
    outline: tuple[Piece, ...]
    """All the pieces of its thought."""
    embedded: EmbeddedText
    said: str = field(init=False)
    """In lower case, for the cues to match."""
    label: Label | None = None
    section: Section = "facts"
    is_proposal: bool = False
    """It puts forward an idea, which may not have been kept."""
    is_finding: bool = False
    """It tells of a cause, a result or a change that was made."""
    is_done: bool = False
    """Its words are those of a result or of a change that was made."""
    is_change: bool = False
    """It is a plan to change something, and not just to look."""
    is_verdict: bool = False
    """It is the sentence that gives an idea up."""
    weight_as_rule: float = 0
    """0 unless it may be a rule that the work must keep to."""
    is_pinned: bool = False
    weight: float = 0
    needs: list[Piece] = field(default_factory=list)
    """What must be shown with it for it to keep its meaning."""
    frame: tuple[str, str] = ("", "")
    """What stands before and after its line, such as a branch's name."""

    def __post_init__(self) -> None:
        self.said = self.piece.text.lower().replace("’", "'")

    @property
    def passage(self) -> Passage:
        return Passage(self.thought.id, self.piece.start, self.piece.end)

    @property
    def is_prose(self) -> bool:
        return self.piece.kind not in {"code", "quotation"}

    def shares_block(self, other: "Point") -> bool:
        return self.thought is other.thought and self.piece.block == other.piece.block
