"""Guesses which points a later one overturned in passing. It is only a guess, so they are set apart and not dropped."""

import math
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest

from thoughtline.summary import wording
from thoughtline.summary.points import Point
from thoughtline.text import cues
from thoughtline.text.normal_form import normal_form
from thoughtline.text.roles import Role
from thoughtline.text.words import terms

_TAKEN_BACK, _GIVEN_UP = 0.35, 0.45
"""How similar a point must be to the words that take it back, or that give an idea up."""
_SHARED_TERMS = 3
_CORRECTIONS_READ, _POINTS_BACK = 40, 600


def probably_overturned(points: Sequence[Point], roles: Mapping[Point, Mapping[Role, float]]) -> Iterator[Point]:
    claims = [point for point in points if point.is_prose and point.piece.kind != "heading"]
    yield from _restated(claims)
    yield from _decided_anew(claims)
    explicit = {
        point for point in claims if wording.TAKES_BACK.search(point.said) or cues.CORRECTION.search(point.said)
    }
    corrections = [at for at, point in enumerate(claims) if point in explicit or point.is_verdict]
    for at in corrections[-_CORRECTIONS_READ:]:
        later = claims[at]
        if wording.AFTER_ALL.search(later.said) and later.section == "conclusions":
            given_up = [point for point in claims[:at] if point.is_verdict]
            yield from (point for point in given_up if point.embedded.similarity(later.embedded) >= _GIVEN_UP)
        earlier = (point for point in claims[:at][-_POINTS_BACK:] if point.thought is not later.thought)
        alike = ((point.embedded.similarity(later.embedded), point) for point in earlier)
        for rank, (similarity, point) in enumerate(nlargest(3, alike, key=lambda pair: pair[0])):
            if similarity >= _needed(point, roles[point], is_explicit=later in explicit, is_nearest=rank == 0):
                yield point


def _needed(point: Point, chances: Mapping[Role, float], *, is_explicit: bool, is_nearest: bool) -> float:
    """Return how similar a correction must be to overturn the point."""
    if point.section == "rejected":
        return math.inf
    if point.is_proposal or point.section == "plans" or (point.section == "facts" and chances["decision"] > 0.5):
        return _TAKEN_BACK if is_explicit else _GIVEN_UP
    # An idea is often given up because of a rule or a finding, so only an explicit retraction undoes those.
    return _TAKEN_BACK if is_explicit and is_nearest else math.inf


def _restated(claims: Sequence[Point]) -> Iterator[Point]:
    """Yield the claims that a later thought makes again with another figure, or denies in the same words."""
    latest: dict[str, Point] = {}
    for point in claims:
        if point.section != "rejected" and not point.needs:
            claim = normal_form(point.piece.text)
            before, latest[claim.frame] = latest.get(claim.frame, point), point
            if (
                before.thought is not point.thought
                and before.thought.branch == point.thought.branch
                and normal_form(before.piece.text) != claim
            ):
                yield before


def _decided_anew(claims: Sequence[Point]) -> Iterator[Point]:
    """Yield each decision in passing whose subject is then given up, before something else is decided."""
    decisions = [at for at, point in enumerate(claims) if point.label == "decision"]
    for at in decisions[-_CORRECTIONS_READ:-1]:
        decision = claims[at]
        between = [point for point in claims[at + 1 : decisions[-1]] if point.thought is not decision.thought]
        given_up = frozenset().union(*(terms(point.said) for point in between if point.section == "rejected"))
        if (
            not (decision.piece.label or decision.piece.parent)
            and len(terms(decision.said) & given_up) >= _SHARED_TERMS
        ):
            yield decision
