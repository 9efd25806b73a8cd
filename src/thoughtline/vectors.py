"""Arithmetic on embeddings, and their stored form."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
"""One unit-length row per text."""

DIMENSIONS = 384


def centre(rows: Vectors) -> Vectors:
    """Return the unit vector that stands for all the rows."""
    mean: Vectors = rows.mean(axis=0)
    return mean / max(float(np.linalg.norm(mean)), 1e-9)


def gist(passages: Vectors) -> Vectors:
    """Return the centre with early passages weighted more: problems and reports say first what they are about."""
    return centre(passages / np.arange(1, len(passages) + 1, dtype=np.float32)[:, np.newaxis])


def closest_passages(query: Vectors, packed: Sequence[bytes]) -> list[float]:
    """For each text's packed passages, return the similarity of the one nearest the query."""
    starts = np.cumsum([0, *(len(data) // (2 * DIMENSIONS) for data in packed[:-1])])
    best = np.maximum.reduceat(unpack(b"".join(packed)) @ query, starts)
    return [round(similarity, 4) for similarity in np.clip(best, 0, 1).tolist()]


def pack(rows: Vectors) -> bytes:
    return rows.astype("<f2").tobytes()


def unpack(data: bytes) -> Vectors:
    return np.frombuffer(data, dtype="<f2").astype(np.float32).reshape(-1, DIMENSIONS)
