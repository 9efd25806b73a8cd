"""What a source of recorded reasoning is, and what it yields."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class ToolCall:
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Item:
    line: int
    content: str | ToolCall
    """A step in plain words, or a recorded call of one of our tools."""
    chain: int = 0
    """Items with different numbers here never join one session."""


@dataclass(frozen=True, slots=True)
class Source:
    """A file format that holds reasoning. Both functions take a file's name and its text."""

    accepts: Callable[[str, str], bool]
    read: Callable[[str, str], Iterable[Item]]
