"""A bounded cache of the vectors that reviewing needs. Only the reviewer's thread touches it."""

from collections import OrderedDict
from collections.abc import Callable, Sequence

import numpy as np

from thoughtline.analysis.rows import GrowingRows
from thoughtline.graph.model import Session, Thought
from thoughtline.language.catalogue import EMBEDDER
from thoughtline.language.embedder import Embedder, Vectors, centre, pack, unpack
from thoughtline.store.store import Store

REACH = 4_000
"""How many thoughts back a comparison by meaning looks, at the least."""

_SESSIONS_KEPT = 8
_BATCH = 200


class Memory:
    """One session's thoughts from position `first` to `last`."""

    def __init__(self, first: int) -> None:
        self.first = first
        self.last = first - 1
        self._centres = GrowingRows()

    def similarities(self, position: int) -> Vectors:
        """Of a thought to each earlier one, starting at `first`."""
        row = position - self.first
        similarities: Vectors = self._centres.rows[:row] @ self._centres.rows[row]
        return similarities

    def add(self, thought: Thought, passages: Vectors) -> None:
        if self.last - self.first >= REACH * 5 // 4:
            self._centres.drop_first(REACH // 4)
            self.first += REACH // 4
        self._centres.extend(centre(passages)[np.newaxis])
        self.last = thought.position


class Memories:
    def __init__(self, store: Store, embedder: Embedder) -> None:
        self._store = store
        self._embedder = embedder
        self._kept: OrderedDict[str, Memory] = OrderedDict()

    def through(self, session: Session, position: int) -> Memory:
        """The session's memory, read from the store or embedded as far as `position`."""
        first = max(1, position - REACH)
        memory = self._kept.pop(session.id, None)
        if memory is None or memory.first > max(1, position - REACH // 2) or memory.last < first - 1:
            memory = Memory(first)
        while memory.last < position:
            with self._store.read() as tx:
                thoughts = tx.graph.thoughts_at(session.id, range(memory.last + 1, position + 1)[:_BATCH])
            passages = self._vectors(session, thoughts, EMBEDDER.name, self._embedder.embed_passages)
            for each in zip(thoughts, passages, strict=True):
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
