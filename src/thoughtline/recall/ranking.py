"""Ranks the indexed documents for a query, by words and by meaning at once."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from thoughtline.context import Context
from thoughtline.graph.model import Document, Scope
from thoughtline.recall.bm25 import BM25, fused
from thoughtline.store.search.words import EVERY_DOCUMENT
from thoughtline.store.store import Transaction
from thoughtline.text.language import is_foreign
from thoughtline.text.search_terms import quotes, search_terms
from thoughtline.vectors import Vectors, centre, gist, unpack

QUERY_CHARS = 2_000
EMBEDDED_CHARS = 800
"""Embedding more of a query takes most of a search's time, and finds no more."""

_PHRASE_CHARS, _SAMPLE_CHARS = 300, 300
_SMALL_PROJECT, _OUTNUMBERED = 2_500, 10
_CANDIDATES = 25
_PER_SESSION = 3
_TERMS_FOLLOWED, _READ_PER_TERM, _READ_IN_ALL = 32, 500, 2_000
_RELATED = 0.25
_RECONSIDERED, _OPENING = 3, 8


@dataclass(frozen=True, slots=True)
class Hit:
    document: Document
    similarity: float | None
    by_words: float
    verbatim: bool
    session_similarity: float = 0
    """To the session's first few documents together, which say what it is about better than any one of them."""
    coverage: float = 0

    @property
    def score(self) -> float:
        similarity = None if self.similarity is None else max(self.similarity, self.session_similarity)
        return fused(self.by_words, similarity, verbatim=self.verbatim)


def search(ctx: Context, scope: Scope, query: str, count: int, page: int) -> list[Hit]:
    """Find the best document of each of the best `count` sessions, or a few more.

    A deeper search ranks a little differently, so it only appends to the shallower ones, and pages never overlap.
    """
    passages = ctx.models.embed_passages(query[:EMBEDDED_CHARS]) if ctx.models.embedder.loaded else None
    found: dict[str, Hit] = {}
    depth = page + 1
    while True:
        hits = search_embedded(ctx, scope, query, passages, depth)
        found |= {hit.document.session: hit for hit in hits if hit.document.session not in found}
        if depth >= count or len(hits) < depth:
            return list(found.values())
        depth *= 4


def search_embedded(
    ctx: Context, scope: Scope, query: str, passages: Vectors | None, limit: int, without: str = ""
) -> list[Hit]:
    """Search with a query that is already embedded. `without` is a session to leave out."""
    terms, key = search_terms(query[: 2 * QUERY_CHARS]), ctx.models.vector_key
    phrase = query.strip().strip("\"'`") if len(query) <= _PHRASE_CHARS else ""
    count, vector = _CANDIDATES + 2 * limit, None
    passages = passages if _can_embed(ctx, query) else None
    with ctx.store.read() as tx:
        frequencies = tx.words.frequencies(scope, [EVERY_DOCUMENT, *terms])
        size = frequencies.pop(EVERY_DOCUMENT, 0)
        bm25 = BM25(terms, frequencies, size)
        is_small = scope.project is not None and size <= _SMALL_PROJECT
        if is_small and tx.words.sharing_an_index(scope) > _OUTNUMBERED * size:
            # The full-text index would lead mostly to other projects' documents.
            candidates = _varied(_by_reading(tx, scope, bm25), count, without)
        else:
            candidates = _varied(_by_words(tx, scope, bm25, frequencies), count, without)
            if phrase and frequencies:
                candidates |= _varied(tx.words.having(scope, frequencies, 5 * count), count, without)
        if passages is not None:
            vector = gist(passages)
            candidates |= _varied(tx.vectors.nearest(scope, key, vector, 4 * count, without), count, without)
        hits = []
        for document, packed in tx.words.read(candidates, key):
            by_words, similarity = bm25.score(document.terms), _similarity(vector, packed)
            if by_words or (similarity or 0) >= _RELATED:
                hits.append(Hit(document, similarity, by_words, by_words > 0 and quotes(document.text, phrase)))
        best: dict[str, Hit] = {}
        for hit in sorted(hits, key=_rank):
            best.setdefault(hit.document.session, hit)
        leading = list(best.values())[: limit + _RECONSIDERED]
        leading = [
            _in_session(tx, hit, key, vector if _can_embed(ctx, hit.document.text) else None, bm25) for hit in leading
        ]
        leading = [hit for hit in leading if hit.by_words or hit.similarity]
    return sorted(leading, key=_rank)[:limit]


def _can_embed(ctx: Context, text: str) -> bool:
    """Tell whether the text's vector means anything: to the English embedder, all Chinese is much alike."""
    return ctx.settings.language != "english" or not is_foreign(text[:_SAMPLE_CHARS])


def _rank(hit: Hit) -> tuple[float, int]:
    return -hit.score, -hit.document.id


def _in_session(tx: Transaction, hit: Hit, key: str, query: Vectors | None, bm25: BM25) -> Hit:
    opening = tx.words.first_of(hit.document.session, _OPENING, key)
    gists = [gist(unpack(packed)) for _, packed in opening if packed]
    terms = " ".join([hit.document.terms, *(document.terms[:4_000] for document, _ in opening)]).split()
    similarity = float(centre(np.array(gists)) @ query) if gists and query is not None else 0
    own = None if query is None else hit.similarity
    return replace(hit, similarity=own, session_similarity=similarity, coverage=bm25.coverage(terms))


def _by_words(tx: Transaction, scope: Scope, bm25: BM25, frequencies: Mapping[str, int]) -> Iterable[tuple[int, str]]:
    """Rank documents by the rarest terms, which carry most of the weight and have the fewest documents."""
    weights: dict[tuple[int, str], float] = {}
    left = _READ_IN_ALL
    for term in sorted(frequencies, key=lambda term: -bm25.weights[term])[:_TERMS_FOLLOWED]:
        if left >= frequencies[term] or not weights:
            left -= frequencies[term]
            for document in tx.words.having(scope, [term], _READ_PER_TERM):
                weights[document] = weights.get(document, 0) + bm25.weights[term]
    return sorted(weights, key=weights.__getitem__, reverse=True)


def _by_reading(tx: Transaction, scope: Scope, bm25: BM25) -> Iterable[tuple[int, str]]:
    covered = ((bm25.coverage(terms.split()), (found, session)) for found, session, terms in tx.words.all_of(scope))
    return (place for share, place in sorted(covered, reverse=True) if share)


def _varied(ranked: Iterable[tuple[int, str]], count: int, without: str) -> set[int]:
    """Take the best documents, only a few from each session, so that a long one crowds out no others."""
    chosen: set[int] = set()
    taken: Counter[str] = Counter()
    for document, session in ranked:
        if session != without and taken[session] < _PER_SESSION and document not in chosen:
            chosen.add(document)
            taken[session] += 1
            if len(chosen) == count:
                break
    return chosen


def _similarity(query: Vectors | None, packed: bytes | None) -> float | None:
    """Blend the similarity to the whole and to the closest passage. A very close passage counts by itself."""
    if query is None or packed is None:
        return None
    passages = unpack(packed)
    closest = float((passages @ query).max())
    whole = float(gist(passages) @ query) if len(passages) > 1 else closest
    return max((whole + closest) / 2, closest - 0.1, 0)
