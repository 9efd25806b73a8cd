"""Reads the structure of a Markdown text: its sentences, rows and code, each with what it stands under."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from thoughtline.text.sentences import Sentence, sentences

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

PieceKind = Literal["heading", "prose", "item", "row", "quotation", "code"]

_ANCESTORS = 8
_LINE_END = re.compile(r"\r\n?|\n")
_BOLD_LINE = re.compile(r"\W{0,4}?(\*\*|__)(?:(?!\1).){1,120}\1:?")
_BOLD_LABEL = re.compile(r"\W{0,4}?\*\*([^*]{1,60})\*\*")
_PLAIN_LABEL = re.compile(r"([^:：]{1,50}?) ?(?::\s|：| [-–—] |—)")
_CELL_BREAK = re.compile(r"(?<!\\)\|")


@dataclass(frozen=True, slots=True, eq=False)
class Piece:
    start: int
    end: int
    text: str
    """Without list markers or emphasis, on one line."""
    kind: PieceKind
    """A line in bold, or a sentence that ends in a colon, counts as a heading, as does a table's first row."""
    block: int
    """Where its line starts. The sentences of a paragraph or a list item share it."""
    parent: "Piece | None"
    """Its heading or lead-in, the start of its list item, or the labelled sentence that it follows."""
    label: str = ""
    """A heading's text, or a prefix such as "Fix"."""

    @property
    def cells(self) -> list[str]:
        return [cell.strip() for cell in _CELL_BREAK.split(self.text.strip("| "))]

    @property
    def ancestors(self) -> list["Piece"]:
        """The nearest few, the nearest first."""
        found: list[Piece] = []
        piece = self.parent
        while piece and len(found) < _ANCESTORS:
            found.append(piece)
            piece = piece.parent
        return found


@lru_cache(maxsize=64)
def outline(text: str) -> tuple[Piece, ...]:
    reader = _Reader(text)
    for token in _parser().parse(text):
        reader.read(token)
    return tuple(reader.pieces)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Agents indent prose and underline nothing, and what looks like HTML is more often a type or a placeholder.
    unused = ["code", "lheading", "html_block", "reference", "inline", "text_join"]
    # Past its limit of nesting, the parser drops the text.
    return MarkdownIt("commonmark", {"maxNesting": 200}).enable("table").disable(unused)


class _Reader:
    def __init__(self, text: str) -> None:
        self.pieces: list[Piece] = []
        self._text = text
        self._lines = [0, *(found.end() for found in _LINE_END.finditer(text)), len(text)]
        self._headings: list[tuple[str, Piece]] = []
        self._open: list[Piece | None] = []
        """What governs inside each open list, item and table."""
        self._lead: Piece | None = None
        """A lead-in that waits for its block."""
        self._code_lead: Piece | None = None
        """The lead-in of the code just read, which holds for more code too."""
        self._is_first = False
        """Whether what comes next opens an item or a table, and so governs the rest of it."""
        self._after_list = False
        self._quoted = 0

    def read(self, token: "Token") -> None:
        start, end = (self._lines[line] for line in token.map or (0, 0))
        match token.type:
            case "heading_open":
                self._heading(token.tag, start, end)
            case "paragraph_open":
                self._paragraph(start, end)
            case "fence":
                self._lead = self._lead or self._code_lead
                self._whole(start, end, "code")
                self._lead, self._code_lead = None, self._lead
                return
            case "tr_open":
                row = self._whole(start, end, "heading" if self._is_first else "row")
                if self._is_first:
                    self._open[-1], self._is_first = row, False
            case "bullet_list_open" | "ordered_list_open" | "list_item_open" | "table_open":
                self._open.append(self._governor)
                self._lead, self._is_first = None, True
            case "bullet_list_close" | "ordered_list_close" | "list_item_close" | "table_close":
                self._open.pop()
                self._lead, self._is_first, self._after_list = None, False, True
            case "blockquote_open" | "blockquote_close":
                self._quoted += token.nesting
        self._code_lead = None

    @property
    def _section(self) -> Piece | None:
        return self._headings[-1][1] if self._headings else None

    @property
    def _governor(self) -> Piece | None:
        return self._lead or (self._open[-1] if self._open else self._section)

    def _whole(self, start: int, end: int, kind: PieceKind) -> Piece:
        raw = self._text[start:end]
        first, last = end - len(raw.lstrip()), start + len(raw.rstrip())
        self.pieces.append(Piece(first, last, " ".join(raw.replace("**", "").split()), kind, start, self._governor))
        return self.pieces[-1]

    def _heading(self, level: str, start: int, end: int) -> None:
        while self._headings and self._headings[-1][0] >= level:
            self._headings.pop()
        if said := sentences(self._text[start:end]):
            text = " ".join(sentence.text for sentence in said)
            piece = Piece(start + said[0].start, start + said[-1].end, text, "heading", start, self._section, text)
            self.pieces.append(piece)
            self._headings.append((level, piece))
        self._lead, self._after_list = None, False

    def _paragraph(self, start: int, end: int) -> None:
        raw = self._text[start:end]
        if self._after_list and not self._open and not self._lead and not raw.lstrip().startswith("**"):
            # A remark after "Rejected: a, b, c" is not one more thing that was rejected.
            self._headings.clear()
        for at, line in enumerate(_by_line(raw)):
            is_unindented = raw[line[0].start - 1 : line[0].start] in {"\n", "\r"}
            if at and self._open and is_unindented:
                # Markdown counts such a line to the item above it. Its writer went on after the list.
                self._open[:] = [self._section] * len(self._open)
                self._line(start, line)
                self._open[:] = [self._governor] * len(self._open)
            else:
                self._line(start, line)
        if self.pieces and self._lead is not self.pieces[-1]:
            self._lead = None

    def _line(self, offset: int, line: list[Sentence]) -> None:
        block, first = offset + line[0].start, len(self.pieces)
        is_bold = _BOLD_LINE.fullmatch(self._text, block, offset + line[-1].end)
        if is_bold and not self._is_first:
            self._lead = None
        parent = above = self._governor
        for sentence in line:
            start, end = offset + sentence.start, offset + sentence.end
            leads = sentence is line[-1] and bool(is_bold or sentence.text.endswith((":", "：")))
            kind: PieceKind = "quotation" if self._quoted else "heading" if leads else sentence.role
            prefix = _BOLD_LABEL.match(self._text, start, end) or _PLAIN_LABEL.match(sentence.text)
            label = sentence.text if leads else prefix[1] if prefix else ""
            if leads and sentence is line[0] and above is self._lead and above and above.text.endswith(":"):
                # Two lead-ins in one paragraph stand side by side, unless one follows the other directly.
                is_nested = above.parent is not None and above.parent.text.endswith(":")
                parent = above if above is self.pieces[-1] and not is_nested else above.parent
            elif prefix and line[0].role != "item":
                parent = above
            self.pieces.append(piece := Piece(start, end, sentence.text, kind, block, parent, label))
            if (sentence is line[0] and sentence.role == "item") or (label and line[0].role != "item"):
                parent = piece
        if self._is_first:
            self._open[-1], self._is_first = self.pieces[first], False
        if self.pieces[-1].kind == "heading":
            self._lead = self.pieces[-1]


def _by_line(text: str) -> list[list[Sentence]]:
    said = sentences(text)
    lines = [[first] for first in said[:1]]
    for before, sentence in pairwise(said):
        if _LINE_END.search(text, before.end, sentence.start):
            lines.append([])
        lines[-1].append(sentence)
    return lines
