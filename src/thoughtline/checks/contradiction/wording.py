"""Tells from their words alone whether two claims conflict."""

from collections.abc import Sequence

from thoughtline.text import cues
from thoughtline.text.normal_form import normal_form
from thoughtline.text.statements import Statement
from thoughtline.text.words import terms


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
    """Tell whether nothing around the two claims could have changed the fact or moved to another subject.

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
        is_near = distance < 3 or len(between) - distance <= 3
        if acts and not restates and (is_near or not subject.isdisjoint(terms(text))):
            return False
    return True
