"""Telling apart chains that interleave through one caller without session ids."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from thoughtline.text.words import terms


@dataclass(frozen=True, slots=True)
class Contender:
    """A session that expects the step's number."""

    texts: Sequence[str]
    total: int
    finished: bool
    turns_idle: int
    """How many steps the caller has sent elsewhere since this session's last."""
    chains_ended_since: int


_CLEAR_LEAD = 1.0


def choose(text: str, total: int | None, contenders: Sequence[Contender]) -> tuple[int, bool]:
    """The index of the likeliest session, and whether it clearly leads. Evidence adds up like log odds."""
    own = terms(text)
    used = [frozenset().union(*map(terms, contender.texts)) for contender in contenders]
    shared = [own & each for each in used]
    holders = Counter(term for found in shared for term in found)
    scores = []
    for contender, found, size in zip(contenders, shared, map(len, used), strict=True):
        # Only terms that tell the sessions apart count, and a wordy session shares many by chance.
        telling = sum(1 / holders[term] for term in found if holders[term] < len(contenders))
        likeness = 30 * telling / math.sqrt((len(own) + 5) * (size + 5))
        idleness = 0.25 * min(contender.turns_idle, 3) + 1.5 * math.log(max(1, contender.turns_idle / 3))
        same_total = 1.5 * (total == contender.total)
        scores.append(likeness + same_total - idleness - 2 * contender.finished - contender.chains_ended_since)
    best, runner_up = sorted(range(len(scores)), key=lambda index: -scores[index])[:2]
    return best, scores[best] - scores[runner_up] >= _CLEAR_LEAD
