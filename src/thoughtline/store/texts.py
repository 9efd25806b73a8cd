"""Content-addressed text: stored once per workspace, however often it is said."""

import hashlib
from collections.abc import Iterable
from itertools import islice

from sqlalchemy import Connection, bindparam, insert, select

from thoughtline.store.schema import texts

_FIND = select(texts.c.id).where(texts.c.workspace == bindparam("workspace"), texts.c.digest == bindparam("digest"))
_ADD = insert(texts).returning(texts.c.id)
_BODIES = select(texts.c.id, texts.c.body).where(texts.c.id.in_(bindparam("ids", expanding=True)))


def _address(workspace: str, body: str) -> dict[str, object]:
    return {"workspace": workspace, "digest": hashlib.sha256(body.encode()).digest()}


def find_text(connection: Connection, workspace: str, body: str) -> int | None:
    found: int | None = connection.scalar(_FIND, _address(workspace, body))
    return found


def intern_text(connection: Connection, workspace: str, body: str) -> int:
    found = find_text(connection, workspace, body)
    return found or int(connection.execute(_ADD, {**_address(workspace, body), "body": body}).scalar_one())


def read_texts(connection: Connection, ids: Iterable[int]) -> dict[int, str]:
    bodies: dict[int, str] = {}
    remaining = iter(set(ids))
    while batch := list(islice(remaining, 5_000)):
        bodies.update((row.id, row.body) for row in connection.execute(_BODIES, {"ids": batch}))
    return bodies
