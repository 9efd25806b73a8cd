"""The model-free tier: fingerprints of what was said, and filters that tell in constant time whether one may clash."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence

from thoughtline.checks.bloom import BloomFilter
from thoughtline.graph.model import Fingerprint, FingerprintKind
from thoughtline.text import cues
from thoughtline.text.normal_form import normal_form
from thoughtline.text.premises import supports
from thoughtline.text.statements import Statement, statements
from thoughtline.text.words import terms

# "The limit is 20" gives a value; in "Worker 2 failed" and "The bug is on line 7" the number picks out a thing.
_GIVES_A_VALUE = re.compile(
    r"\b(?:is|are|has|have|holds|allows|contains|set to|capped at|limited to)"
    r"(?: exactly| at most)? \$?\d[\d,.]*\s?(?:%|[a-z]+(?: [a-z]+)?)?\.?$",
    re.IGNORECASE,
)
_NOT_ALL = re.compile(
    r"\b(?:some|sometimes|often|many|most|few|one|another|other|also|if|when|unless|again)\b", re.IGNORECASE
)


def _key(kind: str, text: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{kind}:{text}".encode(), digest_size=8).digest()) >> 1


def wording_fingerprint(text: str) -> Fingerprint:
    return Fingerprint("wording", _key("wording", " ".join(text.casefold().split()).rstrip(".!")), 0, len(text))


def fingerprints_of(text: str) -> list[Fingerprint]:
    found = [wording_fingerprint(text)]
    for claim in plain_claims(text):
        said = normal_form(claim.text)
        polarity: FingerprintKind = "negative" if said.negative else "positive"
        found.append(Fingerprint(polarity, _key(polarity, said.proposition), claim.start, claim.end))
        if _has_value(claim):
            found.append(Fingerprint("pair", _key("pair", said.frame), claim.start, claim.end))
    for support in supports(text):
        found.append(Fingerprint("premise", _key("premise", support.premise), support.start, support.end))
        found.append(Fingerprint("conclusion", _key("conclusion", support.conclusion), support.start, support.end))
    return list({mark.key: mark for mark in found}.values())


def plain_claims(text: str) -> Iterator[Statement]:
    """Claims that mean the same wherever they stand."""
    for statement in statements(text):
        leans_on_context = statement.listed or cues.POINTS_BACK.match(statement.text)
        if statement.mood == "claim" and not leans_on_context and not _NOT_ALL.search(statement.text):
            yield statement


def _has_value(claim: Statement) -> bool:
    said = normal_form(claim.text)
    return len(said.quantities) == 1 and not said.negative and bool(_GIVES_A_VALUE.search(claim.text))


class FingerprintFilters:
    def __init__(self) -> None:
        self.filters: dict[FingerprintKind, BloomFilter] = {
            "positive": BloomFilter(5_000, 0.001),
            "negative": BloomFilter(5_000, 0.001),
            "pair": BloomFilter(10_000, 0.01),
        }

    def add(self, found: Iterable[tuple[FingerprintKind, int]]) -> None:
        for kind, key in found:
            if kind in self.filters:
                self.filters[kind].add(key)

    def suspects(self, claim: Statement) -> list[int]:
        """Keys of earlier claims that may say the opposite, or give the same thing another value."""
        said = normal_form(claim.text)
        opposite: FingerprintKind = "positive" if said.negative else "negative"
        keys: dict[FingerprintKind, int] = {opposite: _key(opposite, said.proposition)}
        if _has_value(claim):
            keys["pair"] = _key("pair", said.frame)
        return [key for kind, key in keys.items() if key in self.filters[kind]]


def clash(earlier: str, later: str) -> bool:
    first, second = normal_form(earlier), normal_form(later)
    if first.frame != second.frame:
        return False
    if first.quantities == second.quantities:
        return first.negative != second.negative
    if first.negative or second.negative:
        return False
    (_, before), (dimension, after) = first.quantities[0], second.quantities[0]
    # 1 GB and 1,000 MB are the same to most writers.
    return abs(before - after) > (0.05 * max(before, after) if dimension == "data" else 0)


def undisturbed(earlier: Statement, later: Statement, between: Sequence[Statement]) -> bool:
    """Whether nothing around the two claims could have changed the fact or moved to another subject.

    Words alone cannot weigh such a sentence, so anything doubtful is left to the judge.
    """
    subject = terms(later.text)
    scopes = (earlier.context, later.context)
    if any(scope.endswith(":") or cues.SCOPE.match(scope) or cues.HYPOTHESIS.search(scope) for scope in scopes):
        return False
    for distance, statement in enumerate(reversed(between)):
        text = statement.text
        acts = cues.CHANGE.search(text) or cues.CORRECTION.search(text) or cues.PAST_EVENT.search(text)
        restates = normal_form(text).frame == normal_form(later.text).frame
        if (
            acts
            and not restates
            and (distance < 3 or len(between) - distance <= 3 or not subject.isdisjoint(terms(text)))
        ):
            return False
    return True
