"""Every source. The first that accepts a file reads it."""

from thoughtline.errors import InputError
from thoughtline.sources import plain_text, tool_calls
from thoughtline.sources.base import Item
from thoughtline.sources.files import read_text

SOURCES = [tool_calls.SOURCE, plain_text.SOURCE]


def read_items(name: str) -> list[Item]:
    text = read_text(name)
    if items := list(next(source for source in SOURCES if source.accepts(name, text)).read(name, text)):
        return items
    raise InputError(f'{name} holds no reasoning. Give tool calls with a "thought", a list of steps, or text.')
