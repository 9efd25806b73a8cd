"""Raising and closing findings."""

from collections.abc import Iterable
from dataclasses import asdict

from thoughtline.graph.events import FindingClosed, FindingRaised
from thoughtline.graph.model import Finding, Passage, Thought, new_finding
from thoughtline.store.store import Transaction


def raise_findings(tx: Transaction, session: str, found: Iterable[Finding]) -> None:
    """Store each finding once, and queue the sure ones to be said."""
    for finding in found:
        known = tx.graph.finding(session, finding.id)
        if known is None:
            fields = asdict(finding)
            del fields["status"]
            tx.log.append(session, FindingRaised(**fields))
        still_looping = known is not None and known.kind == "loop" and known.status == "open"
        if finding.sure and (known is None or still_looping):
            tx.work.say_later(session, finding.id)


def resolve_findings_about(tx: Transaction, session: str, thought: str) -> None:
    for finding in tx.graph.findings(session, about=[thought]):
        if finding.status == "open" and finding.kind != "loop":
            tx.log.append(session, FindingClosed(id=finding.id, status="resolved"))


def whole(thought: Thought) -> Passage:
    return Passage(thought.id, 0, len(thought.text))


def missing_reference(thought: Thought, field: str, value: object) -> Finding:
    return new_finding("reference", (whole(thought),), method=field, subject=str(value))
