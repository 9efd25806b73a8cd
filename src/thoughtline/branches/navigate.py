"""Finds paths between thoughts by meaning."""

from collections import defaultdict
from dataclasses import dataclass

from thoughtline.context import Context
from thoughtline.graph.model import Branch, Session, Thought
from thoughtline.scoring.assess import priority_of
from thoughtline.sessions.branches import all_branches
from thoughtline.similarity.lexical import SIMILARITY_FLOOR, word_similarity
from thoughtline.similarity.neighbour_graph import NeighbourGraph
from thoughtline.similarity.within_session import Match, similar_thoughts

_JOINED_BY_WORDS = 200
_MATCHES_READ = 200
_SHOWN_PER_BRANCH = 3


def path_between(ctx: Context, session: Session, start: Thought, end: Thought) -> list[Match]:
    """Return the thoughts on the path, each with its similarity to the one before. Empty if nothing joins the two."""
    with ctx.store.read() as tx:
        edges = tx.derived.similarity_edges(session.id)
        placed = tx.derived.relations(session.id, [start.position, end.position])
        if not {start.position, end.position} <= placed.keys():
            edges += _edges_by_words([start, end, *tx.graph.recent_thoughts(session.id, _JOINED_BY_WORDS)])
    path = NeighbourGraph(session.thought_count, edges).path(start.position, end.position)
    with ctx.store.read() as tx:
        thoughts = {thought.position: thought for thought in tx.graph.thoughts_at(session.id, dict(path))}
    return [Match(thoughts[position], similarity) for position, similarity in path]


def _edges_by_words(thoughts: list[Thought]) -> list[tuple[int, int, float]]:
    pairs = ((first, second) for first in thoughts for second in thoughts if first.position > second.position)
    edges = ((first.position, second.position, word_similarity(first.text, second.text)) for first, second in pairs)
    return [edge for edge in edges if edge[2] >= SIMILARITY_FLOOR]


@dataclass(frozen=True, slots=True)
class StrongPath:
    branch: Branch
    relevance: float
    priority: float
    thoughts: list[Thought]
    """The ones closest to the query, in the order they were said."""

    @property
    def strength(self) -> float:
        return self.relevance * self.priority


def strongest_paths(ctx: Context, session: Session, query: str, *, with_pruned: bool) -> list[StrongPath]:
    by_branch = defaultdict(list)
    for match in similar_thoughts(ctx, session, query, _MATCHES_READ, with_pruned=with_pruned):
        if not match.thought.superseded:
            by_branch[match.thought.branch].append(match)
    branches = {branch.name: branch for branch in all_branches(ctx, session)}
    count = ctx.defaults.top_results_count
    paths = []
    for name, matches in list(by_branch.items())[: 4 * count]:
        shown = sorted((match.thought for match in matches[:_SHOWN_PER_BRANCH]), key=lambda thought: thought.position)
        branch = branches[name]
        paths.append(StrongPath(branch, matches[0].similarity, priority_of(ctx, session, branch), shown))
    return sorted(paths, key=lambda path: -path.strength)[:count]
