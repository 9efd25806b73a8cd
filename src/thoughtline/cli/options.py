"""The Click classes that the commands are declared with."""

import re
from collections.abc import Callable, Iterable
from pkgutil import resolve_name
from typing import Any

import click

from thoughtline.settings import PATHS, SETTINGS, SWITCHES, Reach, choices, flag, load_settings, names_within


class Command(click.Command):
    """Takes the settings within `reach` as flags. Passes on `settings`, and the flags in `raw` as they were typed.

    `body`, a "module:function" of this package, is imported and called in place of the decorated function.
    """

    def __init__(
        self, *args: Any, body: str = "", reach: Reach = Reach.COMMANDS, raw: Iterable[str] = (), **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.params += map(_setting_option, names_within(reach))
        self._body, self._raw = body, raw

    def invoke(self, ctx: click.Context) -> Any:
        flags = {name: ctx.params.pop(name) for name in SETTINGS if name in ctx.params}
        ctx.params |= {name: flags[name] for name in flags if name in self._raw}
        ctx.params["settings"] = load_settings(flags, environ=ctx.obj)
        return resolve_name(f"{__package__}.{self._body}")(**ctx.params) if self._body else super().invoke(ctx)


class WordsCommand(Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # A leading space keeps Click from reading "-1" or "-x y" as a flag.
        return super().parse_args(ctx, [re.sub(r"^(?=-[\d.]|-[^=]* )", " ", word) for word in args])


class Group(click.Group):
    command_class = Command
    group_class = type


class LazyChoice(click.Choice[str]):
    """A choice among names that are loaded only when needed."""

    def __init__(self, load: Callable[[], Iterable[str]], normalize: Callable[[str], str] = str) -> None:
        self._load, self._normalize, self.case_sensitive = load, normalize, True

    @property
    def choices(self) -> tuple[str, ...]:  # type: ignore[override]
        return tuple(self._load())

    def normalize_choice(self, choice: object, ctx: click.Context | None) -> str:
        return self._normalize(str(choice))


def _setting_option(name: str) -> click.Option:
    return click.Option(
        [flag(name)],
        type=click.Path(readable=False) if name in PATHS else None,
        is_flag=name in SWITCHES,
        metavar=SETTINGS[name].metavar or "|".join(choices(name)),
        help=f"{SETTINGS[name].description}.",
        shell_complete=None if name in PATHS else click.Choice(choices(name)).shell_complete,
    )
