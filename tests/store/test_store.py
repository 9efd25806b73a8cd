"""What holds on either database."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.support import GARDEN, LATENCY, InProcess, contents, error_of, wire


def test_every_acknowledged_thought_survives_a_kill_in_mid_stream(tmp_path):
    thoughts = [f"step {number}" for number in range(1, 201)]
    with wire(tmp_path) as server:
        session = server.step(thoughts[0], 1)["sessionId"]
        for number, thought in enumerate(thoughts[1:], 2):
            server.request(
                "tools/call", name="sequential_thinking", arguments={"thought": thought, "thoughtNumber": number}
            )
        replies = [server.receive() for _ in range(20)]
        server.process.kill()
        replies += iter(server.receive, None)
    acknowledged = max(json.loads(reply["result"]["content"][0]["text"])["thoughtNumber"] for reply in replies)
    with wire(tmp_path) as server:
        kept = contents(server, session)
        assert len(kept) >= acknowledged > 20
        assert kept == thoughts[: len(kept)]
        assert (
            server.call("sequential_thinking", thought="on we go", sessionId=session)["thoughtNumber"] == len(kept) + 1
        )


def test_eight_processes_create_and_write_one_store(tmp_path):
    def write(index):
        own = [f"process {index}, step {number}" for number in range(1, 26)]
        for number, thought in enumerate(own, 1):
            session = servers[index].step(thought, number)["sessionId"]
            servers[index].add(thought, sessionId="common")
        return session, own

    with ExitStack() as stack, ThreadPoolExecutor(8) as pool:
        servers = [stack.enter_context(wire(tmp_path, greet=False)) for _ in range(8)]
        for server in servers:
            server.greet()
        written = dict(pool.map(write, range(8)))
        assert {session: contents(servers[0], session) for session in written} == written
        assert sorted(contents(servers[0], "common")) == sorted(text for own in written.values() for text in own)


def test_any_text_comes_back_unchanged_wherever_it_is_stored(toolbox):
    odd = "nul \0, \uffff0, 100% %s :name 'quoted' 缓存 🙂"
    tools = InProcess(toolbox, project=odd)
    session = tools.command("newSession", goal=odd)["sessionId"]
    tools.add(odd, branchId=odd, type=odd, keyPoints=[odd], sessionId=session)
    (thought,) = tools.command("history", session, branchId=odd)["thoughts"]
    assert (thought["content"], thought["type"], thought["keyPoints"]) == (odd, odd, [odd])
    assert tools.call("recall", query=odd)["results"][0]["sessionId"] == session
    assert "not a thought" in error_of(tools.command, "jumpToRelated", session, thoughtId=odd)
    assert tools.step(odd, 1, sessionId=odd)["sessionId"] == odd


def test_threads_writing_to_one_session_are_put_in_order(toolbox):
    session = InProcess(toolbox).step("start", 1)["sessionId"]

    def write(writer):
        tools = InProcess(toolbox)
        return [
            tools.call("sequential_thinking", thought=f"{writer} {n}", sessionId=session)["thoughtNumber"]
            for n in range(20)
        ]

    with ThreadPoolExecutor(6) as pool:
        assert sorted(number for own in pool.map(write, range(6)) for number in own) == list(range(2, 122))


def test_workspaces_share_no_session_alias_or_search(toolbox):
    ours, theirs = (InProcess(toolbox, workspace=name, project="same") for name in ("ours", "theirs"))
    ours.step(LATENCY[0], 1, sessionId="alias")
    theirs.step(GARDEN[0], 1, sessionId="alias")
    assert (contents(ours, "alias"), contents(theirs, "alias")) == ([LATENCY[0]], [GARDEN[0]])
    assert theirs.call("recall", query="checkout latency", allProjects=True)["results"] == []
