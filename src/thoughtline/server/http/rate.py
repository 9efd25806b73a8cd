"""A token bucket for each bearer token. Each replica counts by itself."""

import math
import time


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self.per_minute = per_minute
        self._buckets: dict[str, tuple[float, float]] = {}

    def wait(self, token: str) -> int:
        """Takes one request and returns 0, or returns the seconds until one can be taken."""
        if not self.per_minute:
            return 0
        now = time.monotonic()
        left, counted = self._buckets.get(token, (self.per_minute, now))
        left = min(self.per_minute, left + (now - counted) * self.per_minute / 60)
        self._buckets[token] = (left - (left >= 1), now)
        return 0 if left >= 1 else math.ceil((1 - left) * 60 / self.per_minute)
