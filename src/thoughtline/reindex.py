"""Rebuilds the derived data that an older analyser made. Each step does one batch, and returns its size."""

from thoughtline.context import Context
from thoughtline.graph.model import Scope
from thoughtline.similarity import session_cache
from thoughtline.text import fingerprints, search_terms
from thoughtline.text.words import FUNCTION_WORDS, stem, words
from thoughtline.vectors import pack

_BATCH, _VECTORS_BATCH = 100, 4
_WORDS_SOUGHT = 6


def count_outdated(ctx: Context) -> int:
    with ctx.store.read() as tx:
        return tx.outdated.count(search_terms.VERSION, fingerprints.VERSION, _old_vector_keys(ctx))


def retry_failed_reviews(ctx: Context) -> int:
    with ctx.store.write() as tx:
        return tx.queues.retry_failed()


def rebuild_terms(ctx: Context) -> int:
    with ctx.store.read() as tx:
        documents = tx.outdated.documents(search_terms.VERSION, _BATCH)
    return _replace_terms(ctx, documents)


def rebuild_terms_for(ctx: Context, scope: Scope, query: str) -> int:
    """Rebuild first the documents that a query may match. They are found by their text, whatever their terms."""
    longest = sorted(set(words(query)) - FUNCTION_WORDS, key=lambda word: (-len(word), word))[:_WORDS_SOUGHT]
    # The forms of a word may differ in the stem's last letter too: "use" and "using", "query" and "queries".
    parts = [stem(word).rstrip("eiy") or word for word in longest]
    with ctx.store.read() as tx:
        documents = tx.outdated.documents_with(search_terms.VERSION, 2 * _BATCH, scope, parts) if parts else []
    return _replace_terms(ctx, documents)


def _replace_terms(ctx: Context, documents: list[tuple[int, str]]) -> int:
    if terms := {document: search_terms.indexed_terms(text) for document, text in documents}:
        with ctx.store.write(durable=False) as tx:
            tx.words.replace_terms(terms, search_terms.VERSION)
    return len(terms)


def rebuild_fingerprints(ctx: Context, only_session: str | None = None) -> int:
    with ctx.store.read() as tx:
        places = tx.outdated.fingerprinted(fingerprints.VERSION, _BATCH, only_session)
        texts = [(session, thought) for session, at in places for thought in tx.graph.thoughts_at(session, [at])]
    for session, thought in texts:
        found = fingerprints.fingerprints_of(thought.text)
        with ctx.store.write(durable=False) as tx:
            tx.log.hold(session)
            if tx.derived.drop_fingerprints(session, thought.position):
                tx.derived.add_fingerprints(session, thought.position, found, fingerprints.VERSION)
    return len(texts)


class VectorRebuilder:
    """Rebuilds statement vectors in one pass over the texts, since no index finds the outdated ones."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._after: int | None = 0

    def step(self) -> int:
        ctx, old_keys = self._ctx, _old_vector_keys(self._ctx)
        if self._after is None or not (old_keys and ctx.models.embedder.loaded):
            return 0
        with ctx.store.read() as tx:
            texts = tx.outdated.embedded(old_keys, self._after, _VECTORS_BATCH)
        for text, workspace, body in texts:
            ctx.models.keep()
            data = pack(ctx.models.embedder.require().embed(session_cache.parts_of(body)))
            with ctx.store.write(durable=False) as tx:
                tx.derived.add_vectors(workspace, body, session_cache.parts_key(ctx.models.vector_key), data)
                tx.outdated.drop_vectors(old_keys, text)
        self._after = texts[-1][0] if texts else None
        return len(texts)


def _old_vector_keys(ctx: Context) -> list[str]:
    return [session_cache.parts_key(ctx.models.vector_key, version) for version in range(1, session_cache.VERSION)]
