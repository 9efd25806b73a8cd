"""Content-addressed text: stored once per workspace, however often it is said."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, select

from thoughtline.store.backends.prepared import Prepared, among
from thoughtline.store.schema import texts

_FIND = Prepared(
    select(texts.c.id).where(texts.c.workspace == bindparam("workspace"), texts.c.digest == bindparam("digest"))
)
_ADD = Prepared.inserting(texts, lambda insert: insert.on_conflict_do_nothing().returning(texts.c.id))
_BODIES = Prepared(select(texts.c.id, texts.c.body).where(among(texts.c.id, "ids")))


def _address(workspace: str, body: str) -> dict[str, object]:
    return {"workspace": workspace, "digest": hashlib.sha256(body.encode()).digest()}


def find_text(connection: Connection, workspace: str, body: str) -> int | None:
    found: int | None = _FIND.scalar(connection, _address(workspace, body))
    return found


def intern_text(connection: Connection, workspace: str, body: str) -> int:
    address = _address(workspace, body)
    return int(_ADD.scalar(connection, address | {"body": body}) or _FIND.scalar(connection, address))


def read_texts(connection: Connection, ids: Iterable[int]) -> dict[int, str]:
    wanted = set(ids)
    return {row["id"]: row["body"] for row in _BODIES.rows(connection, {"ids": wanted})} if wanted else {}
