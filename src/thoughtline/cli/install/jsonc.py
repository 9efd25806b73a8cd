"""Sets one value in JSON that may have comments and trailing commas, leaving every other character as it is."""

import json
import re
from collections.abc import Sequence
from typing import Any

_STRING = r'"(?>(?:[^"\\\n]|\\.)*)"'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*+|/\*.*?\*/", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*+[\]}}])")
_NEXT = re.compile(r"[\s,:]*")


def _blanked(text: str, pattern: re.Pattern[str]) -> str:
    """Put spaces in place of each match but a string, so that offsets stay true."""
    return pattern.sub(lambda found: found[0] if found[0][0] == '"' else re.sub(r"[^\n]", " ", found[0]), text)


def _strict(text: str) -> str:
    return _blanked(_blanked(text, _COMMENT), _TRAILING_COMMA)


def parse(text: str) -> Any:
    """Read the text, or raise a ValueError that names the line."""
    return json.loads(_strict(text)) if _strict(text).strip() else {}


def with_value(text: str, path: Sequence[str], value: Any) -> str:
    """Set the value at `path`, making objects as needed. The text must parse, and hold only objects on the path."""
    if not _strict(text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    strict = _strict(text)
    unit = found[1] if (found := re.search(r'\n([ \t]+)"', strict)) else "  "
    start = strict.index("{")
    for depth, key in enumerate(path, 1):
        members, close = _members(strict, start)
        if key not in members:
            for inner in reversed(path[depth:]):
                value = {inner: value}
            entry = f"\n{unit * depth}{json.dumps(key)}: {_written(value, unit, depth)}\n{unit * (depth - 1)}"
            last = max((end for _, end in members.values()), default=None)
            if last is None:
                return text[:close].rstrip() + entry + text[close:]
            comma = "" if "," in _blanked(text, _COMMENT)[last:close] else ","
            return text[:last] + comma + text[last:close].rstrip() + entry + text[close:]
        start, end = members[key]
    return text[:start] + _written(value, unit, len(path)) + text[end:]


def _members(strict: str, start: int) -> tuple[dict[str, tuple[int, int]], int]:
    """Find where each value of the object at `start` lies, and where the object closes."""
    decoder, members = json.JSONDecoder(), {}

    def skip(at: int) -> int:
        return _NEXT.match(strict, at).end()  # type: ignore[union-attr]

    at = skip(start + 1)
    while strict[at] != "}":
        key, at = decoder.raw_decode(strict, at)
        members[key] = (skip(at), decoder.raw_decode(strict, skip(at))[1])
        at = skip(members[key][1])
    return members, at


def _written(value: Any, unit: str, depth: int) -> str:
    return json.dumps(value, indent=unit, ensure_ascii=False).replace("\n", "\n" + unit * depth)
