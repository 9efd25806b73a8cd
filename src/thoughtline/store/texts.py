"""Content-addressed text: stored once per workspace, however often it is said."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import bindparam, select

from thoughtline.store.schema import texts
from thoughtline.store.sql import Queries, among

_FIND = select(texts.c.id).where(texts.c.workspace == bindparam("workspace"), texts.c.digest == bindparam("digest"))
_BODIES = select(texts.c.id, texts.c.body).where(among(texts.c.id, "ids"))


def _address(workspace: str, body: str) -> dict[str, object]:
    return {"workspace": workspace, "digest": hashlib.sha256(body.encode()).digest()}


class Texts(Queries):
    def find(self, workspace: str, body: str) -> int | None:
        return self._sql.execute(_FIND, **_address(workspace, body)).scalar()

    def intern(self, workspace: str, body: str) -> int:
        address = _address(workspace, body)
        return int((self._sql.insert_new(texts, body=body, **address) or self._sql.execute(_FIND, **address).one()).id)

    def read(self, ids: Iterable[int]) -> dict[int, str]:
        wanted = set(ids)
        return dict(self._sql.tuples(_BODIES, ids=wanted)) if wanted else {}
