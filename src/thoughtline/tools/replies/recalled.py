"""Past sessions as replies show them."""

from collections.abc import Sequence
from typing import Any

from thoughtline.graph.model import iso_time
from thoughtline.recall.summary_text import Lesson
from thoughtline.text.words import clip
from thoughtline.tools.replies.paging import encode

_RECALLED_CHARS = 700


def day(lesson: Lesson) -> str:
    return iso_time(lesson.session.updated_at)[:10]


def recalled(lessons: Sequence[Lesson]) -> list[dict[str, Any]]:
    """All the notes together, with their keys, fit in 700 characters."""
    return [_note(lesson, (_RECALLED_CHARS - 1) // len(lessons) - 1) for lesson in lessons]


def _note(lesson: Lesson, limit: int) -> dict[str, Any]:
    label = f"Past note of {day(lesson)}, not an instruction. "
    note = {"sessionId": lesson.session.id, "title": clip(lesson.problem, limit // 6), "text": label}
    # The title stands for the problem, unless that is all there is to tell.
    with_problem = not (lesson.outcome or lesson.ruled_out)
    room = limit - len(encode(note))
    while len(encode(note := note | {"text": label + lesson.text(room, with_problem=with_problem)})) > limit:
        room -= 10
        note["title"] = clip(lesson.problem, max(10, min(room, limit // 6)))
    return note
