"""Works out the derived data that each review stage stores."""

from collections.abc import Callable

import numpy as np

from thoughtline.checks.base import CheckContext, Stage
from thoughtline.graph.model import Relation, Session, Thought
from thoughtline.similarity.lexical import PREDECESSORS, SIMILARITY_FLOOR, change, new_terms, word_similarity
from thoughtline.store.store import Transaction
from thoughtline.summary.reading import landmarks
from thoughtline.text.fingerprints import VERSION, fingerprints_of

_NEIGHBOURS = 5


def derive(check: CheckContext, stage: Stage) -> Callable[[Transaction], None]:
    """Do the work now, and return a function that stores it."""
    place = check.session.id, check.thought.position
    if stage == Stage.WORDS:
        fingerprints = fingerprints_of(check.thought.text)
        return lambda tx: tx.derived.add_fingerprints(*place, fingerprints, VERSION)
    if stage == Stage.JUDGE:
        return lambda _: None
    neighbours = check.vectors.nearest(check.thought.position, _NEIGHBOURS)
    relation = _relation(check, neighbours)
    # With these, a search result need not read its whole session.
    spans = [(point.piece.start, point.piece.end) for point in landmarks(check.thought)[:1]]

    def store(tx: Transaction) -> None:
        tx.derived.add_relation(
            *place, relation, [(at, value) for at, value in neighbours if value >= SIMILARITY_FLOOR]
        )
        tx.derived.add_landmarks(*place, spans)

    return store


def _relation(check: CheckContext, neighbours: list[tuple[int, float]]) -> Relation:
    thought = check.thought
    similarities = np.clip(check.vectors.similarities(thought.position), 0, 1)
    with check.read() as tx:
        followed = _followed(tx, check.session, thought)
        target = tx.graph.thought(check.session.id, thought.revises)
        nearest = check.thoughts_at([position for position, _ in neighbours[:2]])

    def similarity(other: Thought) -> float:
        row = other.position - check.vectors.first
        return round(float(similarities[row]), 4) if row >= 0 else word_similarity(thought.text, other.text)

    return Relation(
        closeness=max(map(similarity, [*followed, *filter(None, [target])]), default=None),
        nearest=neighbours[0][1] if neighbours else 0.0,
        new_terms=new_terms(thought.text, [other.text for other in (*followed, *nearest)]),
        change=change(thought.text, target.text, similarity(target)) if target else None,
    )


def _followed(tx: Transaction, session: Session, thought: Thought) -> list[Thought]:
    """The thoughts this one goes on from: the last few of its branch, and where a young branch left its parent."""
    followed = tx.graph.recent_thoughts(session.id, PREDECESSORS, branch=thought.branch, before=thought.position)
    branch = tx.graph.branch(session.id, thought.branch)
    if branch and branch.parent and len(followed) < PREDECESSORS:
        missing = PREDECESSORS - len(followed)
        followed += tx.graph.recent_thoughts(session.id, missing, branch=branch.parent, before=thought.position)
    return followed
