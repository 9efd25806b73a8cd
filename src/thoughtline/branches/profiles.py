"""What a branch is about, and whether it has stayed with that."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from thoughtline.graph.model import Branch, Thought
from thoughtline.scales import mean, ramp
from thoughtline.similarity.embedded import EmbeddedText
from thoughtline.text.words import FUNCTION_WORDS, stem, words

_LONGEST_CONCEPT = 40


@dataclass(frozen=True, slots=True)
class Profile:
    branch: Branch
    thoughts: Sequence[Thought]
    embedded: EmbeddedText


def shared_concepts(first: Profile, second: Profile, shortest: int) -> list[str]:
    """The words both use most, as the first spells them."""
    own, other = (
        [
            word
            for word in words(profile.embedded.text)
            if word not in FUNCTION_WORDS and shortest <= len(word) <= _LONGEST_CONCEPT
        ]
        for profile in (first, second)
    )
    spelling = {stem(word): word for word in reversed(own)}
    common = Counter(map(stem, own)) & Counter(map(stem, other))
    return [spelling[term] for term, _ in common.most_common(8)]


def drift(anchors: Sequence[EmbeddedText], recent: Sequence[EmbeddedText]) -> float:
    """0 while the recent thoughts stay near the goal or the opening, 1 once they share nothing with either."""
    return 1 - ramp(mean(max(point.similarity(anchor) for anchor in anchors) for point in recent), 0.05, 0.4)
