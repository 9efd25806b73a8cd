"""Writes the next prompt of a refinement, with what the earlier answers established."""

from collections import Counter
from collections.abc import Iterator, Sequence

from thoughtline.graph.options import RecursionOptions
from thoughtline.recall.highlights import Highlight, select
from thoughtline.recall.summary_text import joined, key_sentences
from thoughtline.sessions.progress import Progress
from thoughtline.text.confidence import without_confidence
from thoughtline.text.roles import Role
from thoughtline.text.words import clip

TASK_CHARS = 2_000
_SHARE_OF_HISTORY = 0.29
_NOTE_CHARS_PER_ANSWER, _FEWEST_NOTE_CHARS, _LABEL_CHARS = 320, 160, 60
_SURE = 0.6
_SHORTEST_DIGEST = 70
_LABELS = {
    "constraint": "Constraints",
    "decision": "Decided",
    "rejection": "Ruled out",
    "issue": "Open",
    "other": "Noted",
}
_ASKS = {
    "approach": "Give your approach and its main risks.",
    "weaknesses": "Find the weakest points of that answer, and give a version that mends them.",
    "edge cases": "Try that answer on edge cases and failures, and give a version that handles them.",
    "final": "Give the complete final answer, and say what is still unverified.",
}


def prompt(task: str, progress: Progress, options: RecursionOptions, found: Sequence[Highlight] = ()) -> str:
    """`found` are the highlights of all the answers so far."""
    last_chance = progress.depth + 1 >= options.max_depth or progress.iterations + 1 >= options.max_iterations
    stages = list(_ASKS)
    stage = "final" if last_chance else stages[min(progress.depth, len(stages) - 1)]
    opening = f"Task: {task if len(task) <= TASK_CHARS else clip(task, TASK_CHARS)}"
    ask = f"{_ASKS[stage]} End with [confidence: 0 to 1]."
    history = len(task) + sum(len(answer.text) for answer in progress.answers)
    share = int(_SHARE_OF_HISTORY * history) - len(opening) - len(ask) - _LABEL_CHARS
    most = _NOTE_CHARS_PER_ANSWER * min(max(progress.depth, 1), 5)
    return "\n".join([opening, *_notes(progress, found, min(max(share, _FEWEST_NOTE_CHARS), most), most), ask])


def _notes(progress: Progress, found: Sequence[Highlight], room: int, most: int) -> Iterator[str]:
    latest = progress.answers[-1].text if progress.answers else None
    # A sure constraint is kept even when that makes the prompt longer than its share.
    sure = sum(len(each.quote) + 1 for each in found if each.role == "constraint" and each.chance >= _SURE)
    if latest and len(whole := digest(latest, most + 1)) <= _FEWEST_NOTE_CHARS and len(latest) <= most:
        # A short answer is better quoted than picked apart.
        yield f"Your answer so far: {whole}"
        found, latest, room = [each for each in found if each.said.thought.text != latest], None, room - len(whole)
    weighted = list(_weighted(found, latest))
    chosen = select(weighted, max(room, min(sure, most)), overhead=1)
    if latest and not any(each.shown_as == "decision" and each.said.thought.text == latest for each in chosen):
        # The ask speaks of "that answer", so something of it has to be there.
        summary = digest(latest, max(_SHORTEST_DIGEST, min(200, room - sum(len(each.quote) + 1 for each in chosen))))
        chosen = select(
            [pair for pair in weighted if pair[1].quote not in summary], max(room - len(summary), min(sure, most)), 1
        )
        yield f"Your answer so far: {summary}"
    for role, label in _LABELS.items():
        if quotes := [each.quote for each in chosen if each.shown_as == role]:
            yield f"{label}: {joined(quotes)}"


def _weighted(found: Sequence[Highlight], latest: str | None) -> Iterator[tuple[float, Highlight]]:
    """Each answer replaces the one before, so only the latest one's decisions are sure to stand."""
    taken: Counter[Role] = Counter()
    weights = {each: each.chance * (1 if each.said.thought.text == latest else 0.4) for each in found}
    for each in sorted(found, key=weights.__getitem__, reverse=True):
        taken[each.role] += 1
        if each.role == "constraint":
            yield each.chance, each
        else:
            yield weights[each] * (0.2 if each.role == "rejection" else 0.45) / taken[each.role], each


def digest(response: str, limit: int) -> str:
    """The sentences of the response that come closest to saying what it decided."""
    return key_sentences(without_confidence(response).strip() or response, limit)
