"""Thoughts drawn in boxes, for a person reading the server's log."""

from collections.abc import Iterator

from rich.cells import cell_len, chop_cells

from thoughtline.graph.model import MAIN, Thought
from thoughtline.text.terminal import printable

_WIDTH = 96
_SHOWN_CHARS = 4_000
_BLUE, _YELLOW, _GREEN = 34, 33, 32


def box(thought: Thought, total: int, refers_to: int | None, *, colour: bool) -> str:
    count = f"{thought.number}/{total}" if total else str(thought.number)
    name = printable(thought.branch).replace("\n", " ")
    if thought.is_revision:
        tint, heading = _YELLOW, f"🔄 Revision {count}" + (f", of thought {refers_to}" if refers_to else "")
    elif thought.branch != MAIN or refers_to:
        tint, heading = _GREEN, f"🌿 Branch {count}, {name}" + (f", from thought {refers_to}" if refers_to else "")
    else:
        tint, heading = _BLUE, f"💭 Thought {count}"

    text = printable(thought.text[:_SHOWN_CHARS]).strip("\n")
    if len(thought.text) > _SHOWN_CHARS:
        text += f"\n… and {len(thought.text) - _SHOWN_CHARS:,} more characters"
    top, body = list(_wrap(heading)), [line for paragraph in text.split("\n") for line in _wrap(paragraph)]
    width = max(map(_cells, [*top, *body]))

    def paint(part: str) -> str:
        return f"\x1b[{tint}m{part}\x1b[0m" if colour else part

    def row(line: str, tinted: bool = False) -> str:
        return f"{paint('│')} {paint(line) if tinted else line}{' ' * (width - _cells(line))} {paint('│')}"

    rule = "─" * (width + 2)
    rows = [
        paint(f"┌{rule}┐"),
        *(row(line, True) for line in top),
        paint(f"├{rule}┤"),
        *map(row, body),
        paint(f"└{rule}┘"),
    ]
    return "\n".join(rows) + "\n"


def _cells(line: str) -> int:
    return len(line) if line.isascii() else cell_len(line)


def _wrap(paragraph: str) -> Iterator[str]:
    """Wrap by terminal cells, which textwrap does not count."""
    if paragraph.isascii():
        # One cell a character, so whole lines can be cut off at once.
        while len(paragraph) > _WIDTH:
            space = paragraph.rfind(" ", 1, _WIDTH + 1)
            yield paragraph[: space if space > 0 else _WIDTH]
            paragraph = paragraph[space + 1 if space > 0 else _WIDTH :]
        yield paragraph
        return
    line: list[str] = []
    used = -1
    for word in paragraph.split(" "):
        for piece in chop_cells(word, _WIDTH) if len(word) > _WIDTH // 2 else [word]:
            if used + 1 + cell_len(piece) > _WIDTH:
                yield " ".join(line)
                line, used = [], -1
            line.append(piece)
            used += 1 + cell_len(piece)
    yield " ".join(line)
