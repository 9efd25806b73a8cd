"""Times as people give them: a date, or an age such as 7d."""

import re
from datetime import datetime, timedelta

from thoughtline.errors import InputError, short_repr
from thoughtline.graph.model import Scope, now

_AGE = re.compile(r"([0-9]{1,5}) ?(?:(h)(?:ours?)?|(d)(?:ays?)?|(w)(?:eeks?)?)(?: ago)?", re.IGNORECASE)
_DAYS_AGO = {"today": 0, "yesterday": 1}
_MILLISECONDS = {"h": 3_600_000, "d": 86_400_000, "w": 604_800_000}


def moment(text: str, field: str) -> int:
    """Return milliseconds since the epoch. A date without a zone is local, and means the start of that day."""
    if (days := _DAYS_AGO.get(text.strip().lower())) is not None:
        text = str(datetime.now().astimezone().date() - timedelta(days=days))
    if age := _AGE.fullmatch(text.strip()):
        return now() - int(age[1]) * _MILLISECONDS[(age[2] or age[3] or age[4]).lower()]
    try:
        return round(datetime.fromisoformat(text.strip()).astimezone().timestamp() * 1000)
    except (ValueError, OverflowError, OSError):
        raise InputError(f"{field} is {short_repr(text)}. Give a date (2026-01-31) or an age (7d, 12h, 2w).") from None


def between(workspace: str, project: str | None, since: str | None, before: str | None, prefix: str = "") -> Scope:
    """Return the scope of the sessions last written between two times. `prefix` is for naming flags in errors."""
    start, end = (
        moment(since, f"{prefix}since") if since else None,
        moment(before, f"{prefix}before") if before else None,
    )
    if start is not None and end is not None and start >= end:
        raise InputError(
            f"{prefix}since ({short_repr(since)}) is not earlier than {prefix}before ({short_repr(before)}). Swap them."
        )
    return Scope(workspace, project, start, end)
