"""Erasing sessions for good."""

from collections.abc import Collection

from thoughtline.engine import Engine
from thoughtline.errors import StoreError


def forget_sessions(engine: Engine, workspace: str, sessions: Collection[str]) -> None:
    """With no sessions it still rewrites the files, which finishes an earlier attempt."""
    if sessions:
        with engine.store.write() as tx:
            tx.erase(workspace, sessions)
    try:
        engine.store.database.scrub()
    except StoreError as error:
        raise StoreError(
            f"The sessions are deleted, but traces of them remain in the files. {error} "
            "Run `thoughtline forget --scrub` to finish."
        ) from error
