"""The review stage that places a thought among the earlier ones by meaning."""

from collections.abc import Callable

import numpy as np

from thoughtline.graph.model import Relation, Session, Thought
from thoughtline.recall.highlights import RULED_OUT_FROM, chances
from thoughtline.similarity.embedded import EmbeddedStatement, EmbeddedText
from thoughtline.similarity.lexical import PREDECESSORS, SIMILARITY_FLOOR, change, new_terms, word_similarity
from thoughtline.similarity.session_cache import SessionVectors
from thoughtline.similarity.statement_table import StatementTable
from thoughtline.store.store import Store, Transaction

_NEIGHBOURS = 5


def relate(store: Store, memory: SessionVectors, session: Session, thought: Thought) -> Callable[[Transaction], None]:
    similarities = np.clip(memory.similarities(thought.position), 0, 1)
    neighbours = memory.nearest(thought.position, _NEIGHBOURS)

    with store.read() as tx:
        followed = _followed(tx, session, thought)
        target = tx.graph.thought(session.id, thought.revises)
        nearest = tx.graph.thoughts_at(session.id, [position for position, _ in neighbours[:2]])

    def similarity(other: Thought) -> float:
        row = other.position - memory.first
        return round(float(similarities[row]), 4) if row >= 0 else word_similarity(thought.text, other.text)

    relation = Relation(
        closeness=max(map(similarity, [*followed, *filter(None, [target])]), default=None),
        nearest=neighbours[0][1] if neighbours else 0.0,
        new_terms=new_terms(thought.text, [other.text for other in (*followed, *nearest)]),
        change=change(thought.text, target.text, similarity(target)) if target else None,
    )
    kept = [(position, value) for position, value in neighbours if value >= SIMILARITY_FLOOR]
    return lambda tx: tx.derived.add_relation(session.id, thought.position, relation, kept)


def _followed(tx: Transaction, session: Session, thought: Thought) -> list[Thought]:
    """The thoughts this one goes on from: the last few of its branch, and where a young branch left its parent."""
    followed = tx.graph.recent_thoughts(session.id, PREDECESSORS, branch=thought.branch, before=thought.position)
    branch = tx.graph.branch(session.id, thought.branch)
    if branch and branch.parent and len(followed) < PREDECESSORS:
        missing = PREDECESSORS - len(followed)
        followed += tx.graph.recent_thoughts(session.id, missing, branch=branch.parent, before=thought.position)
    return followed


def ruled_out(table: StatementTable, thought: Thought, embedder: str) -> list[tuple[int, int, float]]:
    """Where the thought gives something up, and how surely. Noted now, so that recall need not read whole sessions."""
    found = []
    for row in table.rows_of(thought.position):
        statement = table.rows[row].statement
        chance = chances(
            EmbeddedStatement(thought, statement, EmbeddedText(statement.text, table.vectors[row])), embedder
        )["rejection"]
        if chance >= RULED_OUT_FROM:
            found.append((statement.start, statement.end, round(chance, 3)))
    return found
