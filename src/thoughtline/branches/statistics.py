"""Counts what a session holds."""

from collections import Counter
from dataclasses import dataclass

from thoughtline.checks.fingerprints import FingerprintFilters
from thoughtline.context import Context
from thoughtline.graph.model import Session
from thoughtline.sessions.branches import all_branches
from thoughtline.sessions.findings import open_findings
from thoughtline.similarity.neighbour_graph import NeighbourGraph


@dataclass(frozen=True, slots=True)
class Statistics:
    branch_states: Counter[str]
    events: int
    mean_confidence: float
    graph: NeighbourGraph
    filters: FingerprintFilters
    premises: int
    conclusions: int
    supports: int
    thoughts_with_reasons: int
    thoughts_checked: int
    circles: int


def statistics(ctx: Context, session: Session) -> Statistics:
    with ctx.store.read() as tx:
        fingerprints = tx.derived.fingerprint_keys(session.id, after=0, before=session.thought_count + 1)
        filters = FingerprintFilters()
        filters.add(fingerprints)
        distinct = Counter(kind for kind, _ in set(fingerprints))
        return Statistics(
            filters=filters,
            premises=distinct["premise"],
            conclusions=distinct["conclusion"],
            supports=sum(kind == "premise" for kind, _ in fingerprints),
            thoughts_with_reasons=tx.derived.count_fingerprinted(session.id, "premise"),
            thoughts_checked=session.thought_count - len(tx.queues.unchecked_positions(session.id)),
            circles=len(open_findings(ctx, session.id, ["circular"])),
            branch_states=Counter(branch.state for branch in all_branches(ctx, session)),
            events=tx.log.length(session.id),
            mean_confidence=tx.graph.mean_confidence(session.id, ctx.defaults.default_confidence),
            graph=NeighbourGraph(session.thought_count, tx.derived.similarity_edges(session.id)),
        )
