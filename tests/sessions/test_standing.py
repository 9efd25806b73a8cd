"""What became of a claim, and that text has one way in."""

from thoughtline.graph.model import Passage, Step
from thoughtline.sessions.lookup import named_session
from thoughtline.sessions.reading import read_thoughts
from thoughtline.sessions.standing import Fate
from thoughtline.sessions.steps import record_step


def test_each_fate_is_told_apart(checked):
    engine = checked.toolbox.engine
    session = checked.step("The disk is full. The fan is loud.", 1)["sessionId"]
    checked.step("The pool holds 10 connections.", 2)
    checked.step("The pool holds 50 connections.", 3)
    checked.step("Use a queue.", 4)
    checked.step("Use a cron job.", 5, revisesThought=4)
    checked.step("Perhaps it is DNS.", 6, branchId="dns")
    checked.command("setState", session, branchId="dns", state="dead_end")
    checked.command("retract", session, quote="disk is full", reason="It is half empty.")

    page = read_thoughts(engine, named_session(engine, checked.caller, session), 0, 9)
    first = page.thoughts[0].id
    fates = [[fate for fate in Fate if page.standing.has(fate, thought)] for thought in page.thoughts]
    assert fates == [[Fate.WITHDRAWN], [Fate.DISPUTED], [], [Fate.REVISED], [], [Fate.DEAD_END]]
    assert page.standing.passages(Fate.NOT_HELD, page.thoughts[0]) == [Passage(page.thoughts[0].id, 0, 17)]
    assert not page.standing.has(Fate.NOT_HELD, page.thoughts[0], Passage(first, 18, 34))


def test_text_that_no_tool_has_seen_is_masked_too(tools):
    recorded = record_step(tools.toolbox.engine, tools.caller, Step("sequential", "It has password=Xk29fjq01Lmz."))
    assert recorded.thought.text == "It has password=[masked]."
    assert "Xk29" not in str(tools.command("export", recorded.session.id))


def test_a_tools_description_is_masked_when_it_is_quoted_back(tools):
    tools.add("Query the orders database.")
    catalogue = [{"name": "sql", "description": "Query the orders database at postgres://app:hunter2Xy9@db"}]
    assert "app:[masked]@db" in tools.command("suggestTools", tools=catalogue)["suggestions"][0]["reason"]


def test_a_step_with_secrets_that_touch_is_still_known_when_sent_again(tools):
    text = "The keys are " + "AKIA" + "A1" * 8 + "AKIA" + "B2" * 8
    assert [tools.step(text, 1)["thoughtHistoryLength"] for _ in range(2)] == [1, 1]
