"""Puts each point in the section that the agent gave it: by a field, else by a heading, else in plain words."""

import re
from collections.abc import Sequence

from thoughtline.graph.model import CONCLUDING_KINDS, GOAL
from thoughtline.summary import wording
from thoughtline.summary.labels import is_bare_label, label_named, names_several, row_label
from thoughtline.summary.points import Label, Point, Section
from thoughtline.text import cues
from thoughtline.text.outline import Piece

_SECTIONS: dict[Label | None, Section] = {
    "cause": "conclusions",
    "decision": "conclusions",
    "summary": "conclusions",
    "rejected": "rejected",
    "constraint": "constraints",
    "open": "open",
    "plan": "plans",
}
_KINDS: dict[str, Label] = {"hypothesis": "options", "constraint": "constraint", "question": "open", "plan": "plan"}
_LOOSE = {None, "summary", "evidence", "plan"}
"""Labels that a sentence's own wording overrides."""
_COUNT = re.compile(r"[^:]+: [\d.,%() ]+")
_AGAINST_IT = re.compile(
    r"(?:verdict|decision): (?:no[.,]|out\b|rejected|ruled out|eliminated|discard|abandon|fails|not viable)"
)
_DESCRIBES_AN_OPTION = re.compile("fix|solution|change|remedy|workaround|risk|caveat", re.IGNORECASE)
_ANCESTORS_SHOWN = 3


def sort_thought(points: Sequence[Point], *, is_answer: bool = False) -> None:
    """Sort the points of one thought. `is_answer` says that the whole of it is the agent's conclusion."""
    by_piece = {point.piece: point for point in points}
    kind = points[0].thought.label if points else ""
    whole: Label | None = "summary" if is_answer or kind in CONCLUDING_KINDS else _KINDS.get(kind)
    for previous, point in zip([None, *points], points, strict=False):
        before = previous if previous and previous.shares_block(point) else None
        above = next(
            (by_piece[piece] for piece in point.piece.ancestors if piece in by_piece and _governs(piece)), None
        )
        points_back = before is not None and cues.POINTS_BACK.match(point.said)
        is_announced = before is not None and before.label == "summary" and not before.piece.parent
        if before and (points_back or is_announced) and before.label in {"cause", "decision", "summary", "options"}:
            above = before
        point.label = _label(point, (above and above.label) or whole, before)
        point.section = _SECTIONS.get(point.label, "facts")
        if point.label == "summary" and point.said.endswith(":") and not point.piece.parent:
            # "Let me summarize:" goes on past the headings that follow it.
            whole = whole or "summary"
        if point.is_prose:
            point.is_proposal = point.label == "options" or (
                point.label in _LOOSE and bool(wording.PROPOSES.search(point.said))
            )
            point.is_done = bool(wording.RESULT.search(point.said) or wording.CHANGED.search(point.said))
            point.is_finding = _is_finding(point)
            point.is_change = point.section == "plans" and not wording.LOOKS_AROUND.search(point.said)
        point.needs = _lead_ins(point, by_piece)
        if before and (points_back or (point.label == "cause" and len(point.said) < 30 and not point.piece.label)):
            point.needs += [before.piece, *(piece for piece in before.needs[-2:] if piece.start < point.piece.start)]
        if previous and wording.QUALIFIES.match(point.said):
            _qualify(previous, point, by_piece)


def _qualify(previous: Point, point: Point, by_piece: dict[Piece, Point]) -> None:
    """Keep a "But …" with the sentence that it answers or, after an unlabelled list or code, with their lead-ins."""
    if previous.shares_block(point):
        previous.needs.append(point.piece)
    elif previous.section == "facts" and point.section == "facts":
        for piece in [previous.piece, *previous.needs]:
            by_piece[piece].needs.append(point.piece)


def _governs(piece: Piece) -> bool:
    """Tell whether what follows it shares its label. After a sentence, only "Fix:" and the like do."""
    return piece.kind != "prose" or label_named(piece.label) is not None


def _label(point: Point, inherited: Label | None, before: Point | None) -> Label | None:
    piece = point.piece
    own = row_label(piece) if piece.kind == "row" else label_named(piece.label) if piece.label else None
    if (own == "rejected" and _COUNT.fullmatch(point.said)) or (own == "decision" and _AGAINST_IT.match(point.said)):
        own = None
    if inherited == "rejected" and own in {"options", "evidence"}:
        return inherited  # "Option B" or "Evidence" under "Rejected" is still rejected.
    if inherited in {"options", "rejected"} and own in {"cause", "decision", "open"} and not _stands_out(point):
        return inherited  # The "Fix:" or "Risk:" of one option is not the session's.
    if inherited in {"cause", "decision"} and own == "options":
        return inherited
    if own or not point.is_prose:
        return own or inherited
    if inherited == "rejected" and piece.kind == "prose":
        # "Ruled out: DNS. The real cause is …" goes on to something else.
        if (own := _in_words(point, before, None)) in {"cause", "decision"}:
            return own
        return None if before and before.label != "rejected" else inherited
    if inherited == "plan" and piece.parent and piece.parent.kind == "item":
        return inherited
    if inherited == "options" and point.thought.label != "hypothesis" and _asserts(wording.DECISION, point.said):
        return "decision"
    return (_in_words(point, before, inherited) or inherited) if inherited in _LOOSE else inherited


def _stands_out(point: Point) -> bool:
    """Tell whether a label inside a list of options opens a paragraph of its own, and so ends them."""
    piece, parent = point.piece, point.piece.parent
    if piece.kind == "item" or (parent and parent.kind == "item"):
        return False
    is_under_one = (
        parent is not None
        and not (is_bare_label(parent) and names_several(parent.label))
        and label_named(parent.label) != "rejected"
    )
    return not (is_under_one and _DESCRIBES_AN_OPTION.search(piece.label))


def _in_words(point: Point, before: Point | None, inherited: Label | None) -> Label | None:
    said = point.said
    if said.endswith(("?", "？")):
        return "open" if inherited == "summary" else None
    is_opening = point.thought.position in {GOAL, 1}
    names_problem = not (is_opening or (before and before.is_proposal)) and _asserts(wording.PROBLEM, said)
    if names_problem or _asserts(wording.CAUSE, said):
        return "cause"
    if _asserts(wording.DECISION, said):
        return "decision"
    if wording.SUMMARY.search(said):
        return "summary"
    if wording.UNKNOWN.search(said):
        return "open"
    if inherited != "plan" and wording.RULE.search(said):
        return "constraint" if inherited != "summary" else None
    if cues.PLAN.match(said) or wording.INTENDS.search(said):
        # In a conclusion, "we'll add an index" is the decision; only "let me check" is not.
        return "plan" if inherited != "summary" or wording.LOOKS_AROUND.search(said) else None
    return None


def _asserts(cue: re.Pattern[str], said: str) -> bool:
    found = cue.search(said)
    around = f"{re.split('[:;]', said[: found.start()])[-1][-60:]} {said[found.end() :][:12]}" if found else ""
    return found is not None and not wording.NOT_YET.search(around)


def _is_finding(point: Point) -> bool:
    if point.is_proposal or point.section not in {"facts", "conclusions"} or point.piece.kind == "heading":
        return False
    return point.is_done or (bool(wording.EXPLAINS.search(point.said)) and not wording.MUSES.search(point.said))


def _lead_ins(point: Point, by_piece: dict[Piece, Point]) -> list[Piece]:
    """List what the point stands under, up to the label that put it in its section."""
    shown = []
    for piece in point.piece.ancestors[:_ANCESTORS_SHOWN]:
        label = label_named(piece.label) if piece.label else None
        # The section's name says as much as a heading like "Rejected".
        is_implied = is_bare_label(piece) and label in {"rejected", "constraint", "summary", "open", "plan"}
        if is_implied and (label == "summary" or _SECTIONS[label] == point.section):
            break
        if label == "rejected" and point.section != "rejected":
            break
        if piece in by_piece:
            shown.append(piece)
        if label and label != "options":
            break
    return shown
