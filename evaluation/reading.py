"""Reads labelled cases as the server would."""

from collections.abc import Sequence
from functools import cache

from evaluation.datasets import Case
from thoughtline.models.catalogue import EMBEDDERS
from thoughtline.models.download import fetch
from thoughtline.models.interfaces import Embedder
from thoughtline.models.onnx.embedder import OnnxEmbedder
from thoughtline.settings import load_settings
from thoughtline.similarity.session_cache import ParsedSession, parts_of
from thoughtline.similarity.statement_table import StatementRow


@cache
def load_embedder(language: str = "english") -> OnnxEmbedder:
    embedder = OnnxEmbedder(fetch(EMBEDDERS[language], load_settings().models))
    embedder.embed_one = cache(embedder.embed_one)
    return embedder


def all_steps(case: Case) -> Sequence[str]:
    return case.before + case.steps


def read(case: Case, embedder: Embedder) -> ParsedSession:
    """An earlier session's steps are read as the first of this one."""
    reading = ParsedSession(embedder.id)
    for position, step in enumerate(all_steps(case)):
        reading.add(position, str(position), step, embedder.embed(parts_of(step)))
    return reading


def is_named(case: Case, entry: StatementRow, sentence: str) -> bool:
    at = all_steps(case)[entry.position].find(sentence) if sentence else -1
    return at >= 0 and entry.statement.start < at + len(sentence) and at < entry.statement.end
