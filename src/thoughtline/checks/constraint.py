"""Finds a plan, an action or an answer that breaks a rule of the goal or of an earlier thought."""

from collections.abc import Iterator, Sequence

from thoughtline.checks.base import Check, CheckContext, Stage
from thoughtline.checks.questioning import JUDGE_CALLS, question, suspects
from thoughtline.graph.kinds import Kind, name_evidence
from thoughtline.graph.model import MAIN, Finding, Thought

_WARN_FROM = 0.65


def _find(check: CheckContext) -> Iterator[Finding]:
    found = suspects(check, "breaks", [*check.goal, check.own])
    said_in = check.thoughts_of(each.passages[0] for source, each in found if source is check.own)
    rivals = {thought.id for thought in said_in.values() if thought.branch != MAIN and not check.on_its_line(thought)}
    binding = [(source, each) for source, each in found if each.passages[0].thought not in rivals]
    yield from question(check, "constraint", binding, _WARN_FROM)


def _message(finding: Finding, thoughts: Sequence[Thought]) -> str:
    rule = name_evidence(finding, thoughts[0])
    return f"Thought {thoughts[-1].number} seems to break a rule of {rule}; does the rule still hold?"


CONSTRAINT = Kind(
    "constraint",
    _message,
    urgency=70,
    quote_chars=200,
    outlasts_step=True,
    advice=("Broken rule: {}.", "Keep to the rule, or say why it is gone: {}."),
    holds_back_answer=True,
)
CHECK = Check([CONSTRAINT], {Stage.JUDGE: _find}, judge_calls=JUDGE_CALLS)
