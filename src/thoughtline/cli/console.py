"""What the commands share: the terminal, progress bars, and finding the session that a person means."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn
from rich.text import Text

from thoughtline.engine import Engine
from thoughtline.errors import InputError, NotFoundError, join_reprs, short_repr
from thoughtline.graph.model import ID_PREFIX, Session
from thoughtline.settings import Settings, is_postgres_url
from thoughtline.text.terminal import printable


def terminal() -> Console:
    """Rich itself honours NO_COLOR."""
    return Console(highlight=False, markup=False, emoji=False)


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def say(message: str) -> None:
    """On stderr, so that stdout holds only the result."""
    print(printable(message), file=sys.stderr)


def print_json(value: object) -> None:
    # ASCII, so that no thought can drive the terminal and no locale can garble it.
    print(json.dumps(value, indent=1))


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[..., None]]:
    """Gives a function that takes `advance`, or `completed` and `total`. Drawn only on a terminal."""
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn(label), BarColumn(), MofNCompleteColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task(label, total=total)
        yield lambda **change: bar.update(task, **change)


def require_store(settings: Settings) -> None:
    """Opening a mistyped path would make an empty store, and a copy of that looks like success."""
    if not is_postgres_url(settings.store) and not Path(settings.store).is_file():
        raise InputError(f"There is no store at {settings.store}. Check --store and THOUGHTLINE_STORE.")


def find_session(engine: Engine, workspace: str, name: str) -> Session:
    with engine.store.read() as tx:
        if session := tx.routes.find(workspace, name):
            return session
        rest = name.removeprefix(ID_PREFIX)
        matches = tx.listing.ids_beginning(workspace, ID_PREFIX + rest) if rest else []
        if len(matches) == 1:
            return tx.graph.session(matches[0])
    if matches:
        raise InputError(f"{short_repr(name)} begins several ids: {join_reprs(matches, 5)}. Give more of it.")
    raise NotFoundError(
        f"No session in {engine.store.database.name} has the id {short_repr(name)}. `thoughtline sessions` lists them."
    )
