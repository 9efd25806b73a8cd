"""Which later thoughts rested on one that has been revised."""

import re
from collections.abc import Iterator, Sequence

from thoughtline.graph.model import Passage, Thought
from thoughtline.text.normal_form import normal_form
from thoughtline.text.premises import Support, supports
from thoughtline.text.statements import Statement, statements
from thoughtline.text.words import terms


def dependents(target: Thought, withdrawn: str, replacement: str, later: Sequence[Thought]) -> list[Passage]:
    """The sentence of each thought in `later` that leans on the withdrawn text, directly or through another of them."""
    kept = set(normal_form(replacement[:4_000]).quantities)
    figures = set(normal_form(withdrawn[:4_000]).quantities) - kept
    said_again = {normal_form(statement.text) for statement in statements(replacement)}
    dropped = [statement.text for statement in statements(withdrawn) if normal_form(statement.text) not in said_again]
    if not dropped:
        return []
    grounds, resting, found = [terms(" ".join(dropped))], {target.position}, []
    for thought in later:
        leaning = _leaning(thought, target, grounds, figures, follows=thought.position - 1 in resting)
        if part := next(leaning, None):
            found.append(Passage(thought.id, part.start, part.end))
            resting.add(thought.position)
            grounds.append(terms(thought.text[part.start : part.end]))
    return found


def _leaning(
    thought: Thought, target: Thought, grounds: list[frozenset[str]], figures: set[tuple[str, float]], *, follows: bool
) -> Iterator[Statement | Support]:
    for support in supports(thought.text):
        # An empty premise is a "Therefore" that opens the thought.
        premise = terms(support.premise)
        shared = max(len(premise & ground) for ground in grounds)
        if (follows and not premise) or (premise and shared >= max(min(2, len(premise)), len(premise) / 2)):
            yield support
    cites = re.compile(rf"\b(?:step|thought)s? #?{target.number}\b(?!:)", re.IGNORECASE)
    for statement in statements(thought.text):
        uses_figure = figures.intersection(normal_form(statement.text).quantities)
        about_it = any(term.isalpha() for term in terms(statement.text) & grounds[0])
        if cites.search(statement.text) or (uses_figure and about_it):
            yield statement
