"""A model's word vectors, read from disk a row at a time."""

import threading
import weakref
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


class WordTable:
    """Keeps the table on disk: it is most of a model, and a text needs a few dozen rows of it.

    Memory-mapping it would be simpler, but the kernel maps far more than is touched, and all that counts as resident.
    """

    def __init__(self, path: Path) -> None:
        layout = np.load(path, mmap_mode="r")
        self._start, self._row_bytes, self._kind = layout.offset, layout.strides[0], layout.dtype
        self._file = path.open("rb", buffering=0)
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def rows(self, ids: Sequence[int]) -> NDArray[np.float32]:
        data = bytearray()
        with self._lock:
            for index in ids:
                self._file.seek(self._start + index * self._row_bytes)
                data += self._file.read(self._row_bytes)
        return np.frombuffer(data, self._kind).reshape(len(ids), -1).astype(np.float32)
