"""Says what is wrong with a branch and what to do about it, naming the thoughts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from thoughtline.graph.kinds import name_thoughts
from thoughtline.scoring.formulas import ScoredThought
from thoughtline.sessions.findings import QuotedFinding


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
        lambda scored: scored.text_quality.substance < 0.35,
        "Little readable content",
        "Restate {} as a concrete claim.",
    ),
    _Symptom(lambda scored: scored.redundancy > 0.6, "Nothing new", "Follow {} with evidence or a decision."),
    _Symptom(
        lambda scored: scored.relevance < 0.15 and (scored.alignment or 0) < 0.4,
        "No clear link to earlier steps",
        "Say how {} bears on this branch, or give it its own.",
    ),
    _Symptom(
        lambda scored: scored.alignment is not None and scored.alignment < 0.1,
        "Far from the goal",
        "Tie {} to the goal, or change the goal.",
    ),
)


def advise(window: Sequence[ScoredThought], faults: Sequence[QuotedFinding]) -> list[Advice]:
    advice = [
        Advice(*(template.format(name_thoughts(fault.thoughts)) for template in fault.kind.advice))
        for fault in faults
        if fault.finding.sure and fault.kind.advice
    ][-2:]
    remaining = [scored for scored in window if not scored.thought.superseded]
    for symptom in _SYMPTOMS:
        if showing := [scored.thought for scored in remaining if symptom.shows(scored)]:
            names = name_thoughts(showing[-3:])
            advice.append(Advice(f"{symptom.issue}: {names}.", symptom.suggestion.format(names)))
            remaining = [scored for scored in remaining if not symptom.shows(scored)]
    return advice[:3]
