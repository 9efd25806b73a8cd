import copy
import json

import pytest

from tests.support import LATENCY, InProcess, contents, error_of, run_command, wire

ENTITIES = {
    "entities": [
        {
            "name": "BRN_side",
            "entityType": "BRANCH",
            "observations": [
                "Branch state: dead_end",
                "Parent branch: main",
                "THOUGHT[00000000000000aa|2026-03-01T09:00:02.000Z|hypothesis|conf:0.6]: Same words.",
            ],
        },
        {
            "name": "BRN_main",
            "entityType": "BRANCH",
            "observations": [
                "Branch state: active",
                "Priority: 0.5",
                "Parent branch: none",
                "THOUGHT[00000000000000bb|2026-03-01T09:00:00.000Z|observation|conf:0.95]: Steps:\n- one]: 1\n- two",
                "KEYPOINTS[00000000000000bb]: first; second",
                "THOUGHT[00000000000000aa|2026-03-01T09:00:01.000Z|analysis|conf:1]: Same words.",
            ],
        },
        {
            "name": "BRN_SESSION_STATE",
            "entityType": "SESSION",
            "observations": ["Active branch: side", "Total branches: 2"],
        },
    ],
    "relations": [],
}


def fill(tools):
    session = tools.step(LATENCY[0], 1)["sessionId"]
    tools.step("It began\nbefore the deploy.", 2, revisesThought=1)
    tools.command("setGoal", session, goal="Find the cause")
    reference = {"toBranch": "main", "type": "builds_upon", "reason": "same incident", "strength": 0.7}
    tools.add(LATENCY[2], branchId="index", parentBranchId="main", keyPoints=["a; b"], crossRefs=[reference])
    return session


def views(tools):
    found = [
        tools.command("list"),
        tools.command("history", branchId="main"),
        tools.command("history", branchId="index"),
    ]
    return [view | {"sessionId": None} for view in found]


def test_an_export_opens_whole_in_another_store(tools, tmp_path):
    session = fill(tools)
    exported = tools.command("export")
    assert exported["relations"] == []
    assert [entity["name"] for entity in exported["entities"]] == ["BRN_main", "BRN_index", "BRN_SESSION_STATE"]
    with wire(tmp_path / "other") as other:
        imported = other.command("import", data=exported)
        assert (imported["status"], imported["branchCount"]) == ("success", 2)
        assert imported["sessionId"] != session
        assert views(other) == views(tools)


def test_the_originals_form_is_read_with_multi_line_thoughts_and_shared_ids(tools):
    tools.command("import", data=ENTITIES)
    first, second = tools.command("history", branchId="main")["thoughts"]
    assert (first["id"], first["timestamp"]) == ("00000000000000bb", "2026-03-01T09:00:00.000Z")
    assert (first["content"], first["keyPoints"], first["confidence"]) == (
        "Steps:\n- one]: 1\n- two",
        ["first", "second"],
        0.95,
    )
    side = tools.command("history")
    assert (side["branchId"], side["state"], side["thoughts"][0]["content"]) == ("side", "dead_end", second["content"])
    assert side["thoughts"][0]["id"] != second["id"]


def test_a_large_session_exports_as_an_id_that_pins_its_state(toolbox):
    tools = InProcess(toolbox)
    thoughts = [f"thought {n} " + "x" * 900 for n in range(20)]
    for thought in thoughts:
        tools.add(thought)
    exported = tools.command("export")
    assert exported.keys() == {"exportId", "note", "sessionId"}
    tools.add("after the export")
    assert contents(tools, tools.command("import", data=exported)["sessionId"]) == thoughts
    assert "not known in this store" in error_of(InProcess(toolbox, workspace="other").command, "import", data=exported)


OUT_OF_BOUNDS = {"type": "withdrawn", "by": "0" * 16, "passage": {"thought": "0" * 16, "start": 0, "end": 10**30}}


def damaged(change):
    data = copy.deepcopy(ENTITIES)
    change(data["entities"])
    return data


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({}, "Send what export returned"),
        ({"entities": "junk"}, 'entities is "junk"'),
        ({"entities": ENTITIES["entities"][2:]}, "BRANCH"),
        ({"entities": [7]}, "entities[0] is 7"),
        (damaged(lambda found: found[1]["observations"].append("THOUGHT[00|2026")), "entities[1].observations[6]"),
        (damaged(lambda found: found[0]["observations"].append("THOUGHT[0|2026-01-01|t|conf:7]: x")), "confidence 7"),
        (damaged(lambda found: found.pop(0)), "1 of 2 branches"),
        ({"exportId": "/etc/passwd"}, "not known in this store"),
        ({"thoughtline": {"version": 99}}, "newer than this"),
        ({"thoughtline": {"version": 1, "tool": "rat", "events": [{"type": "thought"}]}}, "thoughtline.events.0"),
        ({"thoughtline": {"version": 1, "tool": "rat", "events": [{"type": "focus", "name": "x"}]}}, 'the branch "x"'),
        ({"thoughtline": {"version": 1, "tool": "rat", "events": [OUT_OF_BOUNDS]}}, "quotes text"),
        (json.dumps(ENTITIES)[:200], "not whole JSON"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_a_bad_import_names_the_cause_and_changes_nothing(toolbox, data, cause):
    tools = InProcess(toolbox, project="p")
    session = tools.add("mine")["sessionId"]
    assert cause in error_of(tools.command, "import", data=data)
    assert tools.command("list")["sessionId"] == session
    assert len(InProcess(toolbox, project="p").command("list")["resumable"]) == 1


def test_the_command_line_moves_a_session_between_stores(tmp_path):
    here, there, file = tmp_path / "here", tmp_path / "there", tmp_path / "session.json"
    with wire(here) as server:
        session = server.add("缓存 " * 5_000)["sessionId"]
        export_id = server.command("export")["exportId"]
    assert run_command(here, "export", export_id, "-o", file).returncode == 0
    assert json.loads(run_command(here, "export", session).stdout) == json.loads(file.read_bytes())
    imported = run_command(there, "import", file).stdout.strip()
    assert json.loads(run_command(there, "export", imported).stdout) == json.loads(file.read_bytes())

    file.write_bytes(file.read_bytes()[:-40])
    result = run_command(there, "import", file)
    assert (result.returncode, "not whole JSON" in result.stderr) == (2, True)
