"""Where each MCP client keeps its servers."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Client:
    title: str
    files: dict[str, Path]
    """By scope, the default first."""
    table: str = "mcpServers"
    names_its_transport: bool = False


def _application_folder() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    return Path(os.environ.get("APPDATA") or os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def clients() -> dict[str, Client]:
    home, here = Path.home(), Path.cwd()
    codex = Path(os.environ.get("CODEX_HOME") or home / ".codex")
    return {
        "claude-code": Client("Claude Code", {"project": here / ".mcp.json"}),
        "claude-desktop": Client(
            "Claude Desktop", {"user": _application_folder() / "Claude/claude_desktop_config.json"}
        ),
        "cursor": Client("Cursor", {"user": home / ".cursor/mcp.json", "project": here / ".cursor/mcp.json"}),
        "vscode": Client("VS Code", {"project": here / ".vscode/mcp.json"}, "servers", names_its_transport=True),
        "codex": Client("Codex", {"user": codex / "config.toml"}, "mcp_servers"),
        "gemini": Client(
            "Gemini CLI", {"user": home / ".gemini/settings.json", "project": here / ".gemini/settings.json"}
        ),
        "windsurf": Client("Windsurf", {"user": home / ".codeium/windsurf/mcp_config.json"}),
    }
