"""Fits points into a given room, as lines that are verbatim and have every cut marked."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from thoughtline.graph.model import Thought
from thoughtline.summary.points import Point, Section
from thoughtline.text.outline import Piece

CUT = "…"
SECTIONS: tuple[Section, ...] = get_args(Section)

_NEVER_EMPTY = {"conclusions", "rejected"}
_SHORTEST_CUT = 40
_MISSES = 60
_FILLER = 0.2
"""Lighter points are shown only if all others are."""
_ITEM_NUMBER = re.compile(r"\b(?:\d{1,3}|[a-z])[.)] $")


@dataclass(frozen=True, slots=True)
class Line:
    section: Section
    thought: Thought
    pieces: tuple[Piece, ...]
    text: str
    is_pinned: bool = False

    @property
    def flat(self) -> str:
        return " ".join(self.text.split())


@dataclass(frozen=True, slots=True)
class Excerpt:
    lines: list[Line]
    """By section, and then in the order they were said."""
    left_out: int
    """How many points did not fit."""

    def of(self, section: Section) -> list[Line]:
        return [line for line in self.lines if line.section == section]


def fit(
    points: Iterable[Point],
    room: int,
    cost: Callable[[Line], int] = lambda line: len(line.flat) + 1,
    heading_cost: Callable[[Section], int] = lambda _: 0,
) -> Excerpt:
    """Take the weightiest points that fit. Only a pinned one, or a main section's first, is cut in mid-sentence."""
    wanted = sorted((point for point in points if point.weight > 0), key=lambda point: -point.weight)
    lines: dict[tuple[int, int, Section], Line] = {}
    shown: dict[tuple[int, Piece], Section] = {}
    sections: set[Section] = set()
    pins_left, misses = sum(point.is_pinned for point in wanted), 0
    for point in wanted:
        is_shown = shown.get((point.thought.position, point.piece))
        # What was quoted only as another point's context still gets the label that the agent gave it.
        if is_shown and (
            is_shown == point.section or point.section not in _NEVER_EMPTY or point.piece.kind == "heading"
        ):
            continue
        if misses > _MISSES or (misses and point.weight < _FILLER):
            continue
        pieces = {point.piece, *point.needs}
        key = point.thought.position, min(piece.block for piece in pieces), point.section
        old = lines.get(key)
        line = _line(
            point, pieces.union(old.pieces if old else ()), is_pinned=point.is_pinned or bool(old and old.is_pinned)
        )
        free = room + (cost(old) if old else 0) - (0 if point.section in sections else heading_cost(point.section))
        share = free // max(pins_left, 1)
        pins_left -= point.is_pinned
        opens = not lines or (point.section in _NEVER_EMPTY and point.section not in sections)
        if cost(line) > share and not old and (point.is_pinned or opens):
            line = _shortened(point, line, share, cost)
        if cost(line) > free:
            misses += 1
            continue
        lines[key], room = line, free - cost(line)
        sections.add(point.section)
        shown |= {(point.thought.position, piece): point.section for piece in line.pieces}
    ordered = sorted(lines, key=lambda key: (SECTIONS.index(key[2]), key))
    left_out = sum((point.thought.position, point.piece) not in shown for point in wanted)
    return Excerpt([lines[key] for key in ordered], left_out)


def quote(point: Point, pieces: Sequence[Piece]) -> str:
    """Quote pieces of the point's thought, in order, and mark what is missing from their paragraphs and lists."""
    text, every = point.thought.text, point.outline
    first, last = every.index(pieces[0]), every.index(pieces[-1])
    before, after = every[first - 1] if first else None, next(iter(every[last + 1 :]), None)
    parts = [f"{CUT} "] if before and before.block == pieces[0].block else []
    following = dict(zip(every[first:last], every[first + 1 : last + 1], strict=True))
    start = _start(text, pieces[0])
    for piece, then in zip(pieces, [*pieces[1:], None], strict=True):
        if then is None or following[piece] is not then:
            parts += [text[start : piece.end], f" {CUT} " if then else ""]
            start = _start(text, then) if then else 0
    goes_on = after and (after.block == pieces[-1].block or not set(pieces).isdisjoint(after.ancestors))
    return "".join(parts) + (f" {CUT}" if goes_on else "")


def _start(text: str, piece: Piece) -> int:
    """Take in a list item's number, by which later steps refer to it."""
    number = _ITEM_NUMBER.search(text, max(0, piece.start - 6), piece.start) if piece.start == piece.block else None
    return number.start() if number else piece.start


def _line(point: Point, pieces: Iterable[Piece], *, is_pinned: bool) -> Line:
    ordered = tuple(sorted(pieces, key=lambda piece: piece.start))
    text = point.frame[0] + quote(point, ordered) + point.frame[1]
    return Line(point.section, point.thought, ordered, text, is_pinned)


def _shortened(point: Point, line: Line, room: int, cost: Callable[[Line], int]) -> Line:
    """Cut what comes before the point to its first words, and then the point's own end."""
    first, text = line.pieces[0], line.text
    if first is not point.piece and first.end - first.start > _SHORTEST_CUT and point.section != "rejected":
        opening = point.thought.text[first.start : first.start + _SHORTEST_CUT].rstrip()
        text = f"{point.frame[0]}{opening}{CUT} {quote(point, [point.piece]).removeprefix(f'{CUT} ')}"
        line = replace(line, text=text, pieces=(point.piece,))
    while (excess := cost(line) - room) > 0 and len(text) > _SHORTEST_CUT:
        text = text[: max(len(text) - excess, len(text) // 2, _SHORTEST_CUT + 1) - 1].rstrip(f" {CUT}")
        line = replace(line, text=text + CUT)
    return line
