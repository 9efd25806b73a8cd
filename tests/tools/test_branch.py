import json
import re

import pytest

from tests.support import (
    GARDEN,
    LATENCY,
    InProcess,
    contents,
    error_of,
    kinds,
    on_real_models,
)

SEVEN_NUMBERS = {
    "coherenceScore",
    "contradictionScore",
    "informationGain",
    "goalAlignment",
    "confidenceGradient",
    "redundancyScore",
    "overallScore",
}


def test_a_first_thought_goes_to_main_and_is_evaluated(server):
    reply = server.add(LATENCY[0], type="observation", keyPoints=["p99", "deploy"], confidence=0.9)
    assert re.fullmatch("[0-9a-f]{16}", reply["thoughtId"])
    assert (reply["branchId"], reply["branchState"], reply["numThoughts"], reply["activeBranch"]) == (
        "main",
        "active",
        1,
        "main",
    )
    assert reply["evaluation"].keys() == SEVEN_NUMBERS | {"score", "quality", "issues", "suggestions"}
    (thought,) = server.command("history")["thoughts"]
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", thought.pop("timestamp"))
    assert thought == {
        "index": 1,
        "id": reply["thoughtId"],
        "number": 1,
        "type": "observation",
        "content": LATENCY[0],
        "keyPoints": ["p99", "deploy"],
        "confidence": 0.9,
    }


def test_a_parent_alone_creates_a_branch_and_focus_moves_between_them(tools):
    tools.add("root")
    child = tools.add("child", parentBranchId="main")["branchId"]
    assert tools.add("more")["branchId"] == child != "main"
    assert tools.command("focus", branchId="main")["activeBranch"] == "main"
    tools.add("back")
    listed = tools.command("list")
    summary = [(b["id"], b["thoughtCount"], b["lastThought"], b["isActive"]) for b in listed["branches"]]
    assert summary == [("main", 2, "back", True), (child, 2, "more", False)]
    assert (listed["activeBranchId"], listed["totalBranches"]) == ("main", 2)


def test_the_same_text_is_a_new_step_with_its_own_id(tools):
    assert tools.add("same")["thoughtId"] != tools.add("same", branchId="other")["thoughtId"]


def test_references_to_absent_branches_keep_the_thought_and_warn(server):
    reference = {"toBranch": "oauth", "type": "builds_upon", "reason": "Extends it", "strength": 0.9}
    reply = server.add(LATENCY[0], branchId="orphan", parentBranchId="nope", crossRefs=[reference])
    assert (reply["numThoughts"], kinds(reply)) == (1, ["reference"] * 2)
    assert server.command("history")["thoughts"][0]["crossRefs"] == [reference]


def test_content_with_a_command_records_and_then_runs_it_or_does_neither(tools):
    reply = tools.add("first", command={"type": "history"})
    assert (reply["numThoughts"], [each["content"] for each in reply["thoughts"]]) == (1, ["first"])
    assert '"nope" is not a branch' in error_of(tools.add, "second", command={"type": "focus", "branchId": "nope"})
    assert contents(tools, reply["sessionId"]) == ["first"]


def test_new_session_leaves_the_old_one_whole(tools):
    old = tools.add("old")["sessionId"]
    new = tools.command("newSession", goal="a goal")["sessionId"]
    assert tools.add("new")["sessionId"] == new != old
    assert (contents(tools, old), tools.command("list")["goal"]) == (["old"], "a goal")


def test_reading_falls_back_to_any_tools_session_and_then_names_resumable_ones(toolbox):
    first, later = InProcess(toolbox, project="p"), InProcess(toolbox, project="p")
    session = first.step(LATENCY[0], 1)["sessionId"]
    assert first.command("history")["sessionId"] == session
    reply = later.command("list")
    assert (reply["sessionId"], reply["resumable"]) == (None, [{"sessionId": session, "title": LATENCY[0]}])
    assert "resumable" not in InProcess(toolbox, project="other").command("list")


@pytest.mark.parametrize(
    ("which_models", "near"),
    [
        ("fake", "Find out why checkout waits on the inventory index after deploy 812"),
        pytest.param("real", "Find out why buying things became slow", marks=pytest.mark.models),
    ],
)
def test_the_goal_moves_alignment(server, near):
    def alignment(goal):
        assert server.command("setGoal", goal=goal)["goal"] == goal
        return server.command("evaluate")["evaluation"]["goalAlignment"]

    for thought in LATENCY:
        server.add(thought)
    assert alignment(near) > alignment("Grow better tomatoes") + 0.2


@on_real_models
def test_find_similar_goes_by_meaning_and_sees_the_end_of_a_long_thought(server):
    ids = [
        server.add(text)["thoughtId"]
        for text in (*GARDEN, " ".join(LATENCY * 10) + " Our TLS certificate expires on Friday.")
    ]
    assert server.command("findSimilar", query="fertiliser for plants")["results"][0]["thoughtId"] in ids[:4]
    reply = server.command("findSimilar", query="when does the SSL cert run out?", data={"limit": 2})
    assert (reply["results"][0]["thoughtId"], reply["totalFound"]) == (ids[-1], 2)
    assert len(reply["results"][0]["content"]) == 200


@on_real_models
def test_statistics_count_what_is_there(server):
    for name, chain in (("latency", LATENCY), ("garden", GARDEN)):
        for thought in chain:
            server.add(thought, branchId=name, confidence=0.5)
    counted = server.command("statistics")
    assert (counted["totalBranches"], counted["totalThoughts"], counted["avgConfidence"]) == (3, 8, 0.5)
    assert counted["branchStates"] == {"active": 3, "suspended": 0, "completed": 0, "dead_end": 0, "exploring": 0}
    assert counted["phase4Stats"]["thoughtClusters"] == 2
    assert 0.5 < counted["phase4Stats"]["similarityMatrix"]["sparsity"] < 1


def test_long_lists_and_long_thoughts_are_paged_whole(tools):
    thoughts = [f"thought {n} " + "x" * 500 for n in range(40)] + ['缓存"' * 10_000, "last"]
    for thought in thoughts:
        tools.add(thought)
    parts, cursor = {}, None
    while True:
        text, _ = tools.send("branch-thinking", {"command": {"type": "history", "cursor": cursor}})
        assert len(text.encode()) < 8_192
        page = json.loads(text)
        for each in page["thoughts"]:
            parts[each["index"]] = parts.get(each["index"], "") + each["content"]
        if not (cursor := page.get("nextCursor")):
            break
    assert list(parts.values()) == thoughts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "content and command are both missing"),
        ({"content": "x", "confidence": 1.5}, "confidence is 1.5. Send 1 or less."),
        ({"content": "x", "crossRefs": [{"toBranch": "a", "type": "supports"}]}, "crossRefs[0].reason is missing"),
        ({"content": "x", "branchId": "b" * 101}, "branchId has 101 characters; the limit is 100."),
        ({"command": {"type": "nope"}}, 'command.type is "nope"'),
        ({"command": '{"type": "list"'}, "not whole JSON"),
        ({"command": {"type": "focus"}}, "command.branchId is missing"),
        ({"command": {"type": "setGoal"}}, "command.goal is missing"),
        ({"command": {"type": "findSimilar"}}, "command.query is missing"),
        ({"command": {"type": "history", "data": {"cursor": "x"}}}, 'command.cursor is "x"'),
        ({"command": {"type": "evaluate", "branchId": "nope"}}, 'Use one of "main".'),
        ({"command": {"type": "list"}, "sessionId": "nope"}, '"nope" is not a known session'),
    ],
)
def test_mistakes(tools, arguments, message):
    assert message in error_of(tools.call, "branch-thinking", **arguments)
    assert "resumable" not in tools.command("list")


def test_a_thought_that_falls_onto_a_dead_end_is_told_so(tools):
    tools.add("The mail server sends each message twice.", branchId="smtp")
    tools.command("setState", state="dead_end")
    assert "dead end" in tools.add("So the queue is the cause.")["note"]
    assert "note" not in tools.add("Its log shows one delivery.", branchId="smtp")
