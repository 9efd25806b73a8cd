"""What a line of reasoning has left open or taken on trust."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from thoughtline.analysis.points import Said
from thoughtline.language import cues
from thoughtline.language.assertions import assertion
from thoughtline.language.supports import reasons_given

GapKind = Literal["open_question", "untested_hypothesis", "assumption", "hedged_claim", "unsupported_claim"]

_WEIGHT: dict[GapKind, float] = {
    "untested_hypothesis": 0.9,
    "open_question": 0.85,
    "assumption": 0.75,
    "hedged_claim": 0.7,
    "unsupported_claim": 0.6,
}
_FINDINGS = {"validation", "observation"}
_ADDRESSED = 0.5
_ADDRESSED_BY_EVIDENCE = 0.35


@dataclass(frozen=True, slots=True)
class Gap:
    kind: GapKind
    said: Said
    confidence: float


def gaps(own: Sequence[Said], everything: Sequence[Said]) -> list[Gap]:
    """The gaps in `own` that nothing later in `everything` closes, the surest first."""
    found = []
    for said in own:
        if kind := _kind(said, own):
            later = [each for each in everything if _order(each) > _order(said)]
            closest = max((_closure(said, each, kind) for each in later), default=0.0)
            if closest < 1:
                found.append(Gap(kind, said, _WEIGHT[kind] * (1 - 0.3 * closest)))
    return sorted(found, key=lambda gap: -gap.confidence)


def _order(said: Said) -> tuple[int, int]:
    return said.thought.position, said.statement.start


def _kind(said: Said, own: Sequence[Said]) -> GapKind | None:
    text, mood, kind = said.statement.text, said.statement.mood, (said.thought.kind or "").lower()
    if mood == "question":
        return "open_question"
    if cues.ASSUMPTION.search(text) and mood != "plan":
        return "assumption"
    opens_thought = not any(each.thought is said.thought and _order(each) < _order(said) for each in own)
    if mood == "hypothesis" or (mood == "claim" and kind == "hypothesis" and opens_thought):
        return "untested_hypothesis"
    if mood != "claim":
        return None
    if cues.HEDGE.search(text):
        return "hedged_claim"
    if cues.VERDICT.search(text) and not reasons_given(text) and not _has_evidence(said.thought.text, kind):
        earlier = [each for each in own if _order(each) < _order(said)]
        backed = any(_is_evidence(each) and each.point.likeness(said.point) >= _ADDRESSED for each in earlier)
        return None if backed else "unsupported_claim"
    return None


def _has_evidence(text: str, kind: str) -> bool:
    return kind in _FINDINGS or bool(cues.EVIDENCE.search(text) or assertion(text[:2_000]).quantities)


def _is_evidence(said: Said) -> bool:
    kind = (said.thought.kind or "").lower()
    return kind in _FINDINGS or bool(
        cues.EVIDENCE.search(said.statement.text) or cues.ABANDONED.search(said.statement.text)
    )


def _closure(gap: Said, later: Said, kind: GapKind) -> float:
    """1 or more if the later statement settles the gap. A plain claim answers a question; the rest takes evidence."""
    text = later.statement.text
    if later.statement.mood != "claim" or cues.HEDGE.search(text) or (later.thought.kind or "").lower() == "hypothesis":
        return 0.0
    likeness = gap.point.likeness(later.point)
    if _is_evidence(later):
        return likeness / _ADDRESSED_BY_EVIDENCE
    return likeness / _ADDRESSED if kind == "open_question" else 0.0
