"""Reading files as people save them."""

import json
import re
import sys
from pathlib import Path
from typing import Any

from thoughtline import limits
from thoughtline.errors import InputError

_FENCED_JSON = re.compile(
    r"^[ \t]*(`{3,}+|~{3,}+)[ \t]*(?:json[cl5]?|ndjson)?[ \t]*\n(?=\s*+[\[{])", re.MULTILINE | re.IGNORECASE
)
_SPACE = re.compile(r"[\s\ufeff\x1a]*")


def read_text(name: str) -> str:
    """Read a file, or stdin for `-`, with line ends normalised."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            too_large = name != "-" and Path(name).stat().st_size > limits.IMPORT_FILE_BYTES
            raw = b"" if too_large else file.read(limits.IMPORT_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error
    if too_large or len(raw) > limits.IMPORT_FILE_BYTES:
        raise InputError(f"{name} is larger than the import limit of 200 MB.")
    try:
        text = raw.decode(json.detect_encoding(raw))
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this is not UTF-8 or UTF-16 text. Save the file as UTF-8.") from error
    if not text.strip():
        raise InputError(f"{name} is empty.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def unfenced(text: str) -> str:
    """Return the JSON in the text's code fences, on its original lines; or the text, if it has no such fence."""
    kept, at = [], 0
    while not text.lstrip().startswith(("{", '["', "[{", "[\n")) and (fence := _FENCED_JSON.search(text, at)):
        closing = re.compile(rf"^[ \t]*{fence[1]}|\Z", re.MULTILINE).search(text, fence.end())
        assert closing  # The end of the text closes a fence too.
        kept += ["\n" * text.count("\n", at, fence.end()), text[fence.end() : closing.start()]]
        at = closing.end()
    return "".join(kept) or text


def json_values(name: str, text: str) -> list[tuple[int, Any]]:
    """Parse one JSON value or several in a row, each with the line that it starts on."""
    decoder, values, at, line = json.JSONDecoder(), [], 0, 1
    while (start := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", at, start)
        try:
            value, at = decoder.raw_decode(text, start)
            json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name}, line {error.lineno}, column {error.colno}: this is not whole JSON ({error.msg}). "
                "Mend it there, or save the file again."
            ) from error
        except UnicodeEncodeError as error:
            raise InputError(f"{name}, line {line}: a \\u escape is half a character. Remove it.") from error
        except (RecursionError, ValueError) as error:
            raise InputError(f"{name}, line {line}: the JSON is nested too deeply, or has a huge number.") from error
        values.append((line, value))
        line += text.count("\n", start, at)
    return values
