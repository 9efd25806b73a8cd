"""Compact JSON, and how much of it fits in a reply."""

import json
from collections.abc import Iterable
from typing import TypeVar

from thoughtline import limits

Item = TypeVar("Item")


def encode(reply: object) -> str:
    return json.dumps(reply, ensure_ascii=False, separators=(",", ":"))


def size(reply: object) -> int:
    return len(encode(reply).encode())


def fill_page(items: Iterable[Item], budget: int = limits.PAGE_BYTES) -> list[Item]:
    """As many of the items as fit, and at least one."""
    page: list[Item] = []
    for item in items:
        budget -= size(item) + 1
        if page and budget < 0:
            break
        page.append(item)
    return page
