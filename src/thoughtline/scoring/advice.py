"""What is wrong with a branch and what to do about it, naming the thoughts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from thoughtline.graph.model import Finding, Thought
from thoughtline.scoring.formulas import ScoredThought


@dataclass(frozen=True, slots=True)
class Advice:
    issue: str
    suggestion: str


@dataclass(frozen=True, slots=True)
class _Symptom:
    shows: Callable[[ScoredThought], bool]
    issue: str
    suggestion: str


_SYMPTOMS = (
    _Symptom(
        lambda each: each.text_quality.substance < 0.35, "Little readable content", "Restate {} as a concrete claim."
    ),
    _Symptom(lambda each: each.redundancy > 0.6, "Nothing new", "Follow {} with evidence or a decision."),
    _Symptom(
        lambda each: each.relevance < 0.15 and (each.alignment or 0) < 0.4,
        "No clear link to earlier steps",
        "Say how {} bears on this branch, or give it its own.",
    ),
    _Symptom(
        lambda each: each.alignment is not None and each.alignment < 0.1,
        "Far from the goal",
        "Tie {} to the goal, or change the goal.",
    ),
)


def advise(window: Sequence[ScoredThought], faults: Sequence[Finding], quoted: Mapping[str, Thought]) -> list[Advice]:
    """`quoted` holds the thoughts that the faults point at."""
    advice = []
    for fault in [fault for fault in faults if fault.sure][-2:]:
        names = name_thoughts([quoted[passage.thought] for passage in fault.passages])
        if fault.kind == "circular":
            advice.append(Advice(f"Circular support: {names}.", f"Find independent evidence for {names}."))
        else:
            advice.append(Advice(f"Conflict: {names}.", f"Settle which of {names} holds."))
    remaining = [each for each in window if not each.thought.superseded]
    for symptom in _SYMPTOMS:
        if showing := [each.thought for each in remaining if symptom.shows(each)]:
            names = name_thoughts(showing[-3:])
            advice.append(Advice(f"{symptom.issue}: {names}.", symptom.suggestion.format(names)))
            remaining = [each for each in remaining if not symptom.shows(each)]
    return advice[:3]


def name_thoughts(thoughts: Sequence[Thought]) -> str:
    *others, last = dict.fromkeys(str(thought.number) for thought in thoughts)
    return f"thoughts {', '.join(others)} and {last}" if others else f"thought {last}"
