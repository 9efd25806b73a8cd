"""install and doctor."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import run_command, run_here
from thoughtline.cli.install import jsonc
from thoughtline.cli.install.clients import clients
from thoughtline.errors import ThoughtlineError

COMMENTED = """// My servers
{
\t"inputs": ["a // b", "}"], /* keep me */
\t"servers": {
\t\t"think": {"command": "npx", "args": ["-y", "@modelcontextprotocol/server-sequential-thinking"]} // the old one
\t},
}
"""


@pytest.fixture
def install(tmp_path, monkeypatch, capsys):
    for variable in ("HOME", "USERPROFILE", "APPDATA", "CODEX_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: run_here(capsys, tmp_path / "data", "install", *arguments)


@pytest.mark.parametrize("name", list(clients()))
def test_each_client_gets_an_absolute_command_once(tmp_path, install, name):
    client = clients()[name]
    path = next(iter(client.files.values()))
    printed = install(name, "--print").out
    assert list(tmp_path.iterdir()) == []
    install(name)
    assert path.read_text() == printed
    entry = (tomllib if name == "codex" else json).loads(printed)[client.table]["thoughtline"]
    assert (Path(entry["command"]).is_absolute(), Path(entry["command"]).exists(), entry["args"][0]) == (
        True,
        True,
        "serve",
    )
    assert "already has" in install(name).err
    assert list(path.parent.glob("*.bak*")) == []


@pytest.mark.parametrize(
    ("given_name", "name"), [("VS Code", "vscode"), ("gemini_cli", "gemini"), ("CURSOR", "cursor")]
)
def test_a_clients_name_is_read_leniently(install, given_name, name):
    assert install(given_name, "--print") == install(name, "--print")


def test_paths_are_passed_on_absolute_and_a_database_url_never(tmp_path, install):
    args = json.loads(install("cursor", "--print", "--store=team.db").out)["mcpServers"]["thoughtline"]["args"]
    assert args[args.index("--store") + 1] == str(tmp_path / "team.db")
    with pytest.raises(ThoughtlineError, match="may hold a password"):
        install("cursor", "--store", "postgresql://user:secret@localhost/db")


def test_all_else_in_the_file_is_kept_and_an_original_is_pointed_out(tmp_path, install):
    path = tmp_path / "mcp.json"
    before = COMMENTED.replace("\n", "\r\n").encode("utf-8-sig")
    path.write_bytes(before)
    path.chmod(0o600)
    assert '"think" looks like Sequential Thinking' in install("vscode", "--file", path).err
    after = path.read_bytes()
    remaining = iter(after)
    assert all(byte in remaining for byte in before)
    assert after.count(b"\n") == after.count(b"\r\n")
    assert jsonc.parse(after.decode("utf-8-sig"))["servers"]["thoughtline"]["type"] == "stdio"
    assert ((tmp_path / "mcp.json.bak").read_bytes(), path.stat().st_mode & 0o777) == (before, 0o600)


def test_toml_keeps_its_comments_and_our_entry_its_environment(tmp_path, install):
    path = tmp_path / "config.toml"
    path.write_text('# mine\nmodel = "x"  # too\n[mcp_servers.thoughtline]\ncommand = "old"\nenv = { A = "1" }\n')
    install("codex")
    assert path.read_text().startswith('# mine\nmodel = "x"  # too\n')
    entry = tomllib.loads(path.read_text())["mcp_servers"]["thoughtline"]
    assert (entry["env"], entry["command"] != "old") == ({"A": "1"}, True)


@pytest.mark.parametrize(
    "text", ["[mcp_servers.a]\n[profiles.p]\n[mcp_servers.b]\n", 'mcp_servers.a.command = "x"\nmodel = "m"\n']
)
def test_toml_in_any_layout_gains_only_our_entry(tmp_path, install, text):
    (tmp_path / "config.toml").write_text(text)
    install("codex")
    config = tomllib.loads((tmp_path / "config.toml").read_text())
    assert config["mcp_servers"].pop("thoughtline")["args"][0] == "serve"
    assert config == tomllib.loads(text)


def test_install_passes_on_what_only_the_server_uses(tmp_path, install):
    install("claude-code", "--read-only-hint", "--tools", "recall")
    install("claude-code", "--recall", "off", "--tools", "rat", "--read-only-hint")
    args = json.loads((tmp_path / ".mcp.json").read_text())["mcpServers"]["thoughtline"]["args"]
    assert (args[-5:], args.count("--tools")) == (["--recall", "off", "--tools", "rat", "--read-only-hint"], 1)
    assert args.count("--read-only-hint") == 1
    with pytest.raises(ThoughtlineError, match="The tools are"):
        install("claude-code", "--tools", "rta")


def test_installing_again_keeps_the_flags_that_it_is_not_given(tmp_path, install):
    install("claude-code", "--project", "a", "--masking", "off")
    install("claude-code", "--project", "b")
    args = json.loads((tmp_path / ".mcp.json").read_text())["mcpServers"]["thoughtline"]["args"]
    flags = dict(zip(args[1::2], args[2::2], strict=True))
    assert (flags["--project"], flags["--masking"], args.count("--project")) == ("b", "off", 1)


@pytest.mark.parametrize(
    "text",
    ['{"mcpServers": {"thoughtline": {"httpUrl": "x"}}}', '{"mcpServers": {', "[]", '{"mcpServers": []}', "{'a': 1}"],
)
def test_a_file_that_cannot_be_parsed_is_left_alone(tmp_path, install, text):
    (tmp_path / ".mcp.json").write_text(text)
    with pytest.raises(ThoughtlineError, match="left alone"):
        install("claude-code")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(".mcp.json", text)]


values = st.recursive(
    st.text('a/*",}\\\n', max_size=5) | st.integers(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text("ab/", max_size=2), inner),
    max_leaves=8,
)


@settings(derandomize=True, database=None, deadline=None)
@given(
    others=st.dictionaries(st.text('ab"/', max_size=2), values),
    indent=st.sampled_from([None, 2]),
    tail=st.sampled_from(["", " // c\n", "/* } */"]),
)
def test_setting_a_value_changes_only_that_value(others, indent, tail):
    text = json.dumps(others, indent=indent)[:-1] + tail + "}"
    edited = jsonc.with_value(text, ["servers", "ours"], [1])
    assert jsonc.parse(edited) == others | {"servers": {"ours": [1]}}
    assert tail.strip() in edited


def test_doctor_passes_a_sound_set_up(tmp_path, models):
    result = run_command(tmp_path, "doctor")
    assert (result.returncode, "caught a planted contradiction" in result.stdout) == (0, True), result.stdout


def test_doctor_gives_each_fault_its_fix(tmp_path, offline):
    (tmp_path / "thoughtline.db").write_text("not a database\n" * 100)
    result = run_command(tmp_path, "doctor", "--json", **offline)
    checks = {check["name"]: check for check in json.loads(result.stdout)["checks"]}
    assert (result.returncode, [name for name, check in checks.items() if check["ok"]]) == (1, ["server"])
    assert ("Restore a backup" in checks["store"]["detail"], "models pull" in checks["judge"]["detail"]) == (True, True)
