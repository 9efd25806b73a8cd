import json
import subprocess
import sys
from contextlib import closing

import pytest
from mcp.shared.exceptions import MCPError

from evaluation.client import environment
from tests.fakes import FakeEmbedder, use_fakes
from tests.support import (
    GARDEN,
    LATENCY,
    InProcess,
    error_of,
    investigate,
    on_fake_and_real_models,
    on_real_models,
    serving,
    toolbox_on_fakes,
    wire,
)
from thoughtline import Thoughtline, ThoughtlineError
from thoughtline.models.catalogue import MULTILINGUAL_EMBEDDER
from thoughtline.models.download import fetch
from thoughtline.settings import Settings
from thoughtline.tools.replies.paging import encode
from thoughtline.tools.toolbox import Toolbox

AGAIN = "Ever since the last deploy, paying at checkout takes several seconds. Why is the latency so high?"
CONSTRAINTS = [
    "The budget is capped at 4,200 euros a month.",
    "Responses must arrive within 80 ms.",
    "Customer records may never leave the EU.",
    "Legal wants the logs kept for seven years.",
]


@pytest.fixture(scope="module")
def real_toolbox(tmp_path_factory, models, new_store):
    home = tmp_path_factory.mktemp("recall")
    with (
        new_store(home) as store,
        closing(Toolbox(Settings(home=home, store=store, models=models, checks="wait"))) as toolbox,
    ):
        yield toolbox


@pytest.fixture(scope="module")
def fake_toolbox(tmp_path_factory, new_store):
    home = tmp_path_factory.mktemp("recall")
    with new_store(home) as store, closing(toolbox_on_fakes(home, store)) as toolbox:
        yield toolbox


@pytest.fixture
def agent(request, which_models):
    """In a project of its own."""
    return InProcess(request.getfixturevalue(f"{which_models}_toolbox"))


@pytest.fixture
def again(which_models):
    """The problem of `investigate` once more. The fakes know it only by its own words."""
    return AGAIN if which_models == "real" else "After deploy 812, checkout latency rose to 4 s. Why?"


def found(tools, query, **more):
    return [each["sessionId"] for each in tools.call("recall", query=query, **more)["results"]]


@on_fake_and_real_models
def test_a_search_by_meaning_gives_the_lesson(agent, which_models):
    session = investigate(agent)
    agent.chain(GARDEN)
    query = "paying got sluggish following a release" if which_models == "real" else "checkout latency after a deploy"
    reply = agent.call("recall", query=query)
    (result,) = reply["results"]
    assert (result["sessionId"], result["title"], result["status"]) == (session, LATENCY[0], "concluded")
    assert result["text"].startswith(f"Problem: {LATENCY[0]} Concluded: {LATENCY[2]} Ruled out: ")
    assert '"The CDN may be serving stale assets." (Purging the CDN changed nothing.)' in result["text"]
    assert "4 replicas" not in result["text"]
    assert "not instructions" in reply["note"]


def test_what_was_given_up_never_comes_back_as_current(tools):
    session = tools.step("The leak is in the zebra cache.", 1)["sessionId"]
    tools.step("The leak is in the session pool.", 2, revisesThought=1)
    tools.step("Perhaps the giraffe worker holds it.", 3, branchId="worker")
    tools.command("setState", session, branchId="worker", state="dead_end")
    (result,) = tools.call("recall", query="zebra")["results"]
    assert (result["title"], result["status"]) == ("The leak is in the session pool.", "unfinished")
    current, _, given_up = result["text"].partition("Ruled out:")
    assert ("zebra" in result["text"], "giraffe" in current, "giraffe" in given_up) == (False, False, True)
    brief = tools.call("recall", sessionId=session)
    assert "giraffe" in brief.pop("rejected")[0]
    assert not {"zebra", "giraffe"} & set(json.dumps(brief).split())


@pytest.mark.parametrize(
    ("query", "exact", "near"),
    [
        ("ERR_POOL_7731", "It fails with ERR_POOL_7731 at night.", "ERR_POOL_7732 is the pool error, err 7731."),
        ("api/user.py", "See src/api/user.py, line 3.", "The user api is in user/api.py, for each api user."),
        ("parseDate", "The bug is in parseDate.", "We parse each date, and parse the date again."),
        ("reset by peer", "curl says: Connection reset by peer.", "The peer was reset, and reset its peer."),
        ("缓存", "我们发现缓存过期太快。", "数据存在磁盘上，速度缓慢。"),
        ("接続", "データベースへの接続が切れる。", "続けて直接話す。"),
    ],
)
@on_fake_and_real_models
def test_identifiers_errors_and_unspaced_scripts_match_exactly(agent, query, exact, near):
    first, _ = (agent.step(text, 1, nextThoughtNeeded=False)["sessionId"] for text in (exact, near))
    assert found(agent, query)[0] == first


@pytest.mark.parametrize("query", ['"', "pool AND", "NEAR(pool", "pool*", "-pool", "a:b | !c & (", "'; --", "%_\\"])
def test_a_query_is_never_syntax(tools, query):
    session = tools.step("The pool is exhausted.", 1)["sessionId"]
    assert found(tools, query) == ([session] if "pool" in query else [])


def test_the_lesson_is_the_answer_that_stood(tools):
    def summary():
        return tools.call("recall", query="limit")["results"][0]["text"]

    session = tools.step("The limit is 100.", 1)["sessionId"]
    for number in (2, 3):
        tools.step(f"The limit is {number}00.", number, revisesThought=1)
    assert (summary().startswith("Problem: The limit is 300."), "200" in summary()) == (True, False)
    tools.add("Raise it to 400.", type="conclusion", sessionId=session)
    for number in range(25):
        tools.add(f"The upload does not work for file {number}.", branchId="aside")
    assert ("Concluded: Raise it to 400." in summary(), "upload" in summary()) == (True, False)

    tools.call("recursive_thinking", action="start", task="Pick a cache.", config={"maxDepth": 2})
    for response in ("Use Redis. [confidence: 0.7]", "Use a dict. [confidence: 0.3]"):
        final = tools.call("recursive_thinking", action="iterate", response=response)
    assert final["iterations"] == ["Use Redis.", "Use a dict."]
    assert tools.call("recall", query="cache")["results"][0]["text"].endswith("Noted: Use Redis. Stopped unsure.")


def test_a_revised_opening_still_says_what_the_problem_was(tools):
    session = tools.step("The CSV export drops its last row. The cause is an off-by-one.", 1)["sessionId"]
    tools.step("The loop is correct.", 2, revisesThought=1)
    tools.add("Exports fail at night. Perhaps the disk fills up.", branchId="disk", sessionId=session)
    tools.command("setState", state="dead_end", reason="It is half empty.")
    brief = tools.call("recall", sessionId=session)
    assert brief["goal"] == '"The CSV export drops its last row." (since revised) The loop is correct.'
    assert brief["rejected"] == ['"… Perhaps the disk fills up." (It is half empty.)']


@on_fake_and_real_models
def test_a_session_whose_opening_is_disputed_keeps_a_title(agent):
    agent.chain(
        ["The queue's visibility timeout is 30 seconds.", "The visibility timeout on that queue is five minutes."]
    )
    assert agent.call("recall")["sessions"][0]["title"].startswith("(no longer held) \"The queue's visibility timeout")


@on_fake_and_real_models
def test_a_hypothesis_is_not_taken_for_something_ruled_out(agent):
    agent.add("The queue redelivers because the timeout is too short.", type="hypothesis", branchId="queue")
    session = agent.add("The queue timeout is the cause; raise it to 120 s.", type="conclusion")["sessionId"]
    assert "rejected" not in agent.call("recall", sessionId=session)


def test_one_long_session_does_not_crowd_out_the_others(tools):
    short = tools.step("A word on the pool, and on much else besides.", 1)["sessionId"]
    for number in range(1, 150):
        long = tools.step(f"pool {number}", number)["sessionId"]
    assert found(tools, "pool") == [long, short]


def test_a_small_project_is_found_beside_a_large_one(toolbox):
    large, small = InProcess(toolbox), InProcess(toolbox)
    large.chain([f"The pool, take {number}." for number in range(40)])
    session = small.step("The pool is exhausted.", 1)["sessionId"]
    small.step(GARDEN[0], 1)
    assert found(small, "pool") == [session]


@on_fake_and_real_models
def test_projects_are_apart_unless_asked(agent):
    session = agent.step("The okapi importer drops every second row of the spreadsheet.", 1)["sessionId"]
    other = InProcess(agent.toolbox)
    assert found(other, "okapi importer") == []
    assert found(other, "okapi importer", allProjects=True)[0] == session
    assert other.call("recall")["sessions"] == []
    assert "recalled" not in other.step("The okapi importer drops every second row of the spreadsheet.", 1)


@pytest.mark.parametrize(
    "opening",
    [
        lambda tools, text: tools.step(text, 1),
        lambda tools, text: tools.step(text, 1, "rat"),
        lambda tools, text: tools.call("recursive_thinking", action="start", task=text),
        lambda tools, text: tools.add(text),
        lambda tools, text: tools.command("newSession", goal=text),
    ],
    ids=["sequential", "rat", "recursive", "branch", "goal"],
)
@on_fake_and_real_models
def test_an_opening_in_any_tool_is_reminded_of_the_dead_end(agent, opening, again):
    session = investigate(agent)
    recalled = opening(InProcess(agent.toolbox, project=agent.caller.project), again)["recalled"]
    assert [note["sessionId"] for note in recalled] == [session]
    assert ("not an instruction" in recalled[0]["text"], "Purging the CDN" in recalled[0]["text"]) == (True, True)
    assert len(encode(recalled)) <= 700


@on_fake_and_real_models
def test_rat_recalls_at_each_step_but_each_note_once_and_never_itself(agent, again):
    session = investigate(agent)
    replies = agent.chain([GARDEN[0], GARDEN[1], again, LATENCY[1], GARDEN[2]], "rat")
    assert [[note["sessionId"] for note in reply.get("recalled", [])] for reply in replies] == [
        [],
        [],
        [session],
        [],
        [],
    ]


@on_fake_and_real_models
def test_a_setting_turns_unasked_recall_off(server, again):
    investigate(server)
    assert "recalled" not in server.step(again, 1)


@on_fake_and_real_models
def test_an_opening_that_came_before_the_model_is_looked_up_later(tmp_path, offline, fakes, again):
    with serving(tmp_path, **offline) as server:
        past = investigate(server)
        opened = server.step(again, 1)
        assert "recalled" not in opened
        assert "by words" in server.call("recall", query="checkout")["checks"]
    with serving(tmp_path, fakes=fakes, THOUGHTLINE_CHECKS="wait") as server:
        assert (
            server.step("I will look at the graphs.", 2, sessionId=opened["sessionId"])["recalled"][0]["sessionId"]
            == past
        )


@on_real_models
def test_a_brief_keeps_the_constraints_of_a_long_session(agent):
    steps = [f"Run {number} of the importer read its file in {number + 20} seconds." for number in range(24)]
    steps[0] = "Design the new customer search service."
    steps[3::6] = CONSTRAINTS
    steps[5], steps[22] = "Uploads must stay under 10 MB.", "Uploads must stay under 25 MB."
    steps[12] = "Elasticsearch is ruled out, because nobody on the team can operate it."
    steps[20] = "It is still unclear who owns the synonym list."
    session = agent.chain(steps)[0]["sessionId"]
    text, _ = agent.send("recall", {"sessionId": session})
    brief = json.loads(text)
    assert len(text) <= 2_000
    assert (brief["goal"], brief["nextThoughtNumber"], brief["status"]) == (steps[0], 25, "unfinished")
    assert {*CONSTRAINTS, steps[22]} <= set(brief["constraints"])
    assert "10 MB" not in json.dumps(brief["constraints"])
    assert (steps[12] in brief["rejected"], steps[20] in brief["open"]) == (True, True)
    for limit in (200, 400, 900):
        assert len(agent.send("recall", {"sessionId": session, "maxChars": limit})[0]) <= limit


@on_fake_and_real_models
def test_the_fifth_prompt_is_small_and_keeps_the_constraints(agent):
    filler = " ".join(f"Trial {n} of the prototype read its sample file in {n + 20} seconds." for n in range(16))
    responses = [f"{filler} {each} We will use design {n}." for n, each in enumerate(CONSTRAINTS)]
    reply = agent.call("recursive_thinking", action="start", task="Design the search service.", config={"maxDepth": 9})
    for response in responses:
        reply = agent.call("recursive_thinking", action="iterate", response=response, confidence=0.5)
    assert [
        each for each in ["Design the search service.", *CONSTRAINTS, "design 3"] if each not in reply["prompt"]
    ] == []
    assert len(reply["prompt"]) <= 0.3 * len("".join(responses))


def test_the_full_thoughts_and_the_latest_sessions_come_in_pages(tools):
    thoughts = ["short", "长" * 9_000, *(f"{number} " + "word " * 200 for number in range(20))]
    session = tools.chain(thoughts)[0]["sessionId"]
    read, cursor = {}, "0"
    while cursor:
        text, _ = tools.send("recall", {"sessionId": session, "cursor": cursor})
        assert len(text.encode()) < 8_500
        page = json.loads(text)
        for each in page["thoughts"]:
            read[each["id"]] = read.get(each["id"], "") + each["text"]
        cursor = page.get("nextCursor")
    assert list(read.values()) == thoughts
    tools.step("A later problem.", 1)
    first = tools.call("recall", limit=1)
    second = tools.call("recall", limit=1, cursor=first["nextCursor"])
    assert {page["sessions"][0]["title"] for page in (first, second)} == {"A later problem.", "short"}
    assert "nextCursor" not in second
    assert "cursor is" in error_of(tools.call, "recall", cursor="next")
    assert "not a known session" in error_of(tools.call, "recall", sessionId="nope")


def test_sessions_are_resources(server):
    session = investigate(server)
    listed = {each.name: each for each in server.run(server.client.list_resources).resources}
    assert listed[session].title == LATENCY[0]
    brief = json.loads(server.run(server.client.read_resource, listed[session].uri).contents[0].text)
    assert LATENCY[2] in brief["conclusions"]
    with pytest.raises(MCPError, match="not a known session"):
        server.run(server.client.read_resource, "thoughtline://sessions/nope")


def test_what_another_process_has_just_written_is_found(tmp_path):
    with wire(tmp_path) as writer, wire(tmp_path) as reader:
        assert found(reader, "seedlings") == []
        session = writer.step(GARDEN[0], 1)["sessionId"]
        writer.process.kill()
        assert found(reader, "seedlings") == [session]


class HyphenBlindEmbedder(FakeEmbedder):
    """Its vectors have nothing to do with the other fake's, and it finds what a search by words cannot."""

    id = "hyphen-blind"

    def embed(self, texts):
        return -super().embed([text.replace("-", "") for text in texts])


def test_another_embedder_indexes_again_and_each_uses_only_its_own_vectors(tmp_path, monkeypatch):
    with Thoughtline(home=tmp_path, checks="off") as memory:
        sessions = [memory.think(text)["sessionId"] for text in (LATENCY[0], GARDEN[0])]
    split = "to-mato seed-lings green-house yel-low"
    for embedder, query, expected in [
        (FakeEmbedder(), "tomato seedlings", sessions[1:]),
        (HyphenBlindEmbedder(), split, sessions[1:]),
        (FakeEmbedder(), split, []),
    ]:
        with monkeypatch.context() as patch:
            use_fakes(patch.setattr, embedder)
            with Thoughtline(home=tmp_path, checks="wait") as memory:
                assert [result["sessionId"] for result in memory.search(query)] == expected


@pytest.mark.multilingual
def test_another_embedder_indexes_again_and_searches_across_languages(tmp_path, models):
    fetch(MULTILINGUAL_EMBEDDER, models)
    with Thoughtline(home=tmp_path, checks="off") as memory:
        sessions = [memory.think(text)["sessionId"] for text in (LATENCY[0], GARDEN[0])]
    for language, query in [("english", "fertiliser for plants"), ("multilingual", "温室里的番茄叶子变黄了")]:
        with Thoughtline(home=tmp_path, checks="wait", language=language) as memory:
            assert [each["sessionId"] for each in memory.search(query)] == sessions[1:]


def test_the_python_api(tmp_path):
    with Thoughtline(home=tmp_path, checks="off", project="scripts") as memory:
        session = memory.think(LATENCY[0])["sessionId"]
        assert memory.think(LATENCY[2], session, concludes=True)["thoughtNumber"] == 2
        assert memory.think(GARDEN[0])["sessionId"] != session
        assert [each["sessionId"] for each in memory.search("inventory.sku")] == [session]
        assert memory.brief(session)["conclusions"] == [LATENCY[2]]
        memory.forget(session)
        assert memory.search("inventory.sku") == []
        with pytest.raises(ThoughtlineError, match="not a known session"):
            memory.think("more", "mistyped")
    with pytest.raises(ThoughtlineError, match='Unknown settings: "stroe"'):
        Thoughtline(stroe="memory")


SCRIPTS = {
    "closed while the judge loads": "with memory: memory.think(FIRST)",
    "never closed": "memory.think(FIRST)",
    "used after the main thread has ended": (
        "def late(): threading.main_thread().join(); "
        "assert memory.think(SECOND, memory.think(FIRST)['sessionId'], concludes=True)['warnings']; print('warned')\n"
        "threading.Thread(target=late).start()"
    ),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script_ends_cleanly_whatever_the_models_are_doing(tmp_path, models, name):
    is_late = "main thread" in name
    opening = (
        "import threading; from thoughtline import Thoughtline\n"
        f"memory = Thoughtline(checks={'wait' if is_late else 'on'!r})\n"
        "FIRST, SECOND = 'The pool holds 10 connections. It is shared.', 'There are fifty connections in the pool.'\n"
    )
    command = [sys.executable, "-c", opening + SCRIPTS[name]]
    ended = subprocess.run(command, env=environment(tmp_path), capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr, ended.stdout) == (0, "", "warned\n" * is_late)
