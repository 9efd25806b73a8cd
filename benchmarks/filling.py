"""A large store, filled in minutes. Embedding 200,000 thoughts would take most of an hour, so each thought is a few
real sentences on one subject, and its vector is the mean of theirs.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from evaluation import datasets
from thoughtline.engine import Engine
from thoughtline.graph.events import SessionOpened, ThoughtRecorded
from thoughtline.graph.model import new_session_id
from thoughtline.models.onnx.embedder import OnnxEmbedder
from thoughtline.text.sentences import sentences
from thoughtline.vectors import centre, pack

PROJECT = "default"

_SENTENCES, _PER_THOUGHT, _PER_SESSION, _PER_SUBJECT = 8_000, 4, 8, 60


class Corpus:
    def __init__(self, data: Path, embedder: OnnxEmbedder) -> None:
        texts = [f"{row['title']}.\n{row['text']}" for row in datasets.read_lines(data / "bug-reports.jsonl")]
        texts += [step for case in datasets.agent_traces(data / "agent-traces.jsonl") for step in case.steps]
        found = sorted({each.text for text in texts for each in sentences(text) if 50 < len(each.text) < 250})
        self._rng = random.Random(0)
        self._sentences = self._rng.sample(found, min(_SENTENCES, len(found)))
        self._vectors = embedder.embed(self._sentences)

    def sessions(self, thoughts: int) -> Iterator[list[tuple[str, np.ndarray]]]:
        for _ in range(thoughts // _PER_SESSION):
            likeness = self._vectors @ self._vectors[self._rng.randrange(len(self._vectors))]
            subject = np.argpartition(-likeness, _PER_SUBJECT)[:_PER_SUBJECT].tolist()
            picks = [self._rng.sample(subject, _PER_THOUGHT) for _ in range(_PER_SESSION)]
            yield [(" ".join(self._sentences[at] for at in rows), centre(self._vectors[rows])) for rows in picks]


def fill(engine: Engine, corpus: Corpus, workspace: str, thoughts: int) -> tuple[list[int], np.ndarray]:
    """Returns the ids of the notes made, and their vectors."""
    key, vectors = engine.models.vector_key, {}
    with engine.store.read() as tx:
        before = tx.words.last()
    for session in corpus.sessions(thoughts):
        events = [
            ThoughtRecorded(id=f"{n:016x}", tool="sequential", number=n, text=text, concludes=n == len(session))
            for n, (text, _) in enumerate(session, 1)
        ]
        with engine.store.write(durable=False) as tx:
            tx.log.append(
                new_session_id(), SessionOpened(workspace=workspace, project=PROJECT, tool="sequential"), *events
            )
            for text, vector in session:
                tx.derived.add_vectors(workspace, text, key, pack(vector))
        vectors |= session
    engine.indexer.catch_up()
    with engine.store.read() as tx:
        notes = tx.vectors.missing(key, before, tx.words.last(), thoughts)[::-1]
    for start in range(0, len(notes), 5_000):
        with engine.store.write(durable=False) as tx:
            tx.vectors.add(key, [(note, vectors[note.body][np.newaxis]) for note in notes[start : start + 5_000]])
    for session in {note.session for note in notes}:
        engine.indexer.digests.get(session)
    engine.indexer.digests.step()
    return [note.id for note in notes], np.array([vectors[note.body] for note in notes])
