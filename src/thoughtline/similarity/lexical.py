"""Measures by words how a thought relates to earlier ones."""

from collections.abc import Sequence

from thoughtline.graph.model import Relation, Thought
from thoughtline.scales import ramp
from thoughtline.text.normal_form import normal_form
from thoughtline.text.words import overlap, terms

PREDECESSORS = 4
SIMILARITY_FLOOR = 0.3


def term_similarity(first: frozenset[str], second: frozenset[str]) -> float:
    """Return the term overlap, scaled to lie roughly where the embedder's similarities do."""
    return float(overlap(first, second) ** 0.6)


def word_similarity(first: str, second: str) -> float:
    return term_similarity(terms(first), terms(second))


def new_terms(text: str, earlier: Sequence[str]) -> float:
    own = terms(text)
    return len(own.difference(*map(terms, earlier))) / len(own) if own else 0.0


def change(revision: str, target: str, similarity: float) -> float:
    """Measure how far a revision moved. A negation or a new number counts a lot, as embeddings barely notice them."""
    before, after = normal_form(target[:2_000]), normal_form(revision[:2_000])
    reverses = before.negative != after.negative or bool(set(after.quantities) - set(before.quantities))
    return max(ramp(1 - similarity, 0.03, 0.5), 0.7 * reverses)


def relate_by_words(thought: Thought, earlier: Sequence[Thought], target: Thought | None) -> Relation:
    """Relate a thought to the `earlier` ones on its branch, which are given oldest first."""
    similarities = [word_similarity(thought.text, other.text) for other in earlier]
    return Relation(
        # Related sentences often share no word, so words alone never rule that a thought is off the subject.
        closeness=max(0.25, *similarities[-PREDECESSORS:]) if earlier else None,
        nearest=max(similarities, default=0.0),
        new_terms=new_terms(thought.text, [other.text for other in earlier]),
        change=change(thought.text, target.text, word_similarity(thought.text, target.text)) if target else None,
    )
