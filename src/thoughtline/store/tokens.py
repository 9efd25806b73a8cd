"""Bearer tokens, of which only a hash is kept."""

from dataclasses import asdict, dataclass

from sqlalchemy import bindparam, select, update

from thoughtline.store.schema import tokens
from thoughtline.store.sql import Queries

_TOKENS = select(tokens.c.id, tokens.c.workspace, tokens.c.created_at, tokens.c.revoked_at)
_BY_DIGEST = _TOKENS.where(tokens.c.digest == bindparam("digest"))
_ANY = select(tokens.c.id).limit(1)


@dataclass(frozen=True, slots=True)
class Token:
    id: str
    workspace: str
    created_at: int
    revoked_at: int | None = None


class Tokens(Queries):
    def add(self, token: Token, digest: bytes) -> None:
        self._sql.insert(tokens, [asdict(token) | {"digest": digest}])

    def find(self, digest: bytes) -> Token | None:
        row = self._sql.execute(_BY_DIGEST, digest=digest).mappings().first()
        return Token(**row) if row else None

    def exist(self) -> bool:
        """Whether any token was ever made. Revoking the last one must not open the server to all."""
        return self._sql.execute(_ANY).first() is not None

    def all(self) -> list[Token]:
        return [Token(*row) for row in self._sql.execute(_TOKENS.order_by(tokens.c.created_at))]

    def revoke(self, token: str, at: int) -> None:
        live = (tokens.c.id == token) & tokens.c.revoked_at.is_(None)
        self._sql.execute(update(tokens).where(live).values(revoked_at=at))
