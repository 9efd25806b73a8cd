"""Findings, and the rest of the feedback, as replies show them."""

from thoughtline.feedback import Feedback
from thoughtline.sessions.findings import QuotedFinding
from thoughtline.tools.replies.base import Reply, drop_empty
from thoughtline.tools.replies.recalled import recalled


def feedback_keys(feedback: Feedback) -> Reply:
    keys = {
        "warnings": [warning(quoted) for quoted in feedback.warnings],
        "openFindings": [_named(quoted) for quoted in feedback.still_open],
        "recalled": recalled(feedback.recalled),
        "checks": feedback.checks,
    }
    return drop_empty(keys)


def warning(quoted: QuotedFinding) -> Reply:
    return _named(quoted) | {"thoughts": quotes(quoted), "score": quoted.finding.score}


def quotes(quoted: QuotedFinding) -> list[Reply]:
    return [{"id": thought.id, "number": thought.number, "quote": quote} for thought, quote in quoted.quotes]


def _named(quoted: QuotedFinding) -> Reply:
    return {"id": quoted.finding.id, "kind": quoted.finding.kind, "message": quoted.message}
