"""Finds conclusions that rested on something since revised."""

import re
from collections.abc import Iterator, Sequence

from thoughtline.checks.base import Check, CheckContext, Stage
from thoughtline.graph.kinds import Kind, name_thoughts
from thoughtline.graph.model import Finding, Passage, Thought, new_finding, whole
from thoughtline.text.normal_form import normal_form
from thoughtline.text.premises import Support, supports
from thoughtline.text.statements import Statement, statements
from thoughtline.text.words import terms

_THOUGHTS_READ = 200
_NAMED = 4
_SCORE = 0.8


def _message(_: Finding, thoughts: Sequence[Thought]) -> str:
    revised, *resting = thoughts
    return f"Thought {revised.number} was revised; does what rested on it in {name_thoughts(resting)} still hold?"


def _after_revision(check: CheckContext) -> Iterator[Finding]:
    if check.thought.revises and check.thought.tool != "recursive":
        with check.read() as tx:
            target = tx.graph.thought(check.session.id, check.thought.revises)
        if target:
            yield from resting_on(check, target, whole(target))


def resting_on(check: CheckContext, target: Thought, withdrawn: Passage) -> Iterator[Finding]:
    """Yield a finding if thoughts since the target lean on a passage of it that the checked thought takes back."""
    later = check.thoughts_at(range(target.position + 1, check.thought.position)[:_THOUGHTS_READ])
    standing = [thought for thought in later if not thought.superseded]
    if resting := dependents(target, target.text[withdrawn.start : withdrawn.end], check.thought.text, standing):
        yield new_finding("stale", (withdrawn, *resting[:_NAMED]), method="wording", score=_SCORE)


def dependents(target: Thought, withdrawn: str, replacement: str, later: Sequence[Thought]) -> list[Passage]:
    """Find the sentence of each later thought that depends on the withdrawn text, directly or through another."""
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


STALE = Kind(
    "stale", _message, urgency=30, quote_chars=120, fewest_passages=2, outlasts_step=True, follows_revision=True
)
CHECK = Check([STALE], {Stage.WORDS: _after_revision})
