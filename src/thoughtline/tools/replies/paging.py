"""Compact JSON, and how much of it fits in a reply."""

import json
from collections.abc import Iterable, Sized
from typing import TypeVar

from thoughtline import limits
from thoughtline.tools.replies.base import Reply

Item = TypeVar("Item")
CURSOR = r"^[0-9]{1,9}(:[0-9]{1,9})?$"


def encode(reply: object) -> str:
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))


def size(reply: object) -> int:
    return len(encode(reply).encode())


def fill_page(items: Iterable[Item], budget: int = limits.PAGE_BYTES) -> list[Item]:
    """Return as many of the items as fit, and at least one."""
    page: list[Item] = []
    for item in items:
        budget -= size(item) + 1
        if page and budget < 0:
            break
        page.append(item)
    return page


def split_cursor(cursor: str) -> tuple[int, int]:
    """Return how many items to skip, and how many characters of the next."""
    items, _, characters = cursor.partition(":")
    return int(items), int(characters or 0)


def next_cursor(skip: int, page: Sized, total: int) -> str | None:
    return str(skip + len(page)) if page and skip + len(page) < total else None


def thought_page(entries: Iterable[Reply], key: str, cursor: str, total: int) -> tuple[list[Reply], str | None]:
    """Fill a page with thoughts, and give the next cursor. A thought too long for a page has its `key` cut."""
    (skip, start), page = split_cursor(cursor), fill_page(entries)
    if page and (start or size(page[0]) > limits.PAGE_BYTES):
        text, length, entry = page[0][key], limits.PAGE_BYTES, page[0] | {"partial": True}
        while size(entry | {key: text[start : start + length]}) > limits.PAGE_BYTES and length > 200:
            length = length * 4 // 5
        page = [entry | {key: text[start : start + length]}]
        if start + length < len(text):
            return page, f"{skip}:{start + length}"
    return page, next_cursor(skip, page, total)
