"""Bearer tokens, of which only a hash is kept."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, insert, select, update

from thoughtline.store.backends.prepared import Prepared
from thoughtline.store.schema import tokens

_TOKENS = select(tokens.c.id, tokens.c.workspace, tokens.c.created_at, tokens.c.revoked_at)
_BY_DIGEST = Prepared(_TOKENS.where(tokens.c.digest == bindparam("digest")))
_ANY = Prepared(select(tokens.c.id).limit(1))


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    workspace: str
    created_at: int
    revoked_at: int | None = None


class Tokens:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, token: Token, digest: bytes) -> None:
        row = {"id": token.id, "workspace": token.workspace, "created_at": token.created_at, "digest": digest}
        self._connection.execute(insert(tokens), row)

    def find(self, digest: bytes) -> Token | None:
        row = _BY_DIGEST.first(self._connection, {"digest": digest})
        return Token(**row) if row else None

    def exist(self) -> bool:
        """Revoked ones count: revoking the last token must not open the server to all."""
        return _ANY.first(self._connection, {}) is not None

    def all(self) -> list[Token]:
        return [Token(*row) for row in self._connection.execute(_TOKENS.order_by(tokens.c.created_at))]

    def revoke(self, token: str, at: int) -> None:
        live = (tokens.c.id == token) & tokens.c.revoked_at.is_(None)
        self._connection.execute(update(tokens).where(live).values(revoked_at=at))
