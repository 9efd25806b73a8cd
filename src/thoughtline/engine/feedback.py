"""What a reply carries besides its answer: warnings, and whatever is not yet checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from thoughtline.engine.engine import Engine
from thoughtline.errors import StoreError
from thoughtline.graph.model import Finding, Thought
from thoughtline.store.store import Transaction

_WARNINGS_PER_REPLY = 3
_URGENCY = ["loop", "contradiction", "circular", "stale", "reference", "repeat"]


@dataclass(frozen=True, slots=True)
class Feedback:
    warnings: Sequence[Finding] = ()
    quoted: Mapping[str, Thought] = field(default_factory=dict)
    checks: str | None = None


def collect(engine: Engine, session: str, *, concluding: bool = False, needs_embedder: bool = False) -> Feedback:
    """Wait for the review as long as the settings allow, and take the warnings not yet said."""
    if engine.settings.checks == "off":
        return Feedback()
    checks = engine.reviewer.settle(session, concluding=concluding, needs_embedder=needs_embedder)
    with engine.store.read() as tx:
        if not tx.work.unsaid(session):
            return Feedback(checks=checks)
    try:
        with engine.store.write(durable=False) as tx:
            warnings = _take_warnings(tx, session)
            return Feedback(warnings, quoted_thoughts(tx, session, warnings), checks)
    except StoreError:
        # The thought itself is committed, so the call must not look as if it had failed.
        return Feedback(checks="pending: the store cannot be written")


def _take_warnings(tx: Transaction, session: str) -> list[Finding]:
    waiting = tx.work.unsaid(session)
    due = sorted((each for each in waiting if each.status == "open"), key=lambda each: _URGENCY.index(each.kind))
    tx.work.mark_said(session, [each.id for each in waiting if each not in due[_WARNINGS_PER_REPLY:]])
    return due[:_WARNINGS_PER_REPLY]


def quoted_thoughts(tx: Transaction, session: str, findings: Sequence[Finding]) -> dict[str, Thought]:
    return tx.graph.thoughts_by_id(session, (passage.thought for each in findings for passage in each.passages))
