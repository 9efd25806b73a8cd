"""A Bloom filter that grows when full."""

import math
from collections.abc import Iterator


class _Layer:
    def __init__(self, capacity: int, error_rate: float) -> None:
        self.capacity = capacity
        self.error_rate = error_rate
        self.size = math.ceil(-capacity * math.log(error_rate) / math.log(2) ** 2)
        self.hashes = round(self.size / capacity * math.log(2))
        self.count = 0
        self.bits = bytearray((self.size + 7) // 8)

    def places(self, key: int) -> Iterator[int]:
        first, step = key & 0xFFFFFFFF, key >> 32 | 1
        return ((first + index * step) % self.size for index in range(self.hashes))


class BloomFilter:
    """A set of 63-bit hashes. Each new layer is twice as large and twice as strict, which bounds the total error."""

    def __init__(self, capacity: int, error_rate: float) -> None:
        self._layers = [_Layer(capacity, error_rate)]

    def add(self, key: int) -> None:
        if key in self:
            return
        layer = self._layers[-1]
        if layer.count >= layer.capacity:
            self._layers.append(layer := _Layer(2 * layer.capacity, layer.error_rate / 2))
        for place in layer.places(key):
            layer.bits[place >> 3] |= 1 << (place & 7)
        layer.count += 1

    def __contains__(self, key: int) -> bool:
        return any(all(layer.bits[at >> 3] >> (at & 7) & 1 for at in layer.places(key)) for layer in self._layers)

    def __len__(self) -> int:
        return sum(layer.count for layer in self._layers)

    @property
    def size(self) -> int:
        return sum(layer.size for layer in self._layers)

    @property
    def hashes(self) -> int:
        return self._layers[-1].hashes

    @property
    def false_positive_rate(self) -> float:
        return sum((1 - math.exp(-layer.hashes * layer.count / layer.size)) ** layer.hashes for layer in self._layers)
