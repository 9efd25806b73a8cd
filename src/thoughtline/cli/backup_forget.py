"""thoughtline backup and thoughtline forget"""

import argparse
import re
import sys
from contextlib import closing
from datetime import datetime
from pathlib import Path

from thoughtline.cli.console import find_session, progress, require_store, say
from thoughtline.engine import Engine
from thoughtline.errors import InputError, StoreError, ThoughtlineError, short_repr
from thoughtline.graph.model import ID_PREFIX, Scope, now
from thoughtline.sessions.forget import forget_sessions
from thoughtline.sessions.record import title
from thoughtline.settings import Settings
from thoughtline.store.backends.sqlite import Sqlite
from thoughtline.text.terminal import printable

_SURE_PREFIX = 8
_DAY = 86_400_000


def backup(settings: Settings, arguments: argparse.Namespace) -> None:
    name = f"thoughtline-{datetime.now().astimezone():%Y%m%d-%H%M%S}.db"
    require_store(settings)
    target = Path(arguments.file or settings.home / "backups" / name)
    target = target / name if target.is_dir() or str(arguments.file).endswith(("/", "\\")) else target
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


def forget(settings: Settings, arguments: argparse.Namespace) -> None:
    in_bulk = bool(arguments.project or arguments.older_than)
    if sum([bool(arguments.sessions), in_bulk, arguments.scrub]) != 1:
        raise InputError("Say what to forget: session ids, or else --project NAME, --older-than DATE or both.")
    before = _moment(arguments.older_than) if arguments.older_than else None
    with closing(Engine(settings)) as engine:
        named = {name: find_session(engine, arguments.workspace, name) for name in arguments.sessions}
        ids = {session.id for session in named.values()}
        with engine.store.read() as tx:
            guessed = [
                each
                for name, each in named.items()
                if len(name) < _SURE_PREFIX and each.id.startswith((name, ID_PREFIX + name))
            ]
            titles = [f"{each.id} {short_repr(title(tx, each))}" for each in guessed]
        if titles:
            _confirm(", ".join(titles), arguments)
        if in_bulk:
            with engine.store.read() as tx:
                ids = set(tx.listing.ids(Scope(arguments.workspace, settings.named_project), written_before=before))
            if not ids:
                say("No session matches. `thoughtline sessions` shows their projects and dates.")
                return
            where = f"the project {short_repr(settings.named_project)}" if settings.named_project else "all projects"
            _confirm(f"{_counted(len(ids))} from {where}", arguments)
        with progress("Erasing"):
            forget_sessions(engine, arguments.workspace, ids)
    say(f"Erased {_counted(len(ids))}. Backups and exports made earlier are not touched.")


def _counted(count: int) -> str:
    return f"{count:,} session{'s' * (count != 1)}"


def _confirm(what: str, arguments: argparse.Namespace) -> None:
    if arguments.yes:
        return
    if not sys.stdin.isatty():
        raise InputError(f"This would erase {what} for good. Add --yes to do it.")
    print(printable(f"Erase {what} for good? [y/N] "), end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in {"y", "yes"}:
        raise ThoughtlineError("Nothing was erased.")


def _moment(text: str) -> int:
    if days := re.fullmatch(r"([0-9]{1,5}) ?d(?:ays?)?", text):
        return now() - int(days[1]) * _DAY
    try:
        return round(datetime.fromisoformat(text).astimezone().timestamp() * 1000)
    except (ValueError, OverflowError):
        raise InputError(
            f"--older-than is {short_repr(text)}. Give a date like 2026-01-31, or an age like 90d."
        ) from None
