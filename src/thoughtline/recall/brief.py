"""What an agent needs in order to go on with a session that it no longer remembers."""

from collections.abc import Sequence
from dataclasses import dataclass

from thoughtline.engine import Engine
from thoughtline.feedback import quoted_thoughts
from thoughtline.graph.model import GOAL, Branch, Finding, Session, Thought
from thoughtline.recall.highlights import Highlight, highlights
from thoughtline.recall.summary import dead_end, latest_versions, summarise
from thoughtline.recall.summary_text import Summary, without
from thoughtline.sessions import findings
from thoughtline.similarity.embedded import EmbeddedStatement, EmbeddedText
from thoughtline.similarity.stored import statements_of
from thoughtline.text.statements import statements

_FIRST_READ, _LATEST_READ = 100, 300
_STATEMENTS = 4_000
_GOAL_STATEMENTS = 100


@dataclass(frozen=True, slots=True)
class Brief:
    summary: Summary
    highlights: Sequence[Highlight]
    branches: Sequence[Branch]
    latest: dict[str, str]
    """The last standing thought of each branch that is not a dead end."""
    given_up: Sequence[str]
    """The dead-end branches, each with its reason."""
    findings: Sequence[Finding]
    quoted: dict[str, Thought]
    unread: int
    """How many thoughts in the middle of a very long session were passed over."""


def build_brief(engine: Engine, session: Session) -> Brief:
    with engine.store.read() as tx:
        summary, branches = summarise(tx, session), tx.graph.branches(session.id)
        everything = range(1, session.thought_count + 1)
        read = tx.graph.thoughts_at(session.id, {*everything[:_FIRST_READ], *everything[-_LATEST_READ:]})
        dead = {branch.name: branch for branch in branches if branch.state == "dead_end"}
        given_up = [dead_end(tx, session, branch) for branch in list(dead.values())[-5:]]
        unsettled = [each for each in findings.open_findings(tx, session.id, findings.OUTLAST_A_STEP) if each.sure][-3:]
        gone = findings.no_longer_held(tx, session.id, {each.id for each in read})
        quoted = quoted_thoughts(tx, session.id, unsettled)
    # An answer replaces the one before it, but not the constraints that were learned on the way.
    thoughts = [
        each
        for each in latest_versions(read)
        if each.branch not in dead and (not each.superseded or each.tool == "recursive")
    ]
    found = session_highlights(engine, session, thoughts)
    found = [each for each in found if not each.said.thought.superseded or each.shown_as in {"constraint", "rejection"}]
    latest = {each.branch: without(each, gone) for each in thoughts if not each.superseded}
    return Brief(summary, found, branches, latest, given_up, unsettled, quoted, session.thought_count - len(read))


def session_highlights(
    engine: Engine, session: Session, thoughts: Sequence[Thought], goal_from: int = 0
) -> list[Highlight]:
    """Of these thoughts, and of the goal past its first `goal_from` characters."""
    said = statements_of(engine, session, thoughts, disputed=False)
    if len(said) > _STATEMENTS:
        said = said[: _STATEMENTS // 4] + said[-3 * _STATEMENTS // 4 :]
    goal = Thought("", GOAL, 0, session.goal or "")
    stated = [each for each in statements(goal.text) if each.end > goal_from][:_GOAL_STATEMENTS]
    said[:0] = (EmbeddedStatement(goal, each, EmbeddedText(each.standalone)) for each in stated)
    return highlights(said, engine.reviewer.models.vector_key)
