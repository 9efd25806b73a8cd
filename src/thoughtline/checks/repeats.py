"""Telling the same point made again from a point that is only alike."""

import re

import numpy as np

from thoughtline.scales import ramp
from thoughtline.similarity.statement_table import StatementTable
from thoughtline.text.normal_form import normal_form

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
    same_amounts = normal_form(earlier[:2_000]).quantities == normal_form(later[:2_000]).quantities
    swapped = {each for each in after - before if not (same_amounts and each[0].isdecimal())}
    return bool(swapped and before - after)


def needed_score(similarity: float) -> float:
    """A repeat in nearly the same words leaves the judge in no doubt. Doubt there means that something differs."""
    return 0.4 + 0.4 * ramp(similarity, 0.72, 0.85)


def restated_share(table: StatementTable, earlier: int, later: int) -> float | None:
    """For thoughts too long for the judge: how alike their sentences are, if the later adds almost none."""
    before, after = table.rows_of(earlier), table.rows_of(later)
    if not before or not after:
        return None
    matrix = table.vectors[after.start : after.stop] @ table.vectors[before.start : before.stop].T
    lengths = np.array([len(table.rows[row].statement.text) for row in after])
    best = matrix.max(axis=1)
    for row, match, similarity in zip(after, matrix.argmax(axis=1).tolist(), best.tolist(), strict=True):
        old, new = table.rows[before[match]].statement, table.rows[row].statement
        differs = normal_form(old.text).negative != normal_form(new.text).negative or old.mood != new.mood
        if similarity >= _SAME_SENTENCE and (differs or names_another_thing(old.text, new.text)):
            return None
    if lengths[best >= _SAME_SENTENCE].sum() < _MOSTLY * lengths.sum():
        return None
    return min(1.0, float(np.average(best, weights=lengths)))
