"""What all replies share: rounding, previews and optional keys."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from pydantic.alias_generators import to_camel

Reply = dict[str, Any]


def figures(values: Any) -> Reply:
    """Return a dataclass of scores as a reply, rounded and with camelCase keys."""
    return {to_camel(name): rounded(value) for name, value in asdict(values).items()}


def rounded(value: float) -> float:
    short = round(float(value), 3)
    return int(short) if short.is_integer() else short


def drop_empty(values: Mapping[str, Any]) -> Reply:
    return {key: value for key, value in values.items() if value is not None and value not in ("", [], (), {})}


def preview(text: str, limit: int = 160) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
