"""thoughtline backup and thoughtline forget"""

import re
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path

from thoughtline.cli.console import counted, find_session, progress, require_store, say
from thoughtline.engine import Engine
from thoughtline.errors import InputError, StoreError, ThoughtlineError, short_repr
from thoughtline.graph.model import ID_PREFIX, Scope, now
from thoughtline.sessions.forget import forget_sessions
from thoughtline.sessions.lookup import ids_in, title
from thoughtline.settings import Names, Settings
from thoughtline.store.backends.sqlite import Sqlite

_SURE_PREFIX = 8
_DAY = 86_400_000


def backup(settings: Settings, file: str | None) -> None:
    name = f"thoughtline-{datetime.now().astimezone():%Y%m%d-%H%M%S}.db"
    require_store(settings)
    target = Path(file or settings.home / "backups" / name)
    target = target / name if target.is_dir() or str(file).endswith(("/", "\\")) else target
    if target.exists():
        raise InputError(f"{target} exists, and was left alone. Give another name.")
    partial = target.with_name(f"{target.name}.partial")
    with closing(Engine(settings)) as engine:
        database = engine.store.database
        if not isinstance(database, Sqlite):
            raise InputError("This command copies SQLite files. Back up PostgreSQL with pg_dump.")
        try:
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            partial.unlink(missing_ok=True)
            partial.touch(mode=0o600)
            with progress("Copying") as update:
                database.back_up(partial, lambda done, total: update(completed=done, total=total))
            partial.rename(target)
        except OSError as error:
            raise ThoughtlineError(f"Cannot write {target}: {error.strerror}. Give another place.") from error
        except StoreError as error:
            partial.unlink(missing_ok=True)
            raise ThoughtlineError(
                f"Cannot copy the store to {target} ({error.__cause__}). Nothing was changed."
            ) from error
    print(target)


def forget(
    settings: Settings, names: Names, project: str | None, age: str | None, workspace: str, scrub: bool, yes: bool
) -> None:
    in_bulk = bool(project or age)
    if sum([bool(names), in_bulk, scrub]) != 1:
        raise InputError("Say what to forget: session ids, or else --project NAME, --older-than DATE or both.")
    before = _moment(age) if age else None
    with closing(Engine(settings)) as engine:
        named = {name: find_session(engine, workspace, name) for name in names}
        ids = {session.id for session in named.values()}
        titles = [
            f"{session.id} {short_repr(title(engine, session))}"
            for name, session in named.items()
            if len(name) < _SURE_PREFIX and session.id.startswith((name, ID_PREFIX + name))
        ]
        if titles and not yes:
            _confirm(", ".join(titles))
        if in_bulk:
            ids = set(ids_in(engine, Scope(workspace, settings.named_project), written_before=before))
            if not ids:
                say("No session matches. `thoughtline sessions` shows their projects and dates.")
                return
            where = f"the project {short_repr(settings.named_project)}" if settings.named_project else "all projects"
            if not yes:
                _confirm(f"{counted(len(ids), 'session')} from {where}")
        with progress("Erasing"):
            forget_sessions(engine, workspace, ids)
    say(f"Erased {counted(len(ids), 'session')}. Backups and exports made earlier are not touched.")


def _confirm(what: str) -> None:
    if not sys.stdin.isatty():
        raise InputError(f"This would erase {what} for good. Add --yes to do it.")
    say(f"Erase {what} for good? [y/N] ", end="")
    if sys.stdin.readline().strip().lower() not in {"y", "yes"}:
        raise ThoughtlineError("Nothing was erased.")


def _moment(text: str) -> int:
    if days := re.fullmatch(r"([0-9]{1,5}) ?d(?:ays?)?", text):
        return now() - int(days[1]) * _DAY
    try:
        return round(datetime.fromisoformat(text).astimezone().timestamp() * 1000)
    except (ValueError, OverflowError):
        raise InputError(f"--older-than is {short_repr(text)}. Give a date (2026-01-31) or an age (90d).") from None
