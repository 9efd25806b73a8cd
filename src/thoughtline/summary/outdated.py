"""Guesses which points a later one overturned in passing. It is only a guess, so they are set apart and not dropped."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest

from thoughtline.summary import wording
from thoughtline.summary.points import Point
from thoughtline.text import cues
from thoughtline.text.normal_form import normal_form
from thoughtline.text.roles import Role

_TAKEN_BACK, _GIVEN_UP = 0.35, 0.45
"""How similar a point must be to the words that take it back, or that give an idea up."""
_CORRECTIONS_READ, _POINTS_BACK = 40, 600


def probably_overturned(points: Sequence[Point], roles: Mapping[Point, Mapping[Role, float]]) -> Iterator[Point]:
    claims = [point for point in points if point.is_prose and point.piece.kind != "heading"]
    yield from _restated(claims)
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
            # An idea is often given up because of a rule or a finding, so only an explicit retraction undoes those.
            is_idea = point.is_proposal or point.section in {"plans", "conclusions"} or roles[point]["decision"] > 0.5
            may_go = point.section != "rejected" and (
                is_idea or (later in explicit and rank == 0 and not later.is_verdict)
            )
            if may_go and similarity >= (_TAKEN_BACK if later in explicit else _GIVEN_UP):
                yield point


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
