"""The summary of a session, and its wording: its problem, how it ended, and what it ruled out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from thoughtline.graph.model import Session
from thoughtline.text import cues
from thoughtline.text.roles import roles
from thoughtline.text.sentences import sentences
from thoughtline.text.words import clip

Status = Literal["concluded", "unfinished", "stopped unsure"]

_READ_CHARS = 3_000
_OUTCOME_LABELS = {
    "concluded": "Concluded",
    "unfinished": "Unfinished, last step",
    "stopped unsure": "Stopped unsure at",
}
_SHORTEST_PART = 40


@dataclass(frozen=True, slots=True)
class Summary:
    session: Session
    problem: str
    status: Status
    outcome: str
    outcome_position: int | None
    ruled_out: Sequence[str]

    def ending(self, limit: int) -> str:
        return key_sentences(self.outcome, limit)

    def text(self, limit: int, *, with_problem: bool = True) -> str:
        """Word the summary in `limit` characters. Short parts stay whole, and the long ones share what is left."""
        parts = [("Problem", self.problem)] if with_problem else []
        parts += [(_OUTCOME_LABELS[self.status], self.outcome)] if self.outcome else []
        parts += [("Ruled out", line) for line in self.ruled_out][: max(1, limit // 150)]
        ending = "" if self.outcome or self.status == "concluded" else " Unfinished."
        room = limit - len(ending) - sum(len(label) + 3 for label, _ in parts)
        shown = {}
        for done, (label, text) in enumerate(sorted(parts, key=lambda part: len(part[1]))):
            share = max(room // (len(parts) - done), _SHORTEST_PART)
            shown[label, text] = self.ending(share) if label == _OUTCOME_LABELS[self.status] else clip(text, share)
            room -= len(shown[label, text])
        return clip(" ".join(f"{label}: {shown[label, text]}" for label, text in parts) + ending, limit)


def prose(text: str) -> str:
    """Return the opening of a text without its Markdown and its code."""
    said = [sentence.text for sentence in sentences(text[:_READ_CHARS]) if sentence.role != "code"]
    return joined(said) or clip(text, _READ_CHARS)


def joined(said: Sequence[str]) -> str:
    """Join sentences, with a semicolon after a list item or heading that ends in no stop."""
    return " ".join([*(text if text[-1] in '.?!:;,…。！？"' else f"{text};" for text in said[:-1]), *said[-1:]])


def key_sentences(text: str, limit: int) -> str:
    """Pick the sentences most like a decision, from both ends: a long conclusion often comes to its point last."""
    half = _READ_CHARS // 2
    sample = text if len(text) <= _READ_CHARS else f"{text[:half]}\n{text[-half:]}"
    said = [sentence.text for sentence in sentences(sample) if sentence.role in {"prose", "item"}]
    if sum(len(text) + 1 for text in said) <= limit + 1:
        return clip(joined(said) or text, limit)
    weights = [roles(text)["decision"] + bool(cues.SUMMARY.search(text) or cues.VERDICT.search(text)) for text in said]
    # Failing a clear decision, the opening says most.
    weights[0] += 0.3
    ranked = sorted(range(len(said)), key=lambda at: -weights[at] * (not said[at].endswith(":")))
    chosen = ranked[:1]
    for at in ranked[1:]:
        if sum(len(said[kept]) + 2 for kept in (*chosen, at)) <= limit:
            chosen.append(at)
    return clip(joined([said[at] for at in sorted(chosen)]), limit)
