"""Hashes what a thought says, so that it can be found again without a model."""

import hashlib
import re
from collections.abc import Iterator

from thoughtline.graph.model import Fingerprint, FingerprintKind
from thoughtline.text import cues
from thoughtline.text.normal_form import normal_form
from thoughtline.text.premises import Support, supports
from thoughtline.text.statements import Statement, statements

VERSION = 3
"""Stored with each fingerprint. Raise it when a text would get other ones."""

# "The limit is 20" gives a value; in "Worker 2 failed" and "The bug is on line 7" the number picks out a thing.
_GIVES_A_VALUE = re.compile(
    r"\b(?:is|are|has|have|holds|allows|contains|set to|capped at|limited to)"
    r"(?: exactly| at most)? \$?\d[\d,.]*\s?(?:%|[a-z]+(?: [a-z]+)?)?\.?$",
    re.IGNORECASE,
)
# A rising count of rounds makes no thought a new one.
_COUNTER = re.compile(
    r"\b(attempt|try|retry|round|iteration|take) (?:#|no\. |number )?\d+(?:(?:/| of )\d+)?\b(?= ?[.,:;!)\]—-]|$)"
    r"|\b\d+(?:st|nd|rd|th)(?= (?:attempt|try|time)\b)"
)
_NOT_ALL = re.compile(
    r"\b(?:some|sometimes|often|many|most|few|one|another|other|also|if|when|unless|again)\b", re.IGNORECASE
)


def fingerprint_key(kind: str, text: str) -> int:
    return int.from_bytes(hashlib.blake2b(f"{kind}:{text}".encode(), digest_size=8).digest()) >> 1


def wording_key(text: str) -> int:
    return fingerprint_key("wording", _COUNTER.sub(r"\1", " ".join(text.casefold().split())).rstrip(".!"))


def fingerprints_of(text: str) -> list[Fingerprint]:
    hashed: list[tuple[FingerprintKind, str, Statement | Support]] = []
    for claim in plain_claims(text):
        said = normal_form(claim.text)
        hashed.append(("negative" if said.negative else "positive", said.proposition, claim))
        if gives_a_value(claim):
            hashed.append(("pair", said.frame, claim))
    for support in supports(text):
        hashed += [("premise", support.premise, support), ("conclusion", support.conclusion, support)]
    found = [Fingerprint("wording", wording_key(text), 0, len(text))]
    found += (Fingerprint(kind, fingerprint_key(kind, content), span.start, span.end) for kind, content, span in hashed)
    return list({fingerprint.key: fingerprint for fingerprint in found}.values())


def plain_claims(text: str) -> Iterator[Statement]:
    """Yield the claims that mean the same wherever they stand."""
    for statement in statements(text):
        leans_on_context = statement.listed or cues.POINTS_BACK.match(statement.text)
        if statement.mood == "claim" and not leans_on_context and not _NOT_ALL.search(statement.text):
            yield statement


def gives_a_value(claim: Statement) -> bool:
    said = normal_form(claim.text)
    return len(said.quantities) == 1 and not said.negative and bool(_GIVES_A_VALUE.search(claim.text))
