"""Raising and closing findings."""

from collections.abc import Collection, Iterable
from dataclasses import asdict, replace

from thoughtline.errors import NotFoundError, join_reprs, short_repr
from thoughtline.graph.events import FindingClosed, FindingRaised
from thoughtline.graph.model import RIVAL, Finding, FindingKind, Passage, Thought, new_finding
from thoughtline.store.store import Transaction

OUTLAST_A_STEP: list[FindingKind] = ["contradiction", "circular", "stale"]

_PROBABLY = 0.7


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
            tx.queues.say_later(session, finding.id)


def resolve_findings_about(tx: Transaction, session: str, thought: str, passage: Passage | None = None) -> None:
    """A thought has been revised, or one passage of it withdrawn."""
    for finding in tx.graph.findings(session, about=[thought]):
        if finding.status != "open" or finding.kind == "loop":
            continue
        if finding.kind == "stale":
            # Its first passage is the revised one; it lasts while any of the others stands.
            settled = not standing(tx, session, finding.passages[1:])
        else:
            settled = passage is None or any(map(passage.overlaps, finding.passages))
        if settled:
            tx.log.append(session, FindingClosed(id=finding.id, status="resolved"))


def standing(tx: Transaction, session: str, passages: Collection[Passage]) -> dict[Passage, Thought]:
    """Those of the passages that have been neither revised nor withdrawn, each with its thought."""
    thoughts = tx.graph.thoughts_by_id(session, (passage.thought for passage in passages))
    gone = tx.graph.withdrawn(session, thoughts)
    return {
        passage: thoughts[passage.thought]
        for passage in passages
        if not thoughts[passage.thought].superseded and not any(map(passage.overlaps, gone))
    }


def no_longer_held(tx: Transaction, session: str, thoughts: Collection[str]) -> list[Passage]:
    """Claims in these thoughts that were withdrawn, or that a later claim probably contradicts."""
    if not thoughts:
        return []
    conflicts = tx.graph.findings(session, kinds=["contradiction"], about=thoughts)
    disputed = [
        each.passages[0]
        for each in conflicts
        if each.status == "open"
        and each.method != RIVAL
        and each.score >= _PROBABLY
        and each.passages[0].thought in thoughts
    ]
    return [*tx.graph.withdrawn(session, thoughts), *disputed]


def open_findings(tx: Transaction, session: str, kinds: Collection[FindingKind] = ()) -> list[Finding]:
    return [finding for finding in tx.graph.findings(session, kinds=kinds) if finding.status == "open"]


def between_branches(tx: Transaction, session: str) -> list[tuple[Finding, set[str]]]:
    """Each open contradiction with the branches that it spans."""
    found = open_findings(tx, session, ["contradiction"])
    thoughts = tx.graph.thoughts_by_id(session, (passage.thought for each in found for passage in each.passages))
    return [(each, {thoughts[passage.thought].branch for passage in each.passages}) for each in found]


def dismiss(tx: Transaction, session: str, name: str) -> Finding:
    finding = tx.graph.finding(session, name)
    if finding is None:
        valid = [each.id for each in reversed(open_findings(tx, session))]
        fix = f"Use one of {join_reprs(valid)}." if valid else "It has none that are open."
        raise NotFoundError(f"id {short_repr(name)} is not a finding of this session. {fix}")
    if finding.status != "dismissed":
        tx.log.append(session, FindingClosed(id=name, status="dismissed"))
    return replace(finding, status="dismissed")


def check_retry(tx: Transaction, session: str, thought: Thought) -> None:
    """One retry is a lost reply. The third time round, counting earlier repeats, is a loop."""
    if thought.retries >= 2 or tx.graph.findings(session, kinds=["repeat", "loop"], about=[thought.id]):
        raise_findings(tx, session, [new_finding("loop", (whole(thought),), method="retry")])


def whole(thought: Thought) -> Passage:
    return Passage(thought.id, 0, len(thought.text))


def missing_reference(thought: Thought, field: str, value: object) -> Finding:
    return new_finding("reference", (whole(thought),), method=field, subject=str(value))
