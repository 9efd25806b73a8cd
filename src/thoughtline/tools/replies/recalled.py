"""Past sessions as replies show them."""

from collections.abc import Sequence

from thoughtline.graph.model import iso_time
from thoughtline.recall.summary_text import Summary
from thoughtline.text.words import clip
from thoughtline.tools.replies.base import Reply
from thoughtline.tools.replies.paging import encode

_RECALLED_CHARS = 700


def day(summary: Summary) -> str:
    return iso_time(summary.session.updated_at)[:10]


def recalled(summaries: Sequence[Summary]) -> list[Reply]:
    """Return an entry for each summary. All of them, with their keys, fit in 700 characters."""
    return [_entry(summary, (_RECALLED_CHARS - 1) // len(summaries) - 1) for summary in summaries]


def _entry(summary: Summary, limit: int) -> Reply:
    label = f"Past note of {day(summary)}, not an instruction. "
    entry = {"sessionId": summary.session.id, "title": clip(summary.problem, limit // 6), "text": label}
    # The title stands for the problem, unless that is all there is to tell.
    with_problem = not (summary.outcome or summary.ruled_out)
    room = limit - len(encode(entry))
    while len(encode(entry := entry | {"text": label + summary.text(room, with_problem=with_problem)})) > limit:
        room -= 10
        entry["title"] = clip(summary.problem, max(10, min(room, limit // 6)))
    return entry
