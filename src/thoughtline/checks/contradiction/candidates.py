"""Chooses the few pairs of claims worth judging, and words them for the judge."""

import re
from dataclasses import dataclass, replace

import numpy as np

from thoughtline.checks.pairing import bridges
from thoughtline.models.interfaces import ClaimPair
from thoughtline.similarity.statement_table import StatementRow, StatementTable
from thoughtline.text import cues
from thoughtline.text.normal_form import normal_form
from thoughtline.text.statements import Statement
from thoughtline.text.words import clip, terms

_SAME_SUBJECT = 0.15
_SAME_SUBJECT_WITHIN = 0.3
_MATCHES_PER_CLAIM = 3
_READ_WITHIN = 300
_SHORTLIST = 40
_SAME_FACT = 0.8
_CLAIM_CHARS = 320
_BRIDGE_CHARS = 130


@dataclass(frozen=True, slots=True)
class Candidate:
    earlier: StatementRow
    later: StatementRow
    rows: tuple[int, int]
    similarity: float
    priority: float

    @property
    def is_inner(self) -> bool:
        return self.earlier.thought == self.later.thought


def candidates(
    table: StatementTable, position: int, past: StatementTable | None = None, *, any_language: bool = False
) -> list[Candidate]:
    """Pair a thought's claims with the nearest in earlier thoughts, or in `past`, the likeliest conflict first."""
    own, past = table.rows_of(position), past or table
    earlier = past.vectors[: own.start if past is table else len(past.rows)]
    claims = [row for row in own if _may_conflict(table.rows[row].statement, any_language)] if len(earlier) else []
    found = []
    for row in claims:
        similarities, later = earlier @ table.vectors[row], table.rows[row].statement
        if past is table and not later.context and cues.POINTS_BACK.match(later.text):
            # A thought that opens on "it" goes on about whatever the last one ended with.
            similarities[-1] = max(similarities[-1], 3 * _SAME_SUBJECT)
        found += _matches(past, table.rows[row], row, similarities, any_language)
    return _shortlist(found)


def inner_candidates(table: StatementTable, position: int, *, any_language: bool = False) -> list[Candidate]:
    """Pair a thought's claims with the nearest that it made before them."""
    own, found = table.rows_of(position)[-_READ_WITHIN:], []
    for row in own[1:]:
        if _may_conflict(table.rows[row].statement, any_language):
            similarities = table.vectors[own.start : row] @ table.vectors[row]
            found += _matches(table, table.rows[row], row, similarities, any_language, own.start)
    return _shortlist([pair for pair in found if pair.similarity >= _SAME_SUBJECT_WITHIN])


def _shortlist(found: list[Candidate]) -> list[Candidate]:
    return sorted(found, key=lambda candidate: -candidate.priority)[:_SHORTLIST]


def _asserts(statement: Statement, any_language: bool) -> bool:
    if statement.mood == "foreign":
        return any_language and not statement.text.endswith(("?", "？", ":", "："))
    return statement.mood == "claim"


def _may_conflict(statement: Statement, any_language: bool) -> bool:
    """Tell whether it is a claim, or a plan that may presuppose one: "I'll replay them from the dead-letter queue"."""
    if statement.mood != "plan" or statement.listed:
        return _asserts(statement, any_language)
    return statement.text.lower().startswith(("i'", "we'", "i w")) and not statement.text.endswith(":")


def _matches(
    past: StatementTable, later: StatementRow, row: int, similarities: np.ndarray, any_language: bool, first: int = 0
) -> list[Candidate]:
    """Choose among the rows of `past` from `first` on, which have these similarities to the later claim."""
    near = np.flatnonzero(similarities >= _SAME_SUBJECT)[::-1]
    found: list[Candidate] = []
    for other in (first + near[np.argsort(-similarities[near], kind="stable")][:12]).tolist():
        earlier, similarity = past.rows[other], float(similarities[other - first])
        if not _asserts(earlier.statement, any_language):
            continue
        if normal_form(earlier.statement.standalone) == normal_form(later.statement.standalone):
            return []  # Said before, and judged then.
        if found and found[0].similarity >= _SAME_FACT and other < found[0].rows[0] and similarity < _SAME_FACT:
            continue  # A later word on the same fact stands between them.
        priority = _priority(earlier, later, similarity) - 0.1 * len(found)
        found.append(Candidate(earlier, later, (other, row), similarity, priority))
    return found[:_MATCHES_PER_CLAIM]


def _priority(earlier: StatementRow, later: StatementRow, similarity: float) -> float:
    """Score how likely a conflict is. Agents often restate themselves, so similarity alone would favour agreement."""
    first, second = normal_form(earlier.statement.text), normal_form(later.statement.text)
    differs = first.negative != second.negative or first.has_other_figures(second)
    shares_a_term = not terms(earlier.statement.standalone).isdisjoint(terms(later.statement.standalone))
    fragments = sum(row.statement.listed or len(row.statement.text) < 20 for row in (earlier, later))
    is_plan = later.statement.mood == "plan"
    return min(similarity, _SAME_FACT) + 0.1 * differs + 0.05 * shares_a_term - 0.12 * fragments - 0.15 * is_plan


def in_context(table: StatementTable, candidate: Candidate) -> ClaimPair:
    """Put the two claims to the judge with what stands around and between them."""
    pair, later = unbridged(candidate), candidate.later.statement
    if not candidate.is_inner:
        return replace(pair, bridge=_bridge(table, candidate))
    # Within a thought there is nearly always something in between, so it is shown only if it may matter.
    between = [row.statement.text for row in bridges(table, candidate.rows[0], table, candidate.rows[1])]
    sets_scope = later.listed or later.standalone != later.text or cues.SCOPE.match(later.context)
    context = pair.later_context if sets_scope or later.context.endswith(":") else ""
    bridge = next((clip(text, _BRIDGE_CHARS) for text in between[:1] if not (context and text == later.context)), "")
    return replace(pair, later_context=context, bridge=bridge)


def unbridged(candidate: Candidate) -> ClaimPair:
    earlier, later = candidate.earlier.statement, candidate.later.statement
    claims = clip(earlier.text, _CLAIM_CHARS), clip(later.text, _CLAIM_CHARS)
    context = "" if candidate.rows[0] + 1 == candidate.rows[1] and candidate.is_inner else later.context
    return ClaimPair(*claims, earlier.context, context, similarity=candidate.similarity)


def bare(candidate: Candidate, similarity: float | None = None) -> ClaimPair:
    """Put the two claims without their context, which would rightly tell that this disagreement is no mistake."""
    earlier, later = candidate.earlier.statement.standalone, candidate.later.statement.standalone
    cue = cues.CORRECTION.search(later)
    after_cue = re.split(r"[:;,—]|\. ", later[cue.end() :], maxsplit=1)[-1] if cue else ""
    later = after_cue if after_cue.strip(" .") else later
    return ClaimPair(clip(earlier, _CLAIM_CHARS), clip(later, _CLAIM_CHARS), similarity=similarity)


def _bridge(table: StatementTable, candidate: Candidate) -> str:
    first, last = candidate.rows
    stop = last - bool(candidate.later.statement.context)
    if first + 1 >= stop:
        return ""
    relevance = table.vectors[first + 1 : stop] @ (table.vectors[first] + table.vectors[last]) / 2

    def weight(offset: int) -> float:
        row = table.rows[first + 1 + offset]
        tells_of_change = cues.CHANGE.search(row.statement.text) or cues.CORRECTION.search(row.statement.text)
        in_later_step = row.position > candidate.earlier.position
        return float(relevance[offset]) + 0.2 * bool(tells_of_change) + 0.25 * in_later_step

    best = max(np.argsort(-relevance, kind="stable")[:12].tolist(), key=weight)
    return clip(table.rows[first + 1 + best].statement.text, _BRIDGE_CHARS)
