"""Putting a finding into words for the agent: what was seen, and one thing to do, asked where we could be wrong."""

from collections.abc import Mapping
from typing import Any

from thoughtline.errors import short_repr
from thoughtline.graph.model import RIVAL, Finding, Thought
from thoughtline.scoring.advice import name_thoughts
from thoughtline.text.words import clip

_QUOTE_CHARS = {"contradiction": 240, "circular": 160, "stale": 120, "repeat": 120, "loop": 80, "reference": 40}
_QUOTES = 8


def warning(finding: Finding, quoted: Mapping[str, Thought]) -> dict[str, Any]:
    return {
        "id": finding.id,
        "kind": finding.kind,
        "message": message(finding, quoted),
        "thoughts": quotes(finding, quoted),
        "score": finding.score,
    }


def quotes(finding: Finding, quoted: Mapping[str, Thought]) -> list[dict[str, Any]]:
    passages = finding.passages
    if len(passages) > _QUOTES:
        passages = passages[: _QUOTES // 2] + passages[-_QUOTES // 2 :]
    return [
        {
            "id": passage.thought,
            "number": quoted[passage.thought].number,
            "quote": clip(quoted[passage.thought].text[passage.start : passage.end], _QUOTE_CHARS[finding.kind]),
        }
        for passage in passages
    ]


def message(finding: Finding, quoted: Mapping[str, Thought]) -> str:
    thoughts = [quoted[passage.thought] for passage in finding.passages]
    first, last = thoughts[0], thoughts[-1]
    match finding.kind:
        case "contradiction" if finding.method == RIVAL:
            return f"Rival branches {short_repr(first.branch)} and {short_repr(last.branch)} disagree; what would decide it?"
        case "contradiction":
            return f"Can thoughts {first.number} and {last.number} both be true, or should one be revised?"
        case "repeat":
            return f"Thought {last.number} seems to repeat thought {first.number}; what would move this forward?"
        case "loop":
            return "You keep coming back to the same point: stop thinking and act on it, or give your answer."
        case "circular" if finding.method == "links":
            return f"These branches build upon each other in a ring ({name_thoughts(thoughts)}); which stands alone?"
        case "circular":
            return f"A claim seems to rest on itself ({name_thoughts(thoughts)}); what independent evidence is there?"
        case "stale":
            resting = name_thoughts(thoughts[1:])
            return f"Thought {first.number} was revised; does what rested on it in {resting} still hold?"
        case "reference" if finding.method in {"revisesThought", "branchFromThought"}:
            return f"Recorded, but {finding.method} is {finding.subject} and there is no such step; which was meant?"
        case "reference":
            return f"Recorded, but {finding.method} names {short_repr(finding.subject)}, which is no branch; is that right?"
