"""A bounded cache of the vectors that reviewing needs. Only the reviewer's thread touches it."""

from collections import OrderedDict
from collections.abc import Callable, Sequence

import numpy as np

from thoughtline.analysis import ledger, reading
from thoughtline.analysis.reading import Reading
from thoughtline.analysis.rows import GrowingRows
from thoughtline.engine.models import Models
from thoughtline.errors import ErasedError
from thoughtline.graph.model import Session, Thought
from thoughtline.language.embedder import Vectors, centre, pack, unpack
from thoughtline.store.store import Store

REACH = 4_000
"""How many thoughts back a comparison by meaning looks, at the least."""

_SESSIONS_KEPT = 8
_BATCH = 200


def parts_key(vector_key: str) -> str:
    return f"{vector_key}/parts-{reading.VERSION}"


class Memory:
    """One session's thoughts from position `first` to `last`."""

    def __init__(self, first: int) -> None:
        self.first = first
        self.last = first - 1
        self.reading = Reading()
        self._centres = GrowingRows()

    def reaches(self, position: int) -> bool:
        """False when a backlog has left the position far behind what is held, or far ahead of it."""
        entries = self.reading.ledger.entries
        dropped = position < self.last and len(entries) >= ledger.CAPACITY and entries[0].position >= position
        return self.first <= max(1, position - REACH // 2) and position - REACH <= self.last + 1 and not dropped

    def similarities(self, position: int) -> Vectors:
        """Of a thought to each earlier one, starting at `first`."""
        row = position - self.first
        similarities: Vectors = self._centres.rows[:row] @ self._centres.rows[row]
        return similarities

    def nearest(self, position: int, count: int) -> list[tuple[int, float]]:
        """The positions of the earlier thoughts most like this one, with their similarities."""
        similarities = np.clip(self.similarities(position), 0, 1)
        best = np.argsort(-similarities, kind="stable")[:count].tolist()
        return [(self.first + row, round(float(similarities[row]), 4)) for row in best]

    def add(self, thought: Thought, passages: Vectors, parts: Vectors) -> None:
        if self.last - self.first >= REACH * 5 // 4:
            self._centres.drop_first(REACH // 4)
            self.first += REACH // 4
        self._centres.extend(centre(passages)[np.newaxis])
        self.reading.add(thought.position, thought.id, thought.text, parts)
        self.last = thought.position


class Memories:
    def __init__(self, store: Store, models: Models) -> None:
        self._store = store
        self._models = models
        self._kept: OrderedDict[str, Memory] = OrderedDict()

    def through(self, session: Session, position: int) -> Memory:
        """The session's memory, read from the store or embedded as far as `position`."""
        embedder, key = self._models.embedder.require(), self._models.vector_key
        first = max(1, position - REACH)
        memory = self._kept.pop(session.id, None)
        if memory is None or not memory.reaches(position):
            memory = Memory(first)
        while memory.last < position:
            with self._store.read() as tx:
                thoughts = tx.graph.thoughts_at(session.id, range(memory.last + 1, position + 1)[:_BATCH])
            if not thoughts:
                raise ErasedError(session.id)
            passages = self._vectors(session, thoughts, key, embedder.embed_passages)
            parts = self._vectors(session, thoughts, parts_key(key), lambda text: embedder.embed(reading.parts(text)))
            for each in zip(thoughts, passages, parts, strict=True):
                memory.add(*each)
        self._kept[session.id] = memory
        if len(self._kept) > _SESSIONS_KEPT:
            self._kept.popitem(last=False)
        return memory

    def _vectors(
        self, session: Session, thoughts: Sequence[Thought], key: str, embed: Callable[[str], Vectors]
    ) -> list[Vectors]:
        with self._store.read() as tx:
            stored = tx.index.session_vectors(session.id, key, [thought.position for thought in thoughts])
        found = []
        for thought in thoughts:
            data = stored.get(thought.position)
            if data is None:
                data = pack(embed(thought.text))
                with self._store.write(durable=False) as tx:
                    tx.index.add_vectors(session.workspace, thought.text, key, data)
            # Always the stored precision, so that results are the same before and after a restart.
            found.append(unpack(data))
        return found
