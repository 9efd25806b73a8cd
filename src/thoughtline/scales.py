"""Turning raw figures into scores from 0 to 1."""

import math
from collections.abc import Iterable


def ramp(value: float, low: float, high: float) -> float:
    """Return 0 up to `low`, 1 from `high`, and a straight line between."""
    return min(1.0, max(0.0, (value - low) / (high - low)))


def saturate(count: float, typical: float) -> float:
    """Scale a count with diminishing returns: 0.63 at the typical count, and never quite 1."""
    return 1 - math.exp(-count / typical)


def mean(values: Iterable[float], default: float = 0.0) -> float:
    found = list(values)
    return sum(found) / len(found) if found else default
