import re
from dataclasses import astuple
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import thoughtline
from thoughtline.scoring.text_quality import text_quality
from thoughtline.text import cues
from thoughtline.text.confidence import stated_confidence
from thoughtline.text.fingerprints import fingerprints_of
from thoughtline.text.normal_form import normal_form
from thoughtline.text.premises import supports
from thoughtline.text.statements import statements

THOUGHT = """## Findings

Let me look at `db.py`. It opens **one** connection per call, e.g. in v2.1 of the
loader. Why is that?

Next:
1. Replace the loop with a batch
2. The index on `sku` is missing

```python
x = 1  # This is code.
```
> The docs are quoted here.

Maybe the pool is too small. Die Abfrage ist nicht schnell.
"""


def test_markdown_becomes_statements_with_their_moods():
    assert [(each.mood, each.text) for each in statements(THOUGHT)] == [
        ("plan", "Let me look at db.py."),
        ("claim", "It opens one connection per call, e.g. in v2.1 of the loader."),
        ("question", "Why is that?"),
        ("plan", "Replace the loop with a batch"),
        ("claim", "The index on sku is missing"),
        ("hypothesis", "Maybe the pool is too small."),
        ("foreign", "Die Abfrage ist nicht schnell."),
    ]
    assert statements(THOUGHT)[1].standalone.startswith("Let me look at db.py. It opens")


def test_an_assertion_keeps_polarity_quantities_and_tense():
    assert normal_form("The cache isn't warm.").proposition == normal_form("the cache is warm").proposition
    assert (normal_form("The cache isn't warm.").negative, normal_form("The cache is warm.").negative) == (True, False)
    assert normal_form("It takes 1.5 s.") == normal_form("It takes 1,500 ms.")
    assert normal_form("The cache was warm.") != normal_form("The cache is warm.")


@pytest.mark.parametrize(
    "text",
    [
        "The disk filled because logs grew.",
        "Logs grew, so the disk filled.",
        "Since logs grew, the disk filled.",
        "Logs grew. Therefore the disk filled.",
        "Logs grew, which shows that the disk filled.",
        "The disk filled. We know this because logs grew.",
    ],
)
def test_reasons_are_found_in_either_direction(text):
    assert [(each.premise.lower(), each.conclusion.lower()) for each in supports(text)] == [
        ("logs grew", "the disk filled")
    ]


PIECES = [
    "because ",
    "so ",
    ". ",
    "\n",
    "- ",
    "```",
    "`",
    "**",
    "1.",
    "not ",
    "cache ",
    "confidence: ",
    "%",
    "缓",
    ", ",
    "[",
    "]",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=40).map("".join))
def test_any_text_parses_to_spans_inside_it_and_scores_in_range(text):
    for part in (*statements(text), *supports(text), *fingerprints_of(text)):
        assert 0 <= part.start <= part.end <= len(text)
    assert all(0 <= value <= 1 for value in (*astuple(text_quality(text)), stated_confidence(text) or 0))


@pytest.mark.parametrize(
    ("text", "corrects"),
    [
        ("I was wrong about the pool.", True),
        ("Correction: it is 100.", True),
        ("Wait, scratch that.", True),
        ("My earlier claim about the pool was incorrect.", True),
        ("Step 2 is wrong.", True),
        ("The log shows that the debug flag is false.", False),
        ("The first argument is wrong.", False),
        ("My error handler logs the exception.", False),
        ("Revision 42 added the index.", False),
        ("The parser will ignore that field.", False),
    ],
)
def test_a_correction_is_about_what_the_agent_said(text, corrects):
    assert bool(cues.CORRECTION.search(text)) is corrects


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 has, matches those wrongly. An atomic group does the same job."""
    sources = Path(thoughtline.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if re.search(r"(?<!\\)\)[*+?]\+", path.read_text("utf-8"))] == []
