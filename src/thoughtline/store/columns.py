"""Column types that hold the same values in both databases."""

import re
from typing import Any

from sqlalchemy import Dialect, LargeBinary, Text, TypeDecorator
from sqlalchemy.types import UserDefinedType

_ESCAPE = "\uffff"
_ESCAPED = re.compile(f"{_ESCAPE}(.)", re.DOTALL)


class _EscapedText(TypeDecorator[str]):
    """Escapes NUL, which PostgreSQL refuses in text and a thought may well quote."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace(_ESCAPE, _ESCAPE * 2).replace("\0", f"{_ESCAPE}0")

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        return value and _ESCAPED.sub(lambda found: "\0" if found[1] == "0" else found[1], value)


class HalfVector(UserDefinedType[str]):
    cache_ok = True

    def get_col_spec(self, **_: Any) -> str:
        return "halfvec(384)"


AnyText = Text().with_variant(_EscapedText(), "postgresql")
Placement = LargeBinary().with_variant(HalfVector(), "postgresql")
"""A vector in the search index: whole for pgvector to index, and in SQLite just the sign of each dimension."""
