"""Writing to stderr without ever blocking: some clients never read it."""

import contextlib
import logging
import os
import queue
import threading
import time
from collections.abc import Callable

from thoughtline.text.terminal import printable

_BACKLOG = 200
_GATHERING_SECONDS = 0.02


class Stderr(logging.Handler):
    """Writes from a thread of its own. Messages that arrive while the pipe is full are dropped."""

    def __init__(self, formatter: logging.Formatter, backlog: int = _BACKLOG) -> None:
        super().__init__()
        self.setFormatter(formatter)
        self.is_terminal = os.isatty(2)
        self._waiting: queue.Queue[Callable[[], str] | None] = queue.Queue(backlog)
        self._writer = threading.Thread(target=self._drain, name="stderr", daemon=True)
        self._writer.start()

    def write(self, compose: Callable[[], str] | None) -> None:
        """Queue a message. The writer's thread composes it, so that no reply waits for that."""
        with contextlib.suppress(queue.Full):
            self._waiting.put_nowait(compose)

    def emit(self, record: logging.LogRecord) -> None:
        self.write(lambda: printable(f"{self.format(record)}\n"))

    def finish(self) -> None:
        self.write(None)
        self._writer.join(timeout=0.2)

    def _drain(self) -> None:
        while True:
            gathered = [self._waiting.get()]
            # Waking this thread for every line would cost a busy server a tenth of its time.
            time.sleep(_GATHERING_SECONDS)
            gathered += [self._waiting.get() for _ in range(self._waiting.qsize())]
            data = "".join(map(_composed, filter(None, gathered))).encode("utf-8", "replace")
            with contextlib.suppress(OSError):
                while data:
                    data = data[os.write(2, data) :]
            if None in gathered:
                return


def _composed(compose: Callable[[], str]) -> str:
    try:
        return compose()
    except Exception:  # noqa: BLE001 - a library's malformed log call must not end the log
        return ""
