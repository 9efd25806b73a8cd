"""Raising and closing findings."""

from collections.abc import Collection, Iterable
from dataclasses import asdict

from thoughtline.errors import InputError, listed, shown
from thoughtline.graph.events import FindingClosed, FindingRaised
from thoughtline.graph.model import Finding, FindingKind, Passage, Thought, new_finding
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


def resolve_findings_about(tx: Transaction, session: str, thought: str, passage: Passage | None = None) -> None:
    """A thought has been revised, or one passage of it withdrawn."""
    for finding in tx.graph.findings(session, about=[thought]):
        # A stale finding's first passage is the revised one, and its concern is the others.
        concerns = finding.passages[1:] if finding.kind == "stale" else finding.passages
        touched = any(each.overlaps(passage) if passage else each.thought == thought for each in concerns)
        if touched and finding.status == "open" and finding.kind != "loop":
            tx.log.append(session, FindingClosed(id=finding.id, status="resolved"))


def open_findings(tx: Transaction, session: str, kinds: Collection[FindingKind] = ()) -> list[Finding]:
    return [finding for finding in tx.graph.findings(session, kinds=kinds) if finding.status == "open"]


def dismiss(tx: Transaction, session: str, name: str) -> None:
    finding = tx.graph.finding(session, name)
    if finding is None:
        valid = [each.id for each in reversed(open_findings(tx, session))]
        fix = f"Use one of {listed(valid)}." if valid else "It has none that are open."
        raise InputError(f"id {shown(name)} is not a finding of this session. {fix}")
    if finding.status != "dismissed":
        tx.log.append(session, FindingClosed(id=name, status="dismissed"))


def check_retry(tx: Transaction, session: str, thought: Thought) -> None:
    """One retry is a lost reply. The third time round, counting earlier repeats, is a loop."""
    if thought.retries >= 2 or tx.graph.findings(session, kinds=["repeat", "loop"], about=[thought.id]):
        raise_findings(tx, session, [new_finding("loop", (whole(thought),), method="retry")])


def whole(thought: Thought) -> Passage:
    return Passage(thought.id, 0, len(thought.text))


def missing_reference(thought: Thought, field: str, value: object) -> Finding:
    return new_finding("reference", (whole(thought),), method=field, subject=str(value))
