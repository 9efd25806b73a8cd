"""Erasing sessions for good."""

from collections.abc import Collection

from thoughtline.context import Context
from thoughtline.errors import StoreError


def forget_sessions(ctx: Context, workspace: str, sessions: Collection[str]) -> None:
    """Erase the sessions and rewrite the files. With no sessions, that finishes an earlier attempt."""
    if sessions:
        with ctx.store.write() as tx:
            tx.erase(workspace, sessions)
    try:
        ctx.store.database.scrub()
    except StoreError as error:
        raise StoreError(
            f"The sessions are deleted, but traces of them remain in the files. {error} "
            "Run `thoughtline forget --scrub` to finish."
        ) from error
