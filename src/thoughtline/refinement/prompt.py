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
    """Write the next prompt. `found` are the highlights of all the answers so far."""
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
    sure = sum(len(line.quote) + 1 for line in found if line.role == "constraint" and line.chance >= _SURE)
    if latest and len(whole := digest(latest, most + 1)) <= _FEWEST_NOTE_CHARS and len(latest) <= most:
        # A short answer is better quoted than picked apart.
        yield f"Your answer so far: {whole}"
        found, latest, room = [line for line in found if line.said.thought.text != latest], None, room - len(whole)
    weighted = list(_weighted(found, latest))
    chosen = select(weighted, max(room, min(sure, most)))
    if latest and not any(line.shown_as == "decision" and line.said.thought.text == latest for line in chosen):
        # The ask speaks of "that answer", so something of it has to be there.
        summary = digest(latest, max(_SHORTEST_DIGEST, min(200, room - sum(len(line.quote) + 1 for line in chosen))))
        rest = [(weight, line) for weight, line in weighted if line.quote not in summary]
        chosen = select(rest, max(room - len(summary), min(sure, most)))
        yield f"Your answer so far: {summary}"
    for role, label in _LABELS.items():
        if quotes := [line.quote for line in chosen if line.shown_as == role]:
            yield f"{label}: {joined(quotes)}"


def _weighted(found: Sequence[Highlight], latest: str | None) -> Iterator[tuple[float, Highlight]]:
    """Weigh each highlight. An answer replaces the one before, so only the latest one's decisions are sure to stand."""
    taken: Counter[Role] = Counter()
    weights = {line: line.chance * (1 if line.said.thought.text == latest else 0.4) for line in found}
    for line in sorted(found, key=weights.__getitem__, reverse=True):
        taken[line.role] += 1
        if line.role == "constraint":
            yield line.chance, line
        else:
            yield weights[line] * (0.2 if line.role == "rejection" else 0.45) / taken[line.role], line


def digest(response: str, limit: int) -> str:
    """Return the sentences of the response that come closest to saying what it decided."""
    return key_sentences(without_confidence(response).strip() or response, limit)
