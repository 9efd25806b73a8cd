"""Write the reference, the table of settings and the branch tool's list of commands: python -m scripts.reference"""

import importlib
from collections.abc import Iterator
from pathlib import Path

import click

from thoughtline.cli.commands import cli
from thoughtline.settings import SETTINGS, SWITCHES, Reach, Settings, choices, flag, names_within, variable
from thoughtline.tools import definitions
from thoughtline.tools.arguments import flat_schema
from thoughtline.tools.commands.registry import COMMANDS
from thoughtline.tools.definitions import COMMAND_USAGE

DOCS = Path(__file__).parent.parent / "docs"
_BEGIN, _END = "<!-- Made by python -m scripts.reference -->", "<!-- End of the table -->"


def _fields(schema: dict, prefix: str = "") -> Iterator[str]:
    for name, field in schema.get("properties", {}).items():
        kind = ", ".join(f"`{value}`" for value in field["enum"]) if "enum" in field else field["type"]
        required = ", required" if name in schema.get("required", []) else ""
        yield f"| `{prefix}{name}` | {kind}{required} | {field.get('description', '')} |"
        yield from _fields(field.get("items", field), prefix + name + ("[]." if "items" in field else "."))


def _tools() -> Iterator[str]:
    described = {}
    for definition in definitions.DEFINITIONS:
        name = definition.names[0]
        yield from (f"### {name}", "", f"> {definition.description}", "")
        if (first := described.setdefault(definition.arguments, name)) != name:
            yield from (f"Its arguments are those of `{first}`.", "")
        else:
            yield from ("| Argument | Type | |", "|---|---|---|", *_fields(flat_schema(definition.arguments)), "")


def command_usage() -> str:
    """List the commands as the branch tool's description does."""
    return "; ".join(f"{name}({command.usage})" if command.usage else name for name, command in COMMANDS.items()) + "."


def _branch_commands() -> Iterator[str]:
    yield from ("| Command | Arguments | Effect | |", "|---|---|---|---|")
    for name, command in COMMANDS.items():
        arguments = ", ".join(f"`{field}`" for field in flat_schema(command.arguments)["properties"])
        yield f"| `{name}` | {arguments} | {command.effect} | {command.run.__doc__} |"


def _usage(parameter: click.Parameter, context: click.Context) -> str:
    value = parameter.make_metavar(context).replace("|", "/")
    if not isinstance(parameter, click.Option):
        return value
    flags = ", ".join(parameter.opts)
    return flags if parameter.is_flag else f"{flags} {value.strip('[]')}"


def _commands(command: click.Command, *path: str) -> Iterator[str]:
    if isinstance(command, click.Group):
        for name, inner in command.commands.items():
            yield from _commands(inner, *path, name)
        return
    yield f"| **`{' '.join(path)}`** | | {command.help} |"
    for parameter in command.params:
        if parameter.name not in names_within(Reach.COMMANDS):
            yield f"| | `{_usage(parameter, click.Context(command))}` | {parameter.help or ''} |"


def _settings() -> Iterator[str]:
    yield from ("| Flag | Variable | Meaning | Values | Default |", "|---|---|---|---|---|")
    for name in names_within(Reach.VARIABLE):
        field = Settings.model_fields[name]
        spelt = f"`{flag(name)}`" if name in names_within(Reach.SERVE) else ""
        values = ", ".join(f"`{word}`" for word in choices(name) or [SETTINGS[name].metavar or "N"])
        if field.is_required() or name == "project":
            default = "[see below](#defaults)"
        elif field.annotation is bool:
            default = "`off`" if name in SWITCHES else "`on`"
        else:
            default = f"`{field.default}`" if field.default else "unset"
        yield f"| {spelt} | `{variable(name)}` | {SETTINGS[name].description} | {values} | {default} |"


def settings_page() -> str:
    """Give docs/settings.md with a current table between its markers."""
    page = (DOCS / "settings.md").read_text(encoding="utf-8")
    return "\n".join([page[: page.index(_BEGIN)] + _BEGIN, "", *_settings(), "", page[page.index(_END) :]])


def reference() -> str:
    lines = [
        "# Reference",
        "",
        "Made by `python -m scripts.reference`. See also [tools](tools.md) and [commands](command-line.md).",
        "",
        "## Tools",
        "",
        "The descriptions are what the agent reads.",
        "",
        *_tools(),
        "## Branch commands",
        "",
        "Their replies are on [their own page](commands.md).",
        "",
        *_branch_commands(),
        "",
        "## Commands",
        "",
        "Each also takes the [settings](settings.md) that apply to it as flags.",
        "",
        "| Command | Argument | |",
        "|---|---|---|",
        *_commands(cli),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    COMMAND_USAGE.write_text(command_usage() + "\n", encoding="utf-8")
    importlib.reload(definitions)  # The branch tool's description holds that file.
    (DOCS / "reference.md").write_text(reference(), encoding="utf-8")
    (DOCS / "settings.md").write_text(settings_page(), encoding="utf-8")
