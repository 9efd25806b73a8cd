"""Telling the same point made again from a point that is only alike."""

import re

import numpy as np

from thoughtline.scales import ramp
from thoughtline.similarity.statement_table import Ledger
from thoughtline.text.normal_form import assertion

NEAR_ENOUGH = 0.25
JUDGED_CHARS = 480

_SAME_SENTENCE = 0.72
_MOSTLY = 0.9
_PARTICULAR = re.compile(
    r"(?<![\w.])\d+(?:[.,]\d+)*|\b[A-Za-z]+(?:[_/]\w+|\.[a-z]\w+|\d\w*)+|\b[a-z]+[A-Z]\w*|(?<= )[B-HJ-Z]\b"
)


def names_another_thing(earlier: str, later: str) -> bool:
    """Whether the later text swaps one of the earlier one's numbers, files or identifiers for another."""
    before, after = ({found.replace(",", "") for found in _PARTICULAR.findall(text)} for text in (earlier, later))
    same_amounts = assertion(earlier[:2_000]).quantities == assertion(later[:2_000]).quantities
    swapped = {each for each in after - before if not (same_amounts and each[0].isdecimal())}
    return bool(swapped and before - after)


def needed_score(similarity: float) -> float:
    """A repeat in nearly the same words leaves the judge in no doubt. Doubt there means that something differs."""
    return 0.4 + 0.4 * ramp(similarity, 0.72, 0.85)


def restated_share(ledger: Ledger, earlier: int, later: int) -> float | None:
    """For thoughts too long for the judge: how alike their sentences are, if the later adds almost none."""
    before, after = ledger.rows_of(earlier), ledger.rows_of(later)
    if not before or not after:
        return None
    likeness = ledger.vectors[after.start : after.stop] @ ledger.vectors[before.start : before.stop].T
    lengths = np.array([len(ledger.entries[row].statement.text) for row in after])
    best = likeness.max(axis=1)
    for row, match, similarity in zip(after, likeness.argmax(axis=1).tolist(), best.tolist(), strict=True):
        old, new = ledger.entries[before[match]].statement, ledger.entries[row].statement
        differs = assertion(old.text).negative != assertion(new.text).negative or old.mood != new.mood
        if similarity >= _SAME_SENTENCE and (differs or names_another_thing(old.text, new.text)):
            return None
    if lengths[best >= _SAME_SENTENCE].sum() < _MOSTLY * lengths.sum():
        return None
    return min(1.0, float(np.average(best, weights=lengths)))
