"""Picks the pairs of claims worth a judge call, which costs more than all the rest of a thought's checks.

A small network looks only at how two claims stand to each other, never at what they are about.
evaluation/train_prefilter.py fits it.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from thoughtline.checks.contradiction.candidates import Candidate
from thoughtline.similarity.statement_table import StatementTable
from thoughtline.text import cues
from thoughtline.text.normal_form import normal_form
from thoughtline.text.statements import Statement
from thoughtline.text.words import AUXILIARIES, overlap, terms, words

WEIGHTS = Path(__file__).with_name("prefilter_weights.json")
_NEAR = 0.3


def _of_claim(claim: Statement) -> list[float]:
    said, text = normal_form(claim.text), claim.text
    spoken = words(text)
    return [
        claim.listed,
        claim.mood == "plan",
        said.negative,
        bool(said.quantities),
        math.log(len(spoken) + 1) - 2.5,
        text.endswith((".", "!")),
        ":" in text,
        not AUXILIARIES.isdisjoint(spoken),
        not {"i", "my", "me", "i've", "i'm", "i'll"}.isdisjoint(spoken),
        not {"should", "would", "can", "could", "will", "need", "needs"}.isdisjoint(spoken),
        bool(cues.CHANGE.search(text)),
        bool(cues.POINTS_BACK.match(text)),
    ]


def features(table: StatementTable, candidate: Candidate, rank: int, best: float) -> list[float]:
    """Return the network's inputs for a candidate. `rank` and `best` place it among its thought's candidates."""
    earlier, later = candidate.earlier.statement, candidate.later.statement
    first, second = normal_form(earlier.text), normal_form(later.text)
    before, after = terms(earlier.standalone), terms(later.standalone)
    return [
        3 * (candidate.similarity - 0.55),
        3 * (candidate.priority - best),
        math.log(rank + 1) - 1,
        2 * overlap(before, after),
        math.log(len(before & after) + 1) - 1,
        len(after - before) / (len(after) + 1),
        len(before - after) / (len(before) + 1),
        2 * overlap(terms(earlier.text[:30]), terms(later.text[:30])),
        first.negative != second.negative,
        first.has_other_figures(second),
        not set(first.quantities).isdisjoint(second.quantities),
        math.log(len(table.rows_of(candidate.later.position))) - 1.5,
        math.log(len(table.rows_of(candidate.earlier.position)) or 1) - 1.5,
        candidate.is_inner,
        candidate.is_inner and candidate.rows[0] + 1 == candidate.rows[1],
        bool(cues.OPENS_ON_REASON.match(later.text)),
        *_of_claim(earlier),
        *_of_claim(later),
    ]


def described(table: StatementTable, found: Sequence[Candidate]) -> np.ndarray:
    return np.array([features(table, pair, rank, found[0].priority) for rank, pair in enumerate(found)], np.float32)


def passes(pairs: np.ndarray) -> np.ndarray:
    hidden, output, threshold = _weights()
    passed: np.ndarray = np.maximum(pairs @ hidden[:-1] + hidden[-1], 0) @ output[:-1] + output[-1] >= threshold
    return passed


def worth_judging(table: StatementTable, found: Sequence[Candidate]) -> list[Candidate]:
    """Filter one thought's candidates, keeping their order."""
    if not found:
        return []
    verdicts = zip(found, passes(described(table, found)).tolist(), strict=True)
    # The network reads English wording, so similarity alone decides for other languages.
    return [pair for pair, passed in verdicts if (pair.similarity >= _NEAR if _is_foreign(pair) else passed)]


def _is_foreign(pair: Candidate) -> bool:
    return "foreign" in {pair.earlier.statement.mood, pair.later.statement.mood}


@cache
def _weights() -> tuple[np.ndarray, np.ndarray, float]:
    stored = json.loads(WEIGHTS.read_bytes())
    return np.array(stored["hidden"], np.float32), np.array(stored["output"], np.float32), stored["threshold"]
