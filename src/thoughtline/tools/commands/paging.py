"""Lists that are longer than one reply."""

from collections.abc import Callable, Sequence
from typing import Annotated, TypeVar

from pydantic import Field

from thoughtline.tools.arguments import Arguments, Name
from thoughtline.tools.commands.request import Request
from thoughtline.tools.replies.base import Reply
from thoughtline.tools.replies.paging import fill_page

Item = TypeVar("Item")


class _Paged(Arguments):
    cursor: Annotated[Name, Field(pattern=r"^[0-9]{1,9}(:[0-9]{1,9})?$")] = "0"


def cursor(request: Request) -> tuple[int, int]:
    """How many items to skip, and how many characters of the next."""
    items, _, characters = request.parse(_Paged).cursor.partition(":")
    return int(items), int(characters or 0)


def more(next_cursor: str) -> Reply:
    return {"nextCursor": next_cursor, "note": "There is more: send nextCursor as data.cursor."}


def page(key: str, items: Sequence[Item], skip: int, render: Callable[[Item], Reply]) -> Reply:
    shown = fill_page(map(render, items[skip:]))
    return {key: shown} | (more(str(skip + len(shown))) if skip + len(shown) < len(items) else {})
