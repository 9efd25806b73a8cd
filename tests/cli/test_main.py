import os
import re
import subprocess
import sys
from unittest.mock import Mock

import pytest

from evaluation.client import environment, executable
from tests.support import HOSTILE, run_command
from thoughtline import __version__
from thoughtline.cli.main import main
from thoughtline.errors import InputError, StoreError


def test_the_demo_uses_all_the_tools_on_a_scratch_store(tmp_path, models):
    result = run_command(tmp_path / "home", "demo", fresh=True, THOUGHTLINE_STORE=tmp_path / "mine.db", COLUMNS=110)
    assert result.returncode == 0, result.stderr
    for expected in (
        "sequential_thinking",
        "branch-thinking",
        "rat:",
        "confident at depth 4",
        "⚠ constraint",
        "comes to 135 s",
        "concluded with 9 steps",
        "⚠ contradiction",
        "0 contradictions open",
        "↩ recalled",
    ):
        assert expected in result.stdout
    assert 'Ruled out: "The mail provider' in " ".join(result.stdout.rpartition("Another conversation")[2].split())
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_the_originals_demo_command_works_offline_in_an_ascii_terminal(tmp_path, offline):
    result = run_command(tmp_path, "demo", name="branch-thinking-mcp", fresh=True, PYTHONIOENCODING="ascii", **offline)
    assert (result.returncode, "without the models" in result.stdout, "concluded" in result.stdout) == (0, True, True)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--checks", "sometimes"], 'Use one of "on", "wait", "off"'),
        (["--tools", "rat,nope"], 'The tools setting names "nope"'),
        (["--store", "mysql://user:secret@host/db"], "is a mysql:// URL"),
    ],
)
def test_a_bad_setting_stops_the_server_with_its_fix(tmp_path, flags, message):
    result = run_command(tmp_path, "serve", *flags)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr
    assert "secret" not in result.stderr


@pytest.mark.parametrize("name", ["thoughtline", "recursive-thinking-mcp"])
def test_help_and_version(tmp_path, name):
    assert run_command(tmp_path, "--version", name=name, fresh=True).stdout == f"thoughtline {__version__}\n"
    result = run_command(tmp_path, "-h", name=name)
    assert (result.returncode, result.stdout.startswith(f"Usage: {name} ")) == (0, True)


@pytest.mark.parametrize("arguments", [["--help"], ["serve"]])
def test_starting_imports_no_command_body(tmp_path, arguments):
    imported = run_command(tmp_path, *arguments, fresh=True, PYTHONPROFILEIMPORTTIME=1).stderr
    assert "thoughtline.settings" in imported
    assert not re.findall(r"\| +(?:thoughtline.engine|thoughtline.cli.console|sqlalchemy|numpy|rich)$", imported, re.M)


@pytest.mark.parametrize(
    "arguments", [[], ["token"], ["sessions", "--limit", "0"], ["show", "a", HOSTILE[3], "postgres://me:secret@db/a"]]
)
def test_a_usage_error_exits_with_2_and_is_safe_to_print(tmp_path, arguments):
    result = run_command(tmp_path, *arguments)
    assert (result.returncode, result.stdout, "Usage: thoughtline" in result.stderr) == (2, "", True)
    assert not re.search("[\x1b\x07\x9b\u202e]|secret", result.stderr)


def test_a_closed_pipe_exits_with_141_in_silence(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command, env = [executable(), "token", "list", "--json"], environment(tmp_path, PYTHONUNBUFFERED="")
    result = subprocess.run(command, env=env, stdout=writing, stderr=subprocess.PIPE, check=False)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("error", "status"), [(KeyboardInterrupt(), 130), (StoreError("full"), 3), (InputError(""), 2)]
)
def test_check_keeps_1_for_findings(tmp_path, monkeypatch, error, status):
    monkeypatch.setattr("thoughtline.cli.check.run", Mock(side_effect=error))
    monkeypatch.setattr(os, "_exit", sys.exit)
    monkeypatch.setattr(os, "environ", {})
    with pytest.raises(SystemExit) as caught:
        main(["check", "-", "--home", str(tmp_path)])
    assert caught.value.code == status


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("tok", ["token"]),
        ("serve --rat", ["--rate-limit"]),
        ("serve --checks o", ["on", "off"]),
        ("install cl", ["claude-code", "claude-desktop"]),
        ("export id --format m", ["markdown", "mermaid"]),
    ],
)
def test_the_shell_completes(tmp_path, line, offered):
    words = {"COMP_WORDS": f"thoughtline {line}", "COMP_CWORD": len(line.split())}
    result = run_command(tmp_path, _THOUGHTLINE_COMPLETE="bash_complete", **words)
    assert result.stdout.split() == [f"plain,{word}" for word in offered]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_has_a_completion_script(tmp_path, shell):
    assert f"{shell}_complete" in run_command(tmp_path, _THOUGHTLINE_COMPLETE=f"{shell}_source").stdout
