"""Settings, from flags, then the environment, then config.toml in the data folder."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, cast, get_args

import platformdirs

from thoughtline.errors import InputError, join_reprs, short_repr

CheckMode = Literal["on", "wait", "off"]
Language = Literal["english", "multilingual"]
MEMORY_STORE = "memory"

_REQUESTS_PER_MINUTE = 12_000
_IDLE_SECONDS = 15 * 60
_CATALOGUE = "tool_catalogue"
_VARIABLES = {
    "store": "THOUGHTLINE_STORE",
    "models": "THOUGHTLINE_MODELS",
    "project": "THOUGHTLINE_PROJECT",
    "checks": "THOUGHTLINE_CHECKS",
    "language": "THOUGHTLINE_LANGUAGE",
    "recall": "THOUGHTLINE_RECALL",
    "masking": "THOUGHTLINE_MASKING",
    "tools": "THOUGHTLINE_TOOLS",
    "allowed_hosts": "THOUGHTLINE_ALLOWED_HOSTS",
    "model_idle_seconds": "THOUGHTLINE_MODEL_IDLE_SECONDS",
    "rate_limit": "THOUGHTLINE_RATE_LIMIT",
    "read_only_hint": "THOUGHTLINE_READ_ONLY_HINT",
    "disable_thought_logging": "DISABLE_THOUGHT_LOGGING",
}


@dataclass(frozen=True)
class Settings:
    home: Path
    store: str
    models: Path
    project: str = "default"
    named_project: str | None = None
    """The project if it was set. An HTTP server's own folder says nothing of its callers' projects."""
    checks: CheckMode = "on"
    language: Language = "english"
    recall: bool = True
    """Whether replies bring up earlier sessions unasked."""
    masking: bool = True
    tools: tuple[str, ...] = ()
    read_only_hint: bool = False
    disable_thought_logging: bool = False
    allowed_hosts: tuple[str, ...] = ()
    model_idle_seconds: int = _IDLE_SECONDS
    rate_limit: int = _REQUESTS_PER_MINUTE
    tool_catalogue: Mapping[str, str] = field(default_factory=dict)
    branch_thinking: Mapping[str, str] = field(default_factory=dict)
    """The environment variables of the original Branch Thinking server."""


def load_settings(flags: Mapping[str, Any] | None = None, environ: Mapping[str, str] = os.environ) -> Settings:
    flags = flags or {}
    home = _path(
        flags.get("home") or environ.get("THOUGHTLINE_HOME") or platformdirs.user_data_dir("thoughtline", False)
    )
    values = _read_config(home / "config.toml")
    for name, variable in _VARIABLES.items():
        if given := flags.get(name) or environ.get(variable, "").strip():
            values[name] = given

    named_project = _printable(str(values.get("project") or "")) or None
    return Settings(
        home=home,
        store=_store_location(str(values.get("store", home / "thoughtline.db"))),
        models=_path(values.get("models") or platformdirs.user_cache_path("thoughtline", False) / "models"),
        project=named_project or _project_folder(environ),
        named_project=named_project,
        checks=cast(CheckMode, _choice(values, "checks", get_args(CheckMode))),
        language=cast(Language, _choice(values, "language", get_args(Language))),
        recall=_choice(values, "recall", ("on", "off")) == "on",
        masking=_choice(values, "masking", ("on", "off")) == "on",
        tools=_names(values.get("tools", [])),
        allowed_hosts=_names(values.get("allowed_hosts", [])),
        rate_limit=_count(values, "rate_limit", _REQUESTS_PER_MINUTE),
        model_idle_seconds=_count(values, "model_idle_seconds", _IDLE_SECONDS),
        read_only_hint=_is_true(values.get("read_only_hint")),
        disable_thought_logging=_is_true(values.get("disable_thought_logging")),
        tool_catalogue=values.get(_CATALOGUE, {}),
        branch_thinking={name: environ[name] for name in environ if name.startswith(("BT_", "BRANCH_THINKING_"))},
    )


def _count(values: Mapping[str, Any], name: str, default: int) -> int:
    given = str(values.get(name, default))
    if not (given.isdecimal() and len(given) < 8):
        raise InputError(f"The {name} setting is {short_repr(given)}. Give a whole number, or 0 for no limit.")
    return int(given)


def _names(value: object) -> tuple[str, ...]:
    names = value if isinstance(value, list) else str(value).split(",")
    return tuple(str(name).strip() for name in names if str(name).strip())


def _choice(values: Mapping[str, Any], name: str, choices: tuple[str, ...]) -> str:
    """The first choice is the default."""
    given = str(values.get(name, choices[0])).lower()
    meant = {"true": "on", "1": "on", "false": "off", "0": "off"}.get(given, given)
    if meant not in choices:
        raise InputError(f"The {name} setting is {short_repr(given)}. Use one of {join_reprs(choices)}.")
    return meant


def _read_config(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}. Mend the file, as UTF-8 TOML, or remove it.") from error
    catalogue = values.get(_CATALOGUE, {})
    if not isinstance(catalogue, dict) or not all(isinstance(text, str) for text in catalogue.values()):
        raise InputError(f'{_CATALOGUE} in {path} must be a table of lines like name = "description".')
    known = [*_VARIABLES, _CATALOGUE]
    if unknown := sorted(values.keys() - known):
        raise InputError(f"{path} has unknown settings: {join_reprs(unknown)}. The settings are {join_reprs(known)}.")
    return values


def is_postgres_url(location: str) -> bool:
    return location.startswith(("postgresql://", "postgres://", "postgresql+psycopg://"))


def _store_location(value: str) -> str:
    if value == MEMORY_STORE or is_postgres_url(value):
        return value
    if "://" in value:
        # A URL may hold a password, so only its scheme is repeated.
        raise InputError(
            f'The store setting is a {value.partition("://")[0]}:// URL. Give a path, a postgresql:// URL or "memory".'
        )
    return str(_path(value))


def _project_folder(environ: Mapping[str, str]) -> str:
    if folder := environ.get("CLAUDE_PROJECT_DIR"):
        return _printable(folder)
    try:
        here = Path.cwd()
        root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), None)
    except OSError:
        root = None
    return _printable(str(root)) if root else "default"


def _printable(path: str) -> str:
    """Under a non-UTF-8 locale a path holds surrogates, which no database takes."""
    return os.fsencode(path).decode("utf-8", "replace")


def _path(value: object) -> Path:
    return Path(str(value)).expanduser().absolute()


def _is_true(value: object) -> bool:
    return str(value).lower() in {"true", "1", "yes", "on"}
