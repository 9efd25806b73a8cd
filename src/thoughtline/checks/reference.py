"""A step or branch that a thought names, and that does not exist. Recording finds these, so there is nothing to run."""

from collections.abc import Sequence

from thoughtline.checks.base import Check
from thoughtline.errors import short_repr
from thoughtline.graph.kinds import Kind
from thoughtline.graph.model import Finding, Thought


def _message(finding: Finding, _: Sequence[Thought]) -> str:
    if finding.method in {"revisesThought", "branchFromThought"}:
        return f"Recorded, but {finding.method} is {finding.subject} and there is no such step; which was meant?"
    return f"Recorded, but {finding.method} names {short_repr(finding.subject)}, which is no branch; is that right?"


CHECK = Check([Kind("reference", _message, urgency=20, quote_chars=40)], {})
