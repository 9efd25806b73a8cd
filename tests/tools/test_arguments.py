"""The forms in which real clients send their arguments, through a real server."""

import json
import uuid

import pytest

from evaluation.client import serving
from tests.support import GARDEN, LATENCY, B, contents, error_of, kinds


@pytest.fixture(params=["sequential_thinking", "rat"])
def think(request, server):
    server.step(f"Test {uuid.uuid4()} begins.", 1, request.param, nextThoughtNeeded=False)
    return lambda **arguments: server.call(request.param, **arguments)


def test_numbers_and_flags_as_strings(think):
    reply = think(thought="a step", thoughtNumber="1", totalThoughts="3.0", nextThoughtNeeded="False")
    assert (reply["thoughtNumber"], reply["totalThoughts"], reply["nextThoughtNeeded"]) == (1, 3, False)


def test_snake_case_keys(think, server):
    reply = think(thought="a step", thought_number=1, total_thoughts=4, next_thought_needed=False)
    assert (reply["totalThoughts"], reply["nextThoughtNeeded"]) == (4, False)
    reference = {"to_branch": "main", "type": "builds_upon", "reason": "why", "strength": 0}
    server.add("a thought", branch_id="side", key_points=["a"], cross_refs=[reference])
    (thought,) = server.call("branch-thinking", command={"type": "history", "branch_id": "side"})["thoughts"]
    assert (thought["keyPoints"], thought["crossRefs"][0]["toBranch"]) == (["a"], "main")


@pytest.mark.parametrize("blank", [None, "null", ""])
def test_blank_optional_fields_are_absent(think, blank):
    unused = ["isRevision", "revisesThought", "branchFromThought", "branchId", "needsMoreThoughts", "sessionId"]
    reply = think(**B, **dict.fromkeys(unused, blank))
    assert (reply["branches"], reply["thoughtHistoryLength"], reply.get("warnings")) == ([], 1, None)


def test_zero_is_no_step_and_main_is_no_branch(think):
    reply = think(**B, revises_thought=0, branch_from_thought=0, branch_id="main", is_revision=False)
    assert (reply["branches"], reply.get("warnings")) == ([], None)


def test_zero_is_a_confidence_a_strength_and_a_threshold(server):
    server.add(
        "a thought", confidence=0, crossRefs=[{"toBranch": "main", "type": "supports", "reason": "r", "strength": 0}]
    )
    (thought,) = server.command("history")["thoughts"]
    assert (thought["confidence"], thought["crossRefs"][0]["strength"]) == (0, 0)
    server.call("recursive_thinking", action="start", task="Name a cat", config={"minConfidence": 0})
    assert (
        server.call("recursive_thinking", action="iterate", response="Tom", confidence=0)["stopReason"] == "confident"
    )


def test_json_in_strings_is_parsed_only_where_structure_belongs(server):
    text = '{"looks": ["like", "JSON"]}'
    server.add(text, keyPoints='["a", "[b]"]')
    (thought,) = server.call("branch-thinking", command='{"type":"history"}')["thoughts"]
    assert (thought["content"], thought["keyPoints"]) == (text, ["a", "[b]"])
    assert server.call("branch-thinking", command="list")["totalBranches"] == 1


def test_a_strict_client_fills_in_every_field(server):
    blank_command = {"type": "", "branchId": "", "goal": "", "query": "", "data": {}}
    blank_reference = {"toBranch": "", "type": "supports", "reason": "", "strength": 0}
    blanks = {"type": "", "branchId": "", "parentBranchId": "", "keyPoints": [], "crossRefs": [blank_reference]}
    assert server.add("a thought", command=blank_command, **blanks)["numThoughts"] == 1
    assert server.add("more", cross_refs=json.dumps([blank_reference]))["numThoughts"] == 2
    assert server.add("", command=blank_command | {"type": "list"}, **blanks)["branches"][0]["thoughtCount"] == 2


def test_unknown_keys_are_ignored(think):
    assert think(**B, task_progress="- [x] done")["thoughtHistoryLength"] == 1


def test_the_server_keeps_count(think):
    assert think(thought="first", thoughtNumber=0, nextThoughtNeeded=True)["thoughtNumber"] == 1
    reply = think(thought="second")
    assert (reply["thoughtNumber"], reply["totalThoughts"], reply["nextThoughtNeeded"]) == (2, 2, True)


@pytest.mark.parametrize("name", ["constructor", "__proto__", "plan B", "缓存", "'; DROP TABLE thoughts; --"])
def test_any_branch_name_is_ordinary(server, name):
    session = server.step("start", 1)["sessionId"]
    assert server.step("aside", 2, branchFromThought=1, branchId=name)["branches"] == [name]
    assert contents(server, session, name) == ["aside"]


def test_text_is_unchanged_under_a_non_utf8_locale(tmp_path):
    text = "  缓存 🙂\r\nsecond\tline \x00 null\n"
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with serving(tmp_path, THOUGHTLINE_CHECKS="off", **locale) as server:
        assert contents(server, server.step(text, 1)["sessionId"]) == [text]


def test_the_same_call_again_and_again_is_told_to_stop_and_act(think):
    replies = [think(**B) for _ in range(30)]
    assert [kinds(reply) for reply in replies] == [[], [], *[["loop"]] * 28]
    assert "stop thinking and act" in replies[-1]["warnings"][0]["message"]
    assert replies[-1]["thoughtHistoryLength"] == 1


@pytest.mark.parametrize("with_ids", [True, False])
def test_interleaved_subagents_are_kept_apart(server, with_ids):
    sessions = {}
    for number, pair in enumerate(zip(LATENCY, GARDEN, strict=True), 1):
        for agent, thought in enumerate(pair):
            reply = server.step(thought, number, sessionId=sessions.get(agent) if with_ids else None)
            sessions.setdefault(agent, reply["sessionId"])
    assert [contents(server, sessions[agent]) for agent in (0, 1)] == [LATENCY, GARDEN]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"thought": " \n"}, "thought is missing or blank. Send it."),
        ({"thought": ["a"]}, 'thought is ["a"]. Send text.'),
        ({"thoughtNumber": -1}, "thoughtNumber is -1. Send 0 or more."),
        ({"thoughtNumber": 1.5}, "thoughtNumber is 1.5. Send a whole number."),
        ({"thoughtNumber": True}, "thoughtNumber is true. It must be a number."),
        ({"totalThoughts": 10**30}, f"totalThoughts is {10**30}. Send 1,000,000,000 or less."),
        ({"nextThoughtNeeded": "perhaps"}, 'nextThoughtNeeded is "perhaps". Send true or false.'),
        ({"thought": "x" * 150_001}, "thought has 150,001 characters; the limit is 150,000. Shorten or split it."),
        ({"extra": json.loads("[" * 32 + "]" * 32)}, "The arguments are nested more than 32 deep"),
        ({"extra": "x" * 2**22}, "the limit is 4 MiB"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_mistake_names_the_field_the_value_and_the_fix_and_stores_nothing(server, arguments, message):
    session = server.step("before", 1)["sessionId"]
    assert message in error_of(server.call, "sequential_thinking", **B | {"sessionId": session} | arguments)
    assert contents(server, session) == ["before"]
