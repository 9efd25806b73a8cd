"""Finds what a branch takes for granted, and what rests on it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from thoughtline.checks.stale import dependents
from thoughtline.graph.model import Thought
from thoughtline.text import cues
from thoughtline.text.premises import supports
from thoughtline.text.statements import Statement, statements
from thoughtline.text.words import clip, terms

_CLAUSE_END = re.compile(r", (?:then )?|; | then |, so ")


@dataclass(frozen=True, slots=True)
class Assumption:
    thought: Thought
    text: str
    resting: list[tuple[Thought, str]]


def assumptions(thoughts: Sequence[Thought], count: int) -> list[Assumption]:
    """Find the stated assumptions; failing those, the hypotheses; failing those, the premises of arguments."""
    stated, supposed, premises = [], [], []
    for thought in thoughts:
        for at, statement in enumerate(statements(thought.text)):
            is_guess = statement.mood == "hypothesis" or (not at and thought.label == "hypothesis")
            if parts := _stated(statement):
                stated.append((thought, *parts))
            elif is_guess:
                supposed.append((thought, statement.text, ""))
        premises += [(thought, pair.premise, pair.conclusion) for pair in supports(thought.text) if pair.premise]
    found = []
    for thought, text, consequence in (stated or supposed or premises)[-4 * count :]:
        later = {other.id: other for other in thoughts if other.position > thought.position}
        leaning = dependents(thought, f"{text} {consequence}", "", list(later.values()))
        resting = [(later[part.thought], later[part.thought].text[part.start : part.end]) for part in leaning]
        resting = [(thought, consequence), *resting] if terms(consequence) else resting
        quotes = [(source, clip(quote, 160)) for source, quote in resting[:3]]
        found.append(Assumption(thought, clip(text, 240), quotes))
    return sorted(found, key=lambda assumption: -len(assumption.resting))[:count]


def _stated(statement: Statement) -> tuple[str, str] | None:
    """Return what is assumed, and what the rest of the sentence draws from it."""
    cue = cues.ASSUMPTION.search(statement.text)
    if cue is None or statement.mood == "question":
        return None
    before = statement.text[: cue.start()].strip(" ,")
    assumed, *after = _CLAUSE_END.split(statement.text[cue.end() :].strip(" :."), maxsplit=1)
    drawn = after[0].removeprefix("so ") if after else before if len(terms(before)) > 1 else ""
    return (assumed, drawn) if terms(assumed) else None
