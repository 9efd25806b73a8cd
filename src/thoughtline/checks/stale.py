"""Conclusions that rested on something since revised."""

from thoughtline.checks.base import CheckContext
from thoughtline.checks.dependents import dependents
from thoughtline.graph.model import Passage, Thought, new_finding

_THOUGHTS_READ = 200
_NAMED = 4
_SCORE = 0.8


def check(subject: CheckContext, target: Thought, withdrawn: Passage) -> None:
    thought = subject.thought
    with subject.store.read() as tx:
        later = tx.graph.thoughts_at(subject.session.id, range(target.position + 1, thought.position)[:_THOUGHTS_READ])
    standing = [each for each in later if not each.superseded]
    if resting := dependents(target, target.text[withdrawn.start : withdrawn.end], thought.text, standing):
        subject.findings.append(new_finding("stale", (withdrawn, *resting[:_NAMED]), method="wording", score=_SCORE))
