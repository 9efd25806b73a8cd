"""Splits Markdown-like text into sentences, with their offsets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

BlockKind = Literal["prose", "item", "heading", "quotation", "code"]

_LONGEST = 600
_PASSAGE_CHARS = 400
_LINE = re.compile(r"[^\r\n]+")
_FENCE = re.compile(r"\s*+(?:(?:[-*+>]|\d{1,3}[.)])\s++)?(`{3,}+|~{3,}+)(?!.*(?:```|~~~))")
_MARKER = re.compile(
    r"\s*(?:(?P<heading>#{1,6}\s)|(?P<quotation>>)|(?P<code>\|)|(?P<item>[-*+•]\s|\d{1,3}[.)]\s|[a-z]\)\s))?\s*"
)
_BREAK = re.compile(r"`[^`]{1,200}`|(?P<stop>(?<![.!?])[.!?]{1,3}[\"'”’)*]{0,3}(?=\s)|[。！？])")
_ABBREVIATION = re.compile(r"(?:\b(?:e\.g|i\.e|vs|cf|approx|Dr|Mrs?|Ms|St|Jr|Sr|Inc|Fig|No)|(?:^|[ .])[A-Z])\.$")
_OPENER = re.compile(r"\s+(?:The|This|That|It|We|I|So|But|There|They|A|In|If)\b")
_MARKUP = re.compile(r"\*\*|`|^\[[ xX]\]\s|[✓✔✅❌⚠️]")


@dataclass(frozen=True, slots=True)
class Sentence:
    start: int
    end: int
    text: str
    """Without list markers or emphasis, on one line."""
    role: BlockKind
    lead_in: str = ""
    """For a list item, the heading or the line ending in a colon that introduces it."""


def sentences(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    lead_in = ""
    for start, end, role in _blocks(text):
        spans = _cut(text, start, end) if role == "code" else _split(text, start, end)
        for first, last in spans:
            if plain := " ".join(_MARKUP.sub("", text[first:last]).split()):
                found.append(Sentence(first, last, plain, role, lead_in if role == "item" else ""))
        if found and role in {"prose", "heading"}:
            lead_in = found[-1].text if role == "heading" or found[-1].text.endswith(":") else ""
    return found


def passages_of(text: str) -> list[str]:
    """Group the sentences a few at a time, so that the end of a long text counts as much as its start."""
    passages = [""]
    for sentence in sentences(text):
        if passages[-1] and len(passages[-1]) + len(sentence.text) > _PASSAGE_CHARS:
            passages.append("")
        passages[-1] += sentence.text + " "
    if len(passages) > 1 and len(passages[-1]) < _PASSAGE_CHARS // 8:
        passages[-2:] = ["".join(passages[-2:])]
    return [passage.rstrip() for passage in passages]


def _blocks(text: str) -> Iterator[tuple[int, int, BlockKind]]:
    """Yield each line's span and kind, joining prose that was wrapped in mid-sentence."""
    held: tuple[int, int, BlockKind] | None = None
    fenced = ""
    for line in _LINE.finditer(text):
        if (fence := _FENCE.match(line[0])) and fence[1].startswith(fenced):
            fenced = "" if fenced else fence[1]
            continue
        marker = _MARKER.match(text, line.start(), line.end())
        assert marker  # Every part of the pattern is optional.
        role: BlockKind = "code" if fenced else marker.lastgroup or "prose"  # type: ignore[assignment]
        start = line.start() if role == "code" else marker.end()
        wrapped = held and role == "prose" and held[2] in {"prose", "item"} and line.start() - held[1] <= 2
        if held and wrapped and text[start : start + 1].islower() and text[held[1] - 1] not in ".:!?":
            held = (held[0], line.end(), held[2])
            continue
        if held:
            yield held
        held = (start, line.end(), role)
    if held:
        yield held


def _split(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for found in _BREAK.finditer(text, start, end):
        if found["stop"] and not _is_abbreviation(text, start, found.end()):
            yield from _cut(text, start, found.end())
            start = found.end()
    yield from _cut(text, start, end)


def _is_abbreviation(text: str, start: int, stop: int) -> bool:
    ending = text[max(start, stop - 8) : stop]
    return bool(_ABBREVIATION.search(ending)) and (ending.endswith(("e.g.", "i.e.")) or not _OPENER.match(text, stop))


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the span without surrounding space, in pieces of bounded length so that no later step is quadratic."""
    while start < end:
        stop = end
        if end - start > _LONGEST:
            space = text.rfind(" ", start + _LONGEST // 2, start + _LONGEST)
            stop = space if space > 0 else start + _LONGEST
        piece = text[start:stop]
        if piece.strip():
            yield stop - len(piece.lstrip()), start + len(piece.rstrip())
        start = stop
