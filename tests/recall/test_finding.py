"""Finding sessions by time and by id, in pages; and which of them are worth a note."""

import json

import pytest

from tests.support import GARDEN, LATENCY, InProcess, error_of, on_real_models, recorded, run_here, wire
from thoughtline.graph.model import now
from thoughtline.recall import digests

DAY = 86_400_000


def stored(tools, text, days_ago):
    at = now() - days_ago * DAY
    events = [{"type": "thought", "at": at, "id": "0" * 16, "tool": "sequential", "number": 1, "text": text}]
    return tools.command(
        "import", data={"thoughtline": {"version": 1, "tool": "sequential", "at": at, "events": events}}
    )["sessionId"]


def ids(reply):
    return [each["sessionId"] for each in reply.get("results", reply.get("sessions"))]


@pytest.mark.parametrize("query", [None, "pool"])
@pytest.mark.parametrize("all_projects", [False, True])
def test_since_and_before(checked, query, all_projects):
    old = stored(checked, "The pool leaks, among many other things that go wrong in the night.", 30)
    recent = [stored(checked, f"pool {number}", 1) for number in range(60)]

    def found(**when):
        return ids(checked.call("recall", query=query, allProjects=all_projects, **when))

    assert found(before="7d") == found(since="2001-01-31", before="2w") == [old]
    assert set(found(since="7d")) < set(recent)
    assert found(since="12h") == []


@pytest.mark.parametrize(
    ("when", "fix"), [({"since": "last week"}, "Give a date"), ({"since": "1d", "before": "7d"}, "Swap")]
)
def test_a_bad_time_says_how_to_give_one(tools, when, fix):
    assert fix in error_of(tools.call, "recall", **when)


def test_the_command_line_takes_times_and_pages(tmp_path, capsys):
    with wire(tmp_path) as server:
        old, new = (stored(server, "The pool leaks.", days) for days in (30, 1))

    def run(*arguments):
        return json.loads(run_here(capsys, tmp_path, *arguments, "--json").out)

    assert [each["id"] for each in run("sessions", "--since", "7d")["sessions"]] == [new]
    assert [each["session"]["id"] for each in run("search", "pool", "--before", "7d")["results"]] == [old]
    pages = [run("search", "pool", "--limit", "1", "--offset", offset) for offset in (0, 1)]
    assert [(page["results"][0]["session"]["id"], page["nextOffset"]) for page in pages] == [(new, 1), (old, None)]


def test_an_id_finds_its_session_in_any_project_of_the_workspace(tools):
    session = tools.step(GARDEN[0], 1)["sessionId"]
    elsewhere, foreign = InProcess(tools.toolbox), InProcess(tools.toolbox, workspace="theirs")
    for query in (session, session[:9], session[3:], f"what did {session} decide?"):
        assert (ids(elsewhere.call("recall", query=query)), ids(foreign.call("recall", query=query))) == ([session], [])


def test_pages_of_results_give_each_session_once(checked):
    sessions = {
        stored(checked, f"The pool leaks{' badly' * (number % 7)} on host {number}.", 1) for number in range(43)
    }
    found, cursor = [], "0"
    while cursor:
        page = checked.call("recall", query="pool leaks badly", cursor=cursor)
        found, cursor = found + ids(page), page.get("nextCursor")
    assert sorted(found) == sorted(sessions)


def test_a_session_of_plans_alone_gives_no_note_and_hides_no_solved_one(checked):
    checked.chain([LATENCY[0], "Let me read the traces.", "Start tool actions now."], conclude=True)
    assert "recalled" not in checked.step(LATENCY[0], 1, sessionId="second")
    solved = recorded(checked, [LATENCY[0], "Cause: a dropped index."])
    assert [note["sessionId"] for note in checked.step(LATENCY[0], 1, sessionId="third")["recalled"]] == [solved]


@on_real_models
def test_the_english_embedder_matches_other_languages_by_words_only(tmp_path, fakes):
    with wire(tmp_path, THOUGHTLINE_CHECKS="wait") as server:
        steps = ["夜间导出任务超时。约束：不能重启数据库。", "结论：原因是 `orders.created_at` 缺少索引。"]
        session = recorded(server, steps)
        assert "recalled" not in server.step("登录页面的按钮颜色在深色模式下看不清。", 1, sessionId="colour")
        assert session not in ids(server.call("recall", query="按钮颜色"))
        assert server.step("夜间导出任务又超时了。", 1, sessionId="again")["recalled"][0]["sessionId"] == session


def test_a_digest_is_stored_once_and_never_outlives_a_change(checked, monkeypatch):
    session = recorded(checked, [LATENCY[0], "Cause: a dropped index."])

    def text():
        return checked.call("recall", query="checkout")["results"][0]["text"]

    assert "dropped index" in text()
    with monkeypatch.context() as patch:
        patch.delattr(digests, "summarise")
        assert "dropped index" in text()
    checked.command("retract", session, quote="dropped index", reason="It is still there.")
    assert "dropped index" not in text()
