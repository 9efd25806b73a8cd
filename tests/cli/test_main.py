import pytest

from tests.support import run_command
from thoughtline.errors import InputError
from thoughtline.settings import load_settings


def test_the_demo_uses_all_the_tools_on_a_scratch_store(tmp_path, models):
    result = run_command(tmp_path / "home", "demo", THOUGHTLINE_STORE=tmp_path / "mine.db", COLUMNS=110)
    assert result.returncode == 0, result.stderr
    for expected in (
        "sequential_thinking",
        "branch-thinking",
        "rat:",
        "confident at depth 3",
        "concluded with 9 steps",
        "⚠ contradiction",
        "0 contradictions open",
        "↩ recalled",
    ):
        assert expected in result.stdout
    assert 'Ruled out: "The mail provider' in " ".join(result.stdout.rpartition("Another conversation")[2].split())
    assert list(tmp_path.iterdir()) == []


def test_the_originals_demo_command_works_offline_in_an_ascii_terminal(tmp_path, offline):
    result = run_command(tmp_path, "demo", name="branch-thinking-mcp", PYTHONIOENCODING="ascii", **offline)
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


def test_flags_win_over_the_environment_which_wins_over_the_config_file(tmp_path):
    (tmp_path / "config.toml").write_text('\ufeffchecks = "off"\nproject = "file"\ntools = ["rat"]', encoding="utf-8")
    environ = {"THOUGHTLINE_HOME": str(tmp_path), "THOUGHTLINE_CHECKS": "wait", "THOUGHTLINE_PROJECT": "variable"}
    settings = load_settings({"project": "flag"}, environ)
    assert (settings.project, settings.checks, settings.tools) == ("flag", "wait", ("rat",))


@pytest.mark.parametrize(
    ("text", "message"), [("checks = ", "Cannot read"), ('chekcs = "on"', 'unknown settings: "chekcs"')]
)
def test_a_bad_config_file_is_named(tmp_path, text, message):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_settings({"home": tmp_path}, {})


def test_the_project_is_the_clients_folder_or_the_git_root(tmp_path, monkeypatch):
    (tmp_path / "repo/.git").mkdir(parents=True)
    (tmp_path / "repo/src").mkdir()
    monkeypatch.chdir(tmp_path / "repo/src")
    assert load_settings({"home": tmp_path}, {}).project == str(tmp_path / "repo")
    assert load_settings({"home": tmp_path}, {"CLAUDE_PROJECT_DIR": "/elsewhere"}).project == "/elsewhere"
