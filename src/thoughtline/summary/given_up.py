"""Finds the ideas that the agent gave up in words, each with its reason."""

import re
from collections.abc import Iterator, Sequence

from thoughtline.summary import wording
from thoughtline.summary.labels import is_crossed_out, names_several
from thoughtline.summary.points import Point
from thoughtline.text.roles import roles
from thoughtline.text.words import terms

_LONGEST_TRIAL = 7
"""The most sentences from an idea to the verdict on it."""
_LOOKED_BACK = 150
_SURELY = 0.9
_MARK_CHARS, _BARE_TERMS = 4, 3
_REFUSAL = re.compile(r"\bi(?:'m| won't| can't| don't| will not)\b")
_FIRST_PERSON = re.compile(r"\b(?:i|me)\b")
_DESIGNATOR = re.compile(
    r"\b(?:(?:option|hypothesis|idea|approach|design|attempt|plan|theory) #?\(?([a-e1-9])|h([1-9]))\b(?!')"
)
_LIST_MARK = re.compile(r"([a-e1-9])[.)]\W*$")
_CLAUSE_BREAK = re.compile(r"[,;:—]|\b(?:so|and|but|because|since)\b")
_STRUCK = re.compile(r"(?:\[[ x]\] )?~~[^~]+~~")
_EMPTY = terms(
    "idea theory hypothesis guess approach option attempt plan explanation story design experiment change one version "
    "whatsoever all either much thing default original "
    "well fine ok okay hmm wait actually going either really simply reluctantly anyway"
)


def mark_given_up(points: Sequence[Point]) -> None:
    """Move what was given up to `rejected`. `points` are a session's, in order."""
    for at, point in enumerate(points):
        trial = [point] if point.label == "rejected" else _trial(points, at)
        if trial:
            point.is_verdict = True
            _reject(trial, point)
            for earlier in _proposed_earlier(points, at):
                _reject(_with_children(points, earlier), earlier)


def _reject(trial: Sequence[Point], verdict: Point) -> None:
    for point in trial:
        if point.label not in {"constraint", "cause"} or point is verdict:
            point.section, point.is_finding = "rejected", False
    own = [point for point in trial if point.thought is verdict.thought and point.section == "rejected"]
    # The idea is not shown without the verdict and its reason, nor the verdict without the idea.
    core = [point.piece for point in (*own[:1], *own[-2:], verdict)]
    for point in own:
        point.needs = [*point.needs, *core]


def _trial(points: Sequence[Point], at: int) -> list[Point]:
    """If this point is a verdict against an idea, return the points from the idea to the verdict."""
    point = points[at]
    if not point.is_prose or point.label in {"cause", "decision", "constraint", "open"} or point.said.endswith("?"):
        return []
    option = _option_above(points, at)
    line = point.thought.text[point.piece.block : point.piece.end + _MARK_CHARS].partition("\n")[0]
    if _STRUCK.match(line) or (option is not None and is_crossed_out(line)):
        return _with_children(points, points[at if option is None else option])
    sure = _verdict(wording.GIVES_UP, point.said)
    cue = sure or _verdict(wording.TURNS_DOWN, point.said)
    if cue is None:
        return _turned_down_otherwise(points, at)
    subject = _subject(point, cue) | {found[0] for found in _DESIGNATOR.finditer(point.said, 0, cue.end())}
    start = _idea(points, at, subject) if option is None else option
    if start is not None:
        trial = list(points[start : at + 1])
        # "Retrying doesn't help" is no verdict on "maybe the pool is full".
        is_about_it = not subject or start == at or _FIRST_PERSON.search(cue[0]) or _shares_a_term(subject, trial[:-1])
        if not _is_borne_out(trial) and (sure or is_about_it):
            return trial
    earlier = (
        each for each in points[max(0, at - _LOOKED_BACK) : at] if each.is_proposal and each.thought.position > 1
    )
    return _around(points, at, subject) if sure or any(_names(subject, each) for each in earlier) else []


def _turned_down_otherwise(points: Sequence[Point], at: int) -> list[Point]:
    """Let the classifier recognise other words for a verdict, but only at the end of a paragraph that tries an idea."""
    point, following = points[at], points[at + 1 : at + 2]
    if point.is_proposal or point.section == "conclusions" or any(map(point.shares_block, following)):
        return []
    start = _idea(points, at, frozenset([""]))
    trial = [] if start is None else list(points[start : at + 1])
    is_about_it = _REFUSAL.search(point.said) or _shares_a_term(terms(point.said), trial[:1])
    is_verdict = trial and is_about_it and wording.AGAINST.search(point.said) and not _is_borne_out(trial)
    return trial if is_verdict and roles(point.piece.text)["rejection"] >= _SURELY else []


def _shares_a_term(subject: frozenset[str], trial: Sequence[Point]) -> bool:
    return any(subject & terms(point.said) for point in trial[:2])


def _is_borne_out(trial: Sequence[Point]) -> bool:
    return any(wording.BEARS_OUT.search(point.said) for point in trial)


def _names(subject: frozenset[str], proposal: Point) -> bool:
    return bool(subject) and len(subject & terms(proposal.said)) >= min(len(subject), max(2, 0.6 * len(subject)))


def _verdict(cues: re.Pattern[str], said: str) -> re.Match[str] | None:
    found = cues.search(said)
    is_void = found and (wording.DENIED.search(said, 0, found.start()) or wording.TO_RULE_OUT.search(said))
    return None if is_void else found


def _subject(point: Point, cue: re.Match[str]) -> frozenset[str]:
    """Return the terms by which a verdict names its idea. "Dropping that" has none."""
    before, after = _CLAUSE_BREAK.split(point.said[: cue.start()])[-1], _CLAUSE_BREAK.split(point.said[cue.end() :])[0]
    return terms(after if cue[0][0] in ",;:" else f"{before} {after}") - _EMPTY


def _option_above(points: Sequence[Point], at: int) -> int | None:
    """Find the option that the point is, or stands under: "Option B", or an entry in a list of options."""
    point = points[at]
    own = [point.piece, *point.piece.ancestors]
    above = [
        back for back in range(max(0, at - 30), at + 1) if points[back].piece in own and points[back].label == "options"
    ]
    for back in above:
        piece = points[back].piece
        is_title = piece.kind == "heading" and (not piece.label or names_several(piece.label))
        if not is_title and (piece.label or piece.kind != "prose"):
            # A table's rows are options side by side, so none takes in the rows above it.
            return back if piece.kind != "row" else at
    return None


def _with_children(points: Sequence[Point], head: Point) -> list[Point]:
    start = points.index(head)
    return [head, *(point for point in points[start + 1 : start + 30] if head.piece in point.piece.ancestors)]


def _idea(points: Sequence[Point], at: int, subject: frozenset[str]) -> int | None:
    """Find where the idea was put forward: in the verdict's paragraph or, if it is not named, just before."""
    verdict = points[at]
    if verdict.is_proposal and len(verdict.said) > 60:
        return at
    found = None
    for back in reversed(range(max(0, at - _LONGEST_TRIAL), at)):
        point = points[back]
        is_near = point.thought.branch == verdict.thought.branch and point.thought.position >= max(
            2, verdict.thought.position - 1
        )
        if point.section in {"rejected", "conclusions"} or not is_near:
            break
        if not point.shares_block(verdict) and (found is not None or subject):
            break
        if point.is_proposal and (found is None or found - back == 1 or _names(subject, point)):
            found = back
    if (
        found
        and points[found - 1].shares_block(points[found])
        and points[found - 1].piece.start == points[found].piece.block
    ):
        # The idea is often named in the sentence before "I was sure that this would do".
        found -= _shares_a_term(terms(verdict.said), [points[found - 1]]) and "this" in points[found].said.split()
    return found


def _around(points: Sequence[Point], at: int, subject: frozenset[str]) -> list[Point]:
    """Gather the idea and the reason for a verdict on something that no cue put forward nearby."""
    verdict = points[at]
    before: list[Point] = []
    for point in reversed(points[max(0, at - _LONGEST_TRIAL) : at]):
        if not point.shares_block(verdict) or point.section in {"rejected", "conclusions"}:
            break
        before.insert(0, point)
    after = [point for point in points[at + 1 : at + 2] if point.shares_block(verdict) and point.section == "facts"]
    has_reason = wording.GIVES_REASON.search(verdict.said)
    if subject and verdict.said.isascii():
        if before and len(before) <= 3 and subject & terms(before[0].said) and not before[0].is_finding:
            return [*before, verdict]
        return [verdict] if has_reason else [*before[-1:], verdict] if before else [verdict, *after]
    is_bare = not before and not has_reason and len(terms(verdict.said)) <= _BARE_TERMS
    if is_bare and at and points[at - 1].section in {"facts", "plans"}:
        before = [point for point in points[max(0, at - 3) : at] if point.shares_block(points[at - 1])]
        before = before if points[at - 1].thought.position > 1 else []
    return [*before, verdict]


def _proposed_earlier(points: Sequence[Point], at: int) -> Iterator[Point]:
    """Yield the earlier proposals that a verdict names, by their number or in their own words."""
    verdict = points[at]
    cue = wording.GIVES_UP.search(verdict.said) or wording.TURNS_DOWN.search(verdict.said)
    subject = _subject(verdict, cue) if cue else terms(_CLAUSE_BREAK.split(verdict.said.split("(")[0])[0]) - _EMPTY
    named = {letter or digit for letter, digit in _DESIGNATOR.findall(verdict.said[: cue.end() + 20 if cue else 20])}
    for point in reversed(points[max(0, at - _LOOKED_BACK) : at]):
        if point.section == "rejected" or point.thought.position <= 1 or not point.is_proposal:
            continue
        if point.label == "options" and (own := _designator(point)) in named:
            named.remove(own)
            yield point
        elif point.label == "options" and point.piece.start == point.piece.block and len(subject) >= 2:
            own_terms = terms(point.said)
            if len(subject & own_terms) >= max(2, 0.6 * min(len(subject), len(own_terms))):
                yield point


def _designator(point: Point) -> str:
    if found := _DESIGNATOR.match(point.said):
        return found[1] or found[2]
    start = point.piece.start
    found = _LIST_MARK.search(point.thought.text[max(0, start - 4) : start]) or _LIST_MARK.match(point.said[:2])
    return found[1] if found else ""
