"""Writing to stderr without ever blocking: some clients never read it."""

import contextlib
import logging
import os
import queue
import threading
import time

from thoughtline.language.printable import printable

_BACKLOG = 200
_GATHERING_SECONDS = 0.02


class Stderr(logging.Handler):
    """Messages that arrive while the pipe is full are dropped."""

    def __init__(self, formatter: logging.Formatter, backlog: int = _BACKLOG) -> None:
        super().__init__()
        self.setFormatter(formatter)
        self.is_terminal = os.isatty(2)
        self._waiting: queue.Queue[str | None] = queue.Queue(backlog)
        self._writer = threading.Thread(target=self._drain, name="stderr", daemon=True)
        self._writer.start()

    def write(self, text: str | None) -> None:
        with contextlib.suppress(queue.Full):
            self._waiting.put_nowait(text)

    def emit(self, record: logging.LogRecord) -> None:
        self.write(printable(f"{self.format(record)}\n"))

    def finish(self) -> None:
        self.write(None)
        self._writer.join(timeout=0.2)

    def _drain(self) -> None:
        while (text := self._waiting.get()) is not None:
            data = text.encode("utf-8", "replace")
            with contextlib.suppress(OSError):
                while data:
                    data = data[os.write(2, data) :]
            if self._waiting.empty():
                # Waking this thread for every line would cost a busy server a tenth of its time.
                time.sleep(_GATHERING_SECONDS)
