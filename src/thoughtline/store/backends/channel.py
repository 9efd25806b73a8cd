"""The short way to a database, past SQLAlchemy, that prepared statements take."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol


class Outcome(NamedTuple):
    rows: Sequence[Sequence[Any]]
    changed: int
    columns: Callable[[], Sequence[Sequence[Any]]]
    """Gives each column's name and the driver's code for its type."""


class Channel(Protocol):
    """Runs statements on one connection, in the order given."""

    def send(self, sql: str, values: Sequence[Any] = ()) -> None:
        """It may run only with the next `ask` or the commit, which then also raises its error."""

    def ask(self, sql: str, values: Sequence[Any] = ()) -> Outcome: ...
