"""Putting a finding into words for the agent."""

from collections.abc import Mapping
from typing import Any

from thoughtline.errors import shown
from thoughtline.graph.model import Finding, Thought
from thoughtline.language.words import clip

_QUOTE_CHARS = 160


def warning(finding: Finding, quoted: Mapping[str, Thought]) -> dict[str, Any]:
    return {
        "id": finding.id,
        "kind": finding.kind,
        "message": _message(finding),
        "thoughts": [
            {
                "id": passage.thought,
                "number": quoted[passage.thought].number,
                "quote": clip(quoted[passage.thought].text[passage.start : passage.end], _quote_chars(finding)),
            }
            for passage in finding.passages
        ],
        "score": finding.score,
    }


def _quote_chars(finding: Finding) -> int:
    return 40 if finding.kind == "reference" else _QUOTE_CHARS


def _message(finding: Finding) -> str:
    if finding.method in {"revisesThought", "branchFromThought"}:
        return f"Recorded, but {finding.method} is {finding.subject} and there is no such step. Which was meant?"
    return (
        f"Recorded, but {finding.method} names {shown(finding.subject)}, which is not a branch yet. Is the name right?"
    )
