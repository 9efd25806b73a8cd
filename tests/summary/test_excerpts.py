"""Every quoted passage is verbatim, and every cut is marked."""

import json
import re

from hypothesis import given
from hypothesis import strategies as st

from evaluation import datasets
from tests.summary.test_sections import KEYS
from tests.test_fuzz import seeded
from thoughtline.graph.model import Thought
from thoughtline.summary.excerpts import fit
from thoughtline.summary.given_up import mark_given_up
from thoughtline.summary.reading import points_of
from thoughtline.summary.weights import weigh
from thoughtline.text.outline import outline
from thoughtline.text.roles import roles

SENTENCES = [
    "The pool is full.",
    "It holds 10 connections, so requests wait.",
    "Maybe a longer timeout?",
    "Dropping that.",
    "Root cause: a leak.",
    "**Fix:** close the `rows`.",
    "Let me look.",
    "It must stay under 2 GB.",
    "Rejected:",
    "**Option A**",
    "缓存过期太快。",
]
OPENINGS = ["", "", "", "\n", "- ", "  - ", "1. ", "## ", "> ", "```\n", "| a | b |\n|---|---|\n| ", "    ", "\t"]
lines = st.tuples(st.sampled_from(OPENINGS), st.lists(st.sampled_from(SENTENCES) | st.text(max_size=4), max_size=4))
thoughts = st.tuples(st.lists(lines, max_size=9), st.sampled_from(["\n", "\r\n"])).map(
    lambda parts: parts[1].join(opening + " ".join(said) for opening, said in parts[0]).replace("…", "")
)


def assert_honest(line, text):
    """The line's parts are in the text, in order, and where one stops short of its paragraph there is a mark."""
    parts = [part.strip() for part in line.split("…")]
    starts = r"(?:^|(?<=[\r\n]))[\W\d_]*?(?:[a-z]\) +)?" if parts[0] else ""
    ends = r"[\W_]*?(?:[\r\n]|\Z)" if parts[-1] else ""
    assert re.search(starts + ".*?".join(map(re.escape, filter(None, parts))) + ends, text, re.DOTALL), (line, text)


@seeded
@given(thoughts, st.integers(20, 600))
def test_any_text_in_any_room(text, room):
    points = points_of(Thought("0", 2, 2, text))
    mark_given_up(points)
    weigh(points, {point: roles(point.said) for point in points}, is_concluded=True)
    excerpt = fit(points, room)
    assert sum(len(line.flat) + 1 for line in excerpt.lines) <= room
    for line in excerpt.lines:
        assert_honest(line.text, text)
    assert fit(points, 10**6).left_out == 0


@seeded
@given(thoughts)
def test_an_outline_loses_no_word(text):
    covered = "".join(text[piece.start : piece.end] for piece in outline(text))
    assert [covered.count(word) for word in ("pool", "leak", "缓存")] == [
        text.count(word) for word in ("pool", "leak", "缓存")
    ]


def test_whole_sessions(tools):
    for row in datasets.read_lines(datasets.CASES / "briefs.jsonl")[::4]:
        session = tools.chain(row["steps"], conclude=True)[0]["sessionId"]
        for limit in (600, 2_000):
            text, _ = tools.send("recall", {"sessionId": session, "maxChars": limit})
            brief = json.loads(text)
            assert len(text) <= limit
            for key in KEYS:
                for line, position in zip(brief.get(key, []), brief["fromThought"].get(key, []), strict=True):
                    assert_honest(line, row["steps"][position - 1])
