"""Where each MCP client keeps its servers."""

import os
import sys
from pathlib import Path
from typing import NamedTuple


class Client(NamedTuple):
    title: str
    files: dict[str, Path]
    """Config files by scope, the default first."""
    table: str = "mcpServers"
    names_its_transport: bool = False
    is_toml: bool = False


def client_name(given: str) -> str:
    name = given.lower().replace("_", "-").replace(" ", "-")
    return {"vs-code": "vscode", "gemini-cli": "gemini"}.get(name, name)


def clients() -> dict[str, Client]:
    home, here = Path.home(), Path.cwd()
    codex = Path(os.environ.get("CODEX_HOME") or home / ".codex")
    apps = Path(os.environ.get("APPDATA") or os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    apps = home / "Library/Application Support" if sys.platform == "darwin" else apps
    cursor, gemini = ".cursor/mcp.json", ".gemini/settings.json"
    return {
        "claude-code": Client("Claude Code", {"project": here / ".mcp.json"}),
        "claude-desktop": Client("Claude Desktop", {"user": apps / "Claude/claude_desktop_config.json"}),
        "cursor": Client("Cursor", {"user": home / cursor, "project": here / cursor}),
        "vscode": Client("VS Code", {"project": here / ".vscode/mcp.json"}, "servers", names_its_transport=True),
        "codex": Client("Codex", {"user": codex / "config.toml"}, "mcp_servers", is_toml=True),
        "gemini": Client("Gemini CLI", {"user": home / gemini, "project": here / gemini}),
        "windsurf": Client("Windsurf", {"user": home / ".codeium/windsurf/mcp_config.json"}),
    }
