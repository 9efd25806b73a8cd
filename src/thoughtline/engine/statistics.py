"""Counting what a session holds."""

from collections import Counter
from dataclasses import dataclass

from thoughtline.analysis.similarity_graph import SimilarityGraph
from thoughtline.engine import branching
from thoughtline.engine.engine import Engine
from thoughtline.graph.model import DEFAULT_CONFIDENCE, Session


@dataclass(frozen=True, slots=True)
class Statistics:
    branch_states: Counter[str]
    events: int
    mean_confidence: float
    graph: SimilarityGraph


def statistics(engine: Engine, session: Session) -> Statistics:
    with engine.store.read() as tx:
        return Statistics(
            branch_states=Counter(branch.state for branch in branching.branches(tx, session)),
            events=tx.log.length(session.id),
            mean_confidence=tx.graph.mean_confidence(session.id, DEFAULT_CONFIDENCE),
            graph=SimilarityGraph(session.thought_count, tx.index.similarity_edges(session.id)),
        )
