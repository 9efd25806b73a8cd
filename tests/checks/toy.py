"""Finds thoughts that shout. docs/architecture.md shows this file as the way to add a check."""

from thoughtline.checks.base import Check, Stage
from thoughtline.graph.kinds import Kind
from thoughtline.graph.model import new_finding, whole


def _find(check):
    if check.thought.text.isupper():
        yield new_finding("shouting", (whole(check.thought),), method="wording")


SHOUTING = Kind("shouting", lambda _, thoughts: f"Thought {thoughts[0].number} shouts; why?", outlasts_step=True)
CHECK = Check([SHOUTING], {Stage.WORDS: _find})
