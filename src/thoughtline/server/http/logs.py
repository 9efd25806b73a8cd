"""Formats the HTTP server's log as one JSON object a line. Nothing that an agent wrote may reach it."""

import json
import logging
import traceback
from pathlib import Path

from thoughtline.graph.model import iso_time

_OWN_WORDS = ("thoughtline", "uvicorn")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        # Other libraries' messages, and any exception's, may quote the request.
        message = record.getMessage() if record.name.startswith(_OWN_WORDS) else f"{record.module}:{record.lineno}"
        entry: dict[str, object] = {
            "time": iso_time(int(record.created * 1000)),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": message.strip(),
        }
        entry |= getattr(record, "fields", {})
        if record.exc_info and record.exc_info[0]:
            frames = traceback.extract_tb(record.exc_info[2])
            entry |= {
                "error": record.exc_info[0].__name__,
                "stack": [f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames],
            }
        return json.dumps(entry)
