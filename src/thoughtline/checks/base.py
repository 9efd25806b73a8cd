"""The thought under review, and which earlier thoughts and claims count for it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from thoughtline.graph.events import ClaimWithdrawn
from thoughtline.graph.model import Finding, Passage, Session, Thought
from thoughtline.sessions.findings import raise_findings, resolve_findings_about, standing
from thoughtline.store.store import Store, Transaction
from thoughtline.text import cues
from thoughtline.text.statements import statements


@dataclass
class CheckContext:
    """Checks read through `store` and note what they find here; `commit` stores it all at once."""

    store: Store
    session: Session
    thought: Thought
    findings: list[Finding] = field(default_factory=list)
    withdrawn: list[Passage] = field(default_factory=list)

    def commit(self, tx: Transaction) -> None:
        session = self.session.id
        for passage in self.withdrawn:
            tx.log.append(session, ClaimWithdrawn(passage=passage, by=self.thought.id))
            resolve_findings_about(tx, session, passage.thought, passage)
        # A revision may have arrived while the checks ran.
        quoted = tx.graph.thoughts_by_id(session, (each.thought for found in self.findings for each in found.passages))

        def still_stands(finding: Finding) -> bool:
            mattering = finding.passages[1:] if finding.kind in {"stale", "repeat", "loop"} else finding.passages
            return not any(quoted[passage.thought].superseded for passage in mattering)

        raise_findings(tx, session, filter(still_stands, self.findings))

    @cached_property
    def corrects(self) -> bool:
        """Whether the agent says that it is correcting itself, without naming a step."""
        in_words = any(cues.CORRECTION.search(statement.text) for statement in statements(self.thought.text))
        return (in_words or self.thought.is_revision) and not self.thought.revises

    def on_its_line(self, other: Thought) -> bool:
        """Whether `other` leads to this thought. What a parent branch said after the fork is a rival."""
        return other.position <= self._line.get(other.branch, 0)

    @cached_property
    def _line(self) -> dict[str, int]:
        thought, session = self.thought, self.session.id
        with self.store.read() as tx:
            fork = tx.graph.thought(session, thought.forks_from)
            line = {thought.branch: fork.position if fork and fork.branch == thought.branch else thought.position}
            branch = tx.graph.branch(session, thought.branch)
            while branch and branch.parent and branch.parent not in line:
                fork = tx.graph.thought(session, branch.forks_from)
                line[branch.parent] = fork.position if fork else 0
                branch = tx.graph.branch(session, branch.parent)
            merges = {each.name: each.merged_into for each in tx.graph.branches(session) if each.merged_into}
        joined = set(line)
        while more := {name for name, into in merges.items() if into in joined} - joined:
            joined |= more
        return line | dict.fromkeys(joined - line.keys(), thought.position)

    def standing(self, passages: Iterable[Passage]) -> dict[Passage, Thought]:
        with self.store.read() as tx:
            return standing(tx, self.session.id, list(passages))

    def findings_about(self, thought: str) -> list[Finding]:
        with self.store.read() as tx:
            stored = tx.graph.findings(self.session.id, about=[thought])
        return stored + [each for each in self.findings if any(part.thought == thought for part in each.passages)]
