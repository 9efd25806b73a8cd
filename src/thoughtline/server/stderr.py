"""Writing to stderr without ever blocking: some clients never read it."""

import contextlib
import logging
import os
import queue
import threading
import unicodedata

_BACKLOG = 200


def printable(text: str) -> str:
    """Show control and direction-changing characters as escapes, so that text cannot drive a terminal."""
    if text.replace("\n", "").isprintable():
        return text
    return "".join(map(_shown, text.replace("\r\n", "\n").expandtabs(4)))


def _shown(character: str) -> str:
    is_joiner = character in "\u200c\u200d"
    if character == "\n" or is_joiner or unicodedata.category(character) not in {"Cc", "Cf", "Cs", "Zl", "Zp"}:
        return character
    return character.encode("unicode_escape").decode()


class Stderr(logging.Handler):
    """Messages that arrive while the pipe is full are dropped."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.is_terminal = os.isatty(2)
        self._waiting: queue.Queue[str | None] = queue.Queue(_BACKLOG)
        self._writer = threading.Thread(target=self._drain, name="stderr", daemon=True)
        self._writer.start()

    def write(self, text: str | None) -> None:
        with contextlib.suppress(queue.Full):
            self._waiting.put_nowait(text)

    def emit(self, record: logging.LogRecord) -> None:
        self.write(printable(f"thoughtline: {self.format(record)}\n"))

    def finish(self) -> None:
        self.write(None)
        self._writer.join(timeout=0.2)

    def _drain(self) -> None:
        while (text := self._waiting.get()) is not None:
            data = text.encode("utf-8", "replace")
            with contextlib.suppress(OSError):
                while data:
                    data = data[os.write(2, data) :]
