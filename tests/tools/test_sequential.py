import json

from rich.cells import cell_len

from tests.support import (
    GARDEN,
    LATENCY,
    B,
    InProcess,
    contents,
    error_of,
    kinds,
    serving,
)
from thoughtline.graph.model import Thought
from thoughtline.server.boxes import box


def test_a_quiet_reply_is_the_originals_five_keys_and_the_session(server):
    text, _ = server.send("sequential_thinking", B)
    reply = json.loads(text)
    assert len(text) <= 140
    assert len(reply.pop("sessionId")) <= 16
    assert reply == {
        "thoughtNumber": 1,
        "totalThoughts": 3,
        "nextThoughtNeeded": True,
        "branches": [],
        "thoughtHistoryLength": 1,
    }


def test_the_total_follows_the_agent_and_never_falls_below_the_step(tools):
    totals = [
        tools.step(f"step {n}", n, totalThoughts=total)["totalThoughts"] for n, total in enumerate([5, 2, 2, None], 1)
    ]
    assert totals == [5, 2, 3, 4]


def test_needs_more_thoughts_raises_a_reached_total_and_keeps_the_session_open(tools):
    assert tools.step("one", 1, totalThoughts=2, needsMoreThoughts=True)["totalThoughts"] == 2
    reply = tools.step("two", 2, totalThoughts=2, nextThoughtNeeded=False, needsMoreThoughts=True)
    assert (reply["totalThoughts"], reply["nextThoughtNeeded"]) == (3, True)


def test_a_revision_supersedes_its_target_and_keeps_it(tools):
    tools.chain(LATENCY[:2])
    tools.step("It began before the deploy.", 3, isRevision=True, revisesThought=1)
    first, second, third = tools.command("history")["thoughts"]
    assert (first["superseded"], second.get("superseded"), third["revises"]) == (True, None, first["id"])


def test_a_revision_on_a_branch_means_that_branchs_step(tools):
    tools.step("start", 1)
    for name in "ab":
        tools.step(f"idea {name}", 2, branchFromThought=1, branchId=name)
    tools.step("better a", 3, branchId="a", revisesThought=2)
    assert [tools.command("history", branchId=name)["thoughts"][0].get("superseded") for name in "ab"] == [True, None]


def test_branches_are_listed_in_order_and_steps_without_one_return_to_the_main_line(tools):
    session = tools.step("start", 1)["sessionId"]
    tools.step("pool", 2, branchFromThought=1, branchId="pool")
    tools.step("cache", 3, branchFromThought=1, branchId="cache")
    tools.step("more pool", 4, branchId="pool")
    assert tools.step("end", 5)["branches"] == ["pool", "cache"]
    assert (contents(tools, session), contents(tools, session, "pool")) == (["start", "end"], ["pool", "more pool"])


def test_a_reference_to_nothing_keeps_the_thought_and_warns_once(server):
    server.step(LATENCY[0], 1)
    reply = server.step(LATENCY[1], 2, isRevision=True, revisesThought=99, branchFromThought=42, branchId="ghost")
    assert (reply["thoughtHistoryLength"], reply["branches"], kinds(reply)) == (2, ["ghost"], ["reference"] * 2)
    assert "revisesThought is 99" in reply["warnings"][0]["message"]
    assert kinds(server.step(LATENCY[2], 3)) == []


def test_thought_one_opens_a_session_unless_it_revises_branches_or_says_the_opening_again(tools):
    session = tools.step("The problem.", 1)["sessionId"]
    tools.step("More.", 2)
    for more in ({"isRevision": True}, {"branchFromThought": 1, "branchId": "b"}):
        assert tools.step(f"Other words {more}", 1, **more)["sessionId"] == session
    assert tools.step("the  problem.", 1)["sessionId"] == session
    reply = tools.step("Another problem.", 1)
    assert (reply["sessionId"] != session, reply["thoughtHistoryLength"], reply["branches"]) == (True, 1, [])


def test_a_finished_session_takes_the_step_it_expects_but_is_not_reopened(tools):
    session = tools.step("The problem.", 1, nextThoughtNeeded=False)["sessionId"]
    assert tools.step("One more thing.", 2, nextThoughtNeeded=False)["sessionId"] == session
    assert tools.step("The problem.", 1)["sessionId"] != session


def test_a_retry_adds_no_step_even_when_an_older_session_expects_its_number(tools):
    tools.step(GARDEN[0], 1)
    session = tools.step(LATENCY[0], 1)["sessionId"]
    replies = [tools.step(LATENCY[1], 2, nextThoughtNeeded=flag) for flag in (True, False)]
    assert [(each["sessionId"], each["thoughtHistoryLength"]) for each in replies] == [(session, 2)] * 2
    assert replies[1]["nextThoughtNeeded"] is False


def test_the_same_chain_sent_twice_makes_two_whole_sessions(tools):
    for _ in range(2):
        replies = [tools.step(text, n, nextThoughtNeeded=n < len(LATENCY)) for n, text in enumerate(LATENCY, 1)]
        assert contents(tools, replies[0]["sessionId"]) == LATENCY


def test_the_total_tells_parallel_chains_apart(tools):
    sessions = [tools.step(text, 1, totalThoughts=total)["sessionId"] for text, total in (("alpha", 3), ("beta", 8))]
    replies = [tools.step(text, 2, totalThoughts=total) for text, total in (("gamma", 3), ("delta", 8))]
    assert [(reply["sessionId"], reply.get("note")) for reply in replies] == [(session, None) for session in sessions]


def test_an_unclear_step_is_kept_and_asks_for_the_id(tools):
    latest = [tools.step(text, 1)["sessionId"] for text in ("alpha", "beta")][-1]
    reply = tools.step("gamma", 2)
    assert reply["sessionId"] == latest
    assert "sessionId" in reply["note"]


def test_abandoned_chains_do_not_capture_later_ones(tools):
    chains = [LATENCY[:2], GARDEN]
    sessions = [{tools.step(text, n)["sessionId"] for n, text in enumerate(chain, 1)} for chain in chains]
    assert [contents(tools, *session) for session in sessions] == chains


def test_routing_never_crosses_callers_but_an_id_does(toolbox):
    first, second = InProcess(toolbox), InProcess(toolbox)
    session = first.step("mine", 1)["sessionId"]
    assert second.step("yours", 2)["sessionId"] != session
    assert second.step("ours", 1, sessionId=session)["thoughtHistoryLength"] == 2
    assert "not a known session" in error_of(InProcess(toolbox, workspace="other").step, "x", 2, sessionId=session)


def test_an_alias_is_rebound_when_opened_again_and_the_earlier_session_is_kept(toolbox):
    tools = InProcess(toolbox, project="p")
    assert tools.step("first problem", 1, sessionId="mine")["sessionId"] == "mine"
    assert tools.step("second problem", 1, sessionId="mine")["thoughtHistoryLength"] == 1
    tools.step("more", 2, sessionId="mine")
    assert contents(tools, "mine") == ["second problem", "more"]
    resumable = InProcess(toolbox, project="p").command("list")["resumable"]
    assert {each["title"]: contents(tools, each["sessionId"]) for each in resumable}["first problem"] == [
        "first problem"
    ]


def test_an_unknown_id_is_an_error_that_offers_the_callers_own(tools):
    session = tools.step("start", 1)["sessionId"]
    assert session in error_of(tools.step, "next", 2, sessionId="typo")
    assert "not a known session" in error_of(tools.step, "next", 1, sessionId=session[:-1] + "0")


def test_boxes_go_to_stderr_without_colour_unless_silenced(tmp_path):
    for home, silenced in ((tmp_path / "loud", ""), (tmp_path / "quiet", "TRUE")):
        with serving(home, THOUGHTLINE_CHECKS="off", DISABLE_THOUGHT_LOGGING=silenced) as server:
            server.step("plain \x1b[2J\x07\u202e", 1)
            server.step("again", 2, isRevision=True, revisesThought=1)
            server.step("aside", 3, branchFromThought=1, branchId="\x1b]0;x")
    log = (tmp_path / "loud/stderr.log").read_text(encoding="utf-8")
    for expected in ("💭 Thought 1/9", r"plain \x1b[2J\x07\u202e", "🔄 Revision 2/9, of thought 1", "🌿 Branch 3/9"):
        assert expected in log
    assert "\x1b" not in log
    assert (tmp_path / "quiet/stderr.log").read_text() == ""


def test_boxes_wrap_by_terminal_cells_and_are_coloured_by_kind():
    drawn = box(Thought("0" * 16, 1, 1, "缓存" * 80 + " word" * 60 + "\n  indented"), 3, None, colour=False)
    assert len({cell_len(line) for line in drawn.splitlines()}) == 1
    assert cell_len(drawn.splitlines()[0]) <= 100
    assert "│   indented" in drawn
    variants = {34: {}, 33: {"is_revision": True}, 32: {"branch": "side"}}
    for code, fields in variants.items():
        assert box(Thought("0" * 16, 1, 1, "text", **fields), 3, None, colour=True).startswith(f"\x1b[{code}m")


def test_an_unnumbered_conclusion_can_be_retried(tools):
    session = tools.call("sequential_thinking", thought="start")["sessionId"]
    replies = [tools.call("sequential_thinking", thought="done", nextThoughtNeeded=False) for _ in range(2)]
    assert [(reply["sessionId"], reply["thoughtNumber"]) for reply in replies] == [(session, 2)] * 2


def test_a_branch_may_count_from_one_again(tools):
    session = tools.step("start", 1)["sessionId"]
    assert tools.step("another way", 1, branchId="alt")["sessionId"] == session


def test_a_mistyped_alias_opens_nothing(tools):
    tools.step("start", 1, sessionId="mine")
    tools.add("start", sessionId="ours")
    assert "not a known session" in error_of(tools.call, "sequential_thinking", thought="more", sessionId="mien")
    assert "not a known session" in error_of(tools.add, "more", sessionId="uors")
