"""Write docs/reference.md from the tools' schemas and the command line's parser: python -m scripts.reference"""

import argparse
from collections.abc import Iterator
from pathlib import Path

from thoughtline.cli.parser import build_parser
from thoughtline.tools.arguments import flat_schema
from thoughtline.tools.definitions import DEFINITIONS


def _fields(schema: dict, prefix: str = "") -> Iterator[str]:
    for name, field in schema.get("properties", {}).items():
        kind = ", ".join(f"`{each}`" for each in field["enum"]) if "enum" in field else field["type"]
        required = ", required" if name in schema.get("required", []) else ""
        yield f"| `{prefix}{name}` | {kind}{required} | {field.get('description', '')} |"
        yield from _fields(field.get("items", field), f"{prefix}{name}{'[]' * ('items' in field)}.")


def _tools() -> Iterator[str]:
    described = {}
    for definition in DEFINITIONS:
        name = definition.names[0]
        yield from (f"### {name}", "", f"> {definition.description}", "")
        if (first := described.setdefault(definition.arguments, name)) != name:
            yield from (f"Its arguments are those of `{first}`.", "")
        else:
            yield from ("| Argument | Type | |", "|---|---|---|", *_fields(flat_schema(definition.arguments)), "")


def _commands(parser: argparse.ArgumentParser) -> Iterator[str]:
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from _commands(command)
            return
    settings = {
        action for group in parser._action_groups if group.title == "settings" for action in group._group_actions
    }
    own = [action for action in parser._actions if action not in settings and action.dest != "help"]
    yield f"| **`{parser.prog.removeprefix('thoughtline ')}`** | | {parser.description} |"
    for action in own:
        value = (
            "/".join(action.choices)
            if action.choices and action.option_strings
            else action.metavar or action.dest.upper()
        )
        yield f"| | `{' '.join([*action.option_strings[-1:], *[value] * (action.nargs != 0)])}` | {action.help or ''} |"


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
        "## Commands",
        "",
        "Each also takes the [settings](settings.md) that apply to it as flags.",
        "",
        "| Command | Argument | |",
        "|---|---|---|",
        *_commands(build_parser()),
    ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    (Path(__file__).parent.parent / "docs/reference.md").write_text(reference(), encoding="utf-8")
