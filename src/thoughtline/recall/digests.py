"""Keeps each session's digest in the store, since making one takes longer than the rest of a search."""

from contextlib import suppress
from typing import NamedTuple

from thoughtline.context import Context
from thoughtline.errors import ErasedError
from thoughtline.summary.digest import digest
from thoughtline.summary.session import QUICK, summarise

VERSION = 1
LONG_CHARS, SHORT_CHARS = 520, 200


class Digest(NamedTuple):
    long: str
    short: str


class Digests:
    """Any thread may `get`. Only the indexer calls `step`."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._made: dict[str, tuple[int, Digest]] = {}
        """What searches had to make, each with the length of its session's log. The next step stores them."""
        self._due: set[str] = set()
        self._after: str | None = ""
        """How far the first pass over all sessions has come."""

    def get(self, session: str) -> Digest:
        with self._ctx.store.read() as tx:
            if stored := tx.derived.digest(session, VERSION):
                return Digest(*stored)
            length, summary = tx.log.length(session), summarise(self._ctx, tx.graph.session(session), QUICK)
        made = Digest(digest(summary, LONG_CHARS), digest(summary, SHORT_CHARS))
        self._made[session] = length, made
        return made

    def written(self, sessions: set[str]) -> None:
        if self._ctx.models.enabled:
            self._due |= sessions

    def step(self, *, sweep: bool = False) -> int:
        """Store what was made, or make the digest of a session that has concluded. Returns how many were handled.

        With `sweep`, that may be a session which this process has not seen written.
        """
        done = len(self._made)
        if not done and self._ctx.models.embedder.loaded and (session := self._next(sweep=sweep)):
            with suppress(ErasedError):
                self.get(session)
            done = 1
        while self._made:
            session, (length, made) = self._made.popitem()
            with self._ctx.store.write(durable=False) as tx:
                tx.log.hold(session)
                # Otherwise it is out of date, and may quote what has been erased since.
                if tx.log.length(session) == length:
                    tx.derived.set_digest(session, length, VERSION, *made)
        return done

    def _next(self, *, sweep: bool) -> str | None:
        with self._ctx.store.read() as tx:
            while self._due:
                if tx.outdated.undigested(VERSION, only=(session := self._due.pop())):
                    return session
            if sweep and self._after is not None:
                self._after = tx.outdated.undigested(VERSION, after=self._after)
        return self._after if sweep else None
