"""What a reply carries besides its answer: warnings, earlier sessions, and whatever is not yet checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from thoughtline.engine import Engine
from thoughtline.errors import ErasedError, StoreError
from thoughtline.graph.model import Finding, Session, Thought
from thoughtline.recall.automatic import recall_automatically
from thoughtline.recall.summary_text import Summary
from thoughtline.sessions.findings import OUTLAST_A_STEP, open_findings
from thoughtline.store.store import Transaction
from thoughtline.text.statements import MAX_STATEMENTS, statements

_WARNINGS_PER_REPLY = 3
_OPEN_NAMED = 10
_URGENCY = ["loop", "contradiction", "circular", "stale", "reference", "repeat"]


@dataclass(frozen=True, slots=True)
class Feedback:
    warnings: Sequence[Finding] = ()
    still_open: Sequence[Finding] = ()
    """On a concluding step: what was said earlier and has not been settled."""
    quoted: Mapping[str, Thought] = field(default_factory=dict)
    checks: str | None = None
    recalled: Sequence[Summary] = ()


def collect(
    engine: Engine, current: Session, thought: Thought | None, waiting: str | None, *, may_recall: bool
) -> Feedback:
    """Take the warnings not yet said. `waiting` is what the review has yet to do."""
    session, concluding = current.id, thought is not None and thought.concludes
    notes = [waiting, _unchecked_text(thought) if thought else None]
    warnings: list[Finding] = []
    recalled: list[Summary] = []
    try:
        recalled = recall_automatically(engine, current, thought) if may_recall else []
        with engine.store.read() as tx:
            has_news = bool(tx.queues.unsaid(session))
        if has_news:
            with engine.store.write(durable=False) as tx:
                warnings = _take_warnings(tx, session)
    except ErasedError:
        pass  # A past session went just as it was about to be recalled.
    except StoreError:
        # The thought itself is committed, so the call must not look as if it had failed.
        warnings, notes[0] = [], "pending: the store cannot be written"
    with engine.store.read() as tx:
        unsettled = open_findings(tx, session, OUTLAST_A_STEP) if concluding else []
        still_open = [finding for finding in unsettled if finding.sure and finding not in warnings][-_OPEN_NAMED:]
        quoted = quoted_thoughts(tx, session, [*warnings, *still_open])
    return Feedback(warnings, still_open, quoted, "; ".join(filter(None, notes)) or None, recalled)


def _unchecked_text(thought: Thought) -> str | None:
    said = statements(thought.text)
    if any(statement.mood == "foreign" for statement in said):
        return "text in a language other than English was not judged, and is checked only for exact repeats"
    if len(said) >= MAX_STATEMENTS:
        return f"only the first and last {MAX_STATEMENTS // 2:,} sentences were checked"
    return None


def _take_warnings(tx: Transaction, session: str) -> list[Finding]:
    waiting = tx.queues.unsaid(session)
    due = sorted((each for each in waiting if each.status == "open"), key=lambda each: _URGENCY.index(each.kind))
    tx.queues.mark_said(session, [each.id for each in waiting if each not in due[_WARNINGS_PER_REPLY:]])
    return due[:_WARNINGS_PER_REPLY]


def quoted_thoughts(tx: Transaction, session: str, findings: Sequence[Finding]) -> dict[str, Thought]:
    return tx.graph.thoughts_by_id(session, (passage.thought for each in findings for passage in each.passages))
