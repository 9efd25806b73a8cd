"""Correcting the memory: by command, on the command line, and through export and import."""

import json

import pytest

from tests.support import (
    GARDEN,
    LATENCY,
    InProcess,
    error_of,
    investigate,
    kinds,
    on_fake_and_real_models,
    on_real_models,
    recorded,
    run_here,
    wire,
)
from thoughtline.errors import InputError
from thoughtline.graph.events import ClaimWithdrawn
from thoughtline.graph.model import Passage
from thoughtline.sessions.log import append

WINDOW = "The migration must finish within the 10 minute maintenance window."
POOL = "The pool holds 10 connections."
STEPS = ["Exports fail at night.", "The disk is **full**. The fan is loud.", "Fix: rotate the `logs`."]


def brief(tools, session, **more):
    return tools.call("recall", sessionId=session, **more)


def test_a_retracted_line_leaves_every_summary_until_it_is_restored(tools):
    session = recorded(tools, STEPS)
    before = brief(tools, session)
    reply = tools.command("retract", session, quote="rotate the logs", reason="It was the quota.")
    assert reply["quote"] == STEPS[2]
    assert "rotate" not in json.dumps([brief(tools, session), tools.call("recall", query="exports")])
    assert "retracted, and not shown: 1" in brief(tools, session)["note"]
    assert brief(tools, session, cursor="0")["thoughts"][2]["withdrawn"][0]["reason"] == "It was the quota."
    tools.command("restore", session, quote=STEPS[2])
    assert brief(tools, session) == before


def test_any_line_of_a_brief_can_be_quoted_back(tools):
    session = investigate(tools)
    tools.add(
        "Options:\n1. A replica\n2. A cache\n3. Sharding\n\nOption 2 is out, since rows change.",
        sessionId=session,
        branchId="more",
    )
    shown = brief(tools, session)
    for line in (line for key in ("conclusions", "rejected", "facts") for line in shown.get(key, [])):
        tools.command("retract", session, quote=line, reason="No.")
    assert not {"conclusions", "rejected"} & brief(tools, session).keys()


@pytest.mark.parametrize(
    ("arguments", "fix"),
    [
        ({"quote": "the quota", "reason": "No."}, "Copy the words from the brief"),
        ({"quote": "is", "reason": "No."}, "in 2 places. Quote more of it"),
        ({"quote": "fan"}, "reason is missing"),
        ({"reason": "No."}, "quote is missing"),
        ({"thoughtId": 9, "reason": "No."}, "is not a thought of this session"),
        ({"quote": "Mend the exports", "reason": "No."}, "setGoal"),
    ],
)
def test_a_retraction_that_is_unclear_changes_nothing(tools, arguments, fix):
    session = recorded(tools, STEPS, conclude=False)
    tools.command("setGoal", session, goal="Mend the exports.")
    before = brief(tools, session)
    assert fix in error_of(tools.command, "retract", session, **arguments)
    assert brief(tools, session) == before


def test_a_pinned_line_is_in_every_brief_however_long_the_session(tools):
    steps = [f"Rule {number}: uploads of kind {number} must be signed." for number in range(450)]
    steps[120] = "The fan is loud."
    session = recorded(tools, steps, conclude=False)
    assert "fan" not in json.dumps(brief(tools, session))
    tools.command("pin", session, quote="the fan")
    assert [brief(tools, session, maxChars=limit)["facts"] for limit in (250, 2_000)] == [["The fan is loud."]] * 2
    assert "The fan is loud." in tools.call("recall", query="uploads")["results"][0]["text"]
    tools.command("unpin", session, thoughtId=121)
    assert "facts" not in brief(tools, session, maxChars=250)


def test_a_pin_keeps_its_lead_in_and_outlasts_a_revision(tools):
    warning = "Never do the following on production, as it wiped the orders table last March:\n- run the migrate script"
    session = recorded(tools, ["Plan it.", warning], conclude=False)
    tools.command("pin", session, quote="run the migrate")
    assert brief(tools, session, maxChars=230)["facts"] == [
        "Never do the following on production, as… run the migrate script"
    ]
    tools.step("The script is safe now.", 3, sessionId=session, revisesThought=2)
    assert brief(tools, session)["maybeOutdated"] == [warning]


def test_a_line_wrongly_filed_as_rejected_is_restored_as_a_fact(tools):
    session = recorded(tools, ["Exports fail.", "The bank's answer is rejected.\n\nRejected: the token of the bank."])
    for command in ("retract", "restore"):
        tools.command(command, session, quote="token of the bank", reason="No.")
    assert brief(tools, session)["rejected"] == ["Rejected: the token of the bank."]
    tools.command("restore", session, quote="token of the bank")
    assert ("rejected" in brief(tools, session), len(brief(tools, session)["facts"])) == (False, 2)


def test_correcting_an_old_session_does_not_send_the_next_thought_there(tools):
    old = recorded(tools, STEPS)
    current = tools.add(GARDEN[0])["sessionId"]
    tools.command("pin", old, quote="fan")
    assert tools.add(GARDEN[1])["sessionId"] == current


def test_a_dismissed_finding_can_be_reopened(checked):
    warning = checked.chain([POOL, "The pool holds 50 connections."])[1]["warnings"][0]["id"]
    counts = []
    for command in ("dismiss", "reopen"):
        checked.command(command, id=warning)
        counts.append(checked.command("findContradictions")["count"])
    assert counts == [0, 1]


def test_notes_follow_a_renamed_session_to_the_one_that_replaces_it(checked):
    old = investigate(checked)
    new = recorded(checked, ["Second look at the slow shop.", "Cause: a lock on the basket."])
    checked.command("rename", new, title="The basket lock")
    checked.command("markReplaced", old, by=new)
    assert brief(checked, old)["replacedBy"] == checked.call("recall", query="CDN")["results"][0]["replacedBy"] == new
    (note,) = InProcess(checked.toolbox, project=checked.caller.project).step(LATENCY[0], 1)["recalled"]
    assert (note["sessionId"], note["title"]) == (new, "The basket lock")
    assert "itself replaced by it" in error_of(checked.command, "markReplaced", new, by=old)
    assert len(checked.send("recall", {"sessionId": old, "maxChars": 200})[0]) <= 200
    checked.command("markReplaced", old, undo=True)
    assert "replacedBy" not in brief(checked, old)


def test_corrections_travel_with_an_export_which_only_then_needs_version_2(tools):
    session = recorded(tools, STEPS)
    assert tools.command("export", session)["thoughtline"]["version"] == 1
    tools.command("retract", session, quote="fan", reason="It is quiet.")
    tools.command("rename", session, title="Night exports")
    exported = tools.command("export", session)["thoughtline"]
    copy = tools.command("import", data={"thoughtline": exported})["sessionId"]
    assert (exported["version"], brief(tools, copy) | {"sessionId": session}) == (2, brief(tools, session))


def test_branch_thinking_revises_a_thought_on_its_own_branch(checked):
    first = checked.add("Size the pool.")
    wrong = checked.add(POOL, branchId="pool")["thoughtId"]
    checked.add("The fan is loud.", branchId="main")
    reply = checked.add("The pool holds 50 connections.", revisesThought=wrong)
    assert (reply["branchId"], kinds(reply)) == ("pool", [])
    assert "10 connections" not in json.dumps(brief(checked, first["sessionId"]))
    assert 'revisesThought "nope" is not a thought' in error_of(checked.add, "More.", revisesThought="nope")


@on_fake_and_real_models
def test_surprise_withdraws_nothing_and_hides_no_contradiction(server):
    steps = [
        "Plan the migration.",
        WINDOW,
        POOL,
        "The migration is simpler than I thought. The pool holds 50 connections.",
    ]
    replies = server.chain(steps)
    shown = brief(server, replies[0]["sessionId"])
    assert (shown["goal"], shown["constraints"], "withdrawn" in replies[-1]) == (steps[0], [WINDOW], False)
    assert server.command("findContradictions", replies[0]["sessionId"])["count"] == 1


@pytest.mark.parametrize("correction", ["I was wrong: the pool holds 50 connections.", "Step 3 was wrong."])
@on_real_models
def test_a_withdrawal_is_said_once_and_can_be_undone(server, correction):
    *_, reply, later = server.chain(["Plan the migration.", WINDOW, POOL, correction, GARDEN[0]])
    session = reply["sessionId"]
    assert ([(each["number"], each["quote"]) for each in reply["withdrawn"]], "withdrawn" in later) == (
        [(3, POOL)],
        False,
    )
    assert POOL not in json.dumps(brief(server, session))
    server.command("restore", session, quote=POOL)
    assert POOL in brief(server, session)["facts"]


@on_real_models
def test_a_correction_that_denies_nothing_withdraws_nothing(server):
    replies = server.chain(["Plan the migration.", WINDOW, "I was wrong to worry about the migration's size."])
    assert ("withdrawn" in replies[-1], brief(server, replies[0]["sessionId"])["constraints"]) == (False, [WINDOW])


def test_a_stored_withdrawal_by_a_mere_remark_no_longer_counts(tools):
    session = recorded(
        tools, ["Plan the migration.", WINDOW, "The migration is simpler than I thought."], conclude=False
    )
    _, claim, remark = (thought["id"] for thought in brief(tools, session, cursor="0")["thoughts"])
    append(tools.toolbox.engine, session, ClaimWithdrawn(passage=Passage(claim, 0, len(WINDOW)), by=remark))
    assert brief(tools, session)["constraints"] == [WINDOW]


def test_the_command_line_corrects_what_a_running_server_then_says(tmp_path, capsys):
    with wire(tmp_path) as server:
        session, other = (recorded(server, steps) for steps in (STEPS, GARDEN))
        assert (
            "The disk is **full**."
            in run_here(capsys, tmp_path, "retract", session[:8], "disk is full", "--reason", "No.").err
        )
        run_here(capsys, tmp_path, "pin", session, "fan")
        run_here(capsys, tmp_path, "rename", session, "Night exports")
        run_here(capsys, tmp_path, "mark-replaced", session, "--by", other)
        assert (brief(server, session)["facts"], brief(server, session)["replacedBy"]) == (
            ["… The fan is loud."],
            other,
        )
        shown = run_here(capsys, tmp_path, "show", session).out
        assert all(part in shown for part in ("Night exports", "Pinned: … The fan", "Withdrawn: The disk", other))
        run_here(capsys, tmp_path, "restore", session, "--thought", "2")
        assert brief(server, session)["facts"] == [STEPS[1]]
        with pytest.raises(InputError, match="none that are dismissed"):
            run_here(capsys, tmp_path, "reopen", session, "abc")
