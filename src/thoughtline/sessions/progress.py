"""Tracks a refinement's answers: what counts as a change, and when to stop."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from thoughtline.graph.model import ANSWER, StopReason, Thought
from thoughtline.graph.options import RecursionOptions
from thoughtline.text.confidence import without_confidence
from thoughtline.text.words import stem, word_set

_STALLED_AFTER = 2
_TOKEN = re.compile(r"\w+|[<>=+/%&|^~()-]|!(?=\S)|(?<=\w)\*+(?=\w)")
_AROUND_A_CONFIDENCE = word_set("i m am my is it s now about say d would ( ) -")


@dataclass(frozen=True, slots=True)
class Answer:
    text: str
    confidence: float | None
    """The latest one given for this answer, perhaps in a later response."""


@dataclass(frozen=True, slots=True)
class Progress:
    answers: tuple[Answer, ...] = ()
    """One for each response that changed the answer."""
    iterations: int = 0
    idle: int = 0
    """Responses in a row that brought neither a change nor a missing confidence."""

    @property
    def depth(self) -> int:
        return len(self.answers)

    @property
    def best(self) -> Answer | None:
        """The most confident answer; of equals, the latest."""
        ranked = sorted(self.answers, key=lambda answer: -1 if answer.confidence is None else answer.confidence)
        return ranked[-1] if ranked else None

    @property
    def awaits_confidence(self) -> bool:
        return bool(self.answers) and self.answers[-1].confidence is None

    def changed_by(self, response: str) -> bool:
        said = _substance(response)
        return not self.answers or (bool(said) and said != _substance(self.answers[-1].text))

    def after(self, response: str, confidence: float | None, *, changed: bool) -> "Progress":
        if changed:
            return Progress((*self.answers, Answer(response, confidence)), self.iterations + 1)
        if confidence is None or not self.answers:
            return Progress(self.answers, self.iterations + 1, self.idle + 1)
        *earlier, last = self.answers
        idle = self.idle + (last.confidence is not None)
        return Progress((*earlier, Answer(last.text, confidence)), self.iterations + 1, idle)

    def stop_reason(self, options: RecursionOptions) -> StopReason | None:
        confidence = self.answers[-1].confidence if self.answers else None
        if confidence is not None and confidence >= options.min_confidence:
            return "confident"
        return self.limit(options)

    def limit(self, options: RecursionOptions) -> StopReason | None:
        """Tell which limit, if any, allows no further round."""
        if self.depth >= options.max_depth:
            return "max_depth"
        if self.iterations >= options.max_iterations:
            return "max_iterations"
        return "stalled" if self.idle >= _STALLED_AFTER else None


def replay(thoughts: Sequence[Thought]) -> Progress:
    progress = Progress()
    for thought in thoughts:
        if thought.tool == "recursive":
            progress = progress.after(thought.text, thought.confidence, changed=thought.kind == ANSWER)
    return progress


def _substance(response: str) -> Sequence[str]:
    """Return the response's words, less its confidence and punctuation. Operators stay: `<` for `<=` is a change."""
    said = _TOKEN.findall(without_confidence(response).casefold())
    if _AROUND_A_CONFIDENCE.issuperset(said):
        return []
    return [stem(token) for token in said if token != "the"]
