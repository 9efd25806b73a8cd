"""A check is one file and one line, and a finding of a kind that has neither does no harm."""

import pytest

from tests.checks import toy
from tests.support import kinds
from thoughtline.checks.registry import CHECKS
from thoughtline.graph.model import Passage, new_finding
from thoughtline.sessions.findings import raise_findings
from thoughtline.sessions.lookup import named_session
from thoughtline.viewer.documents import KINDS, document


@pytest.fixture
def with_the_toy_check():
    CHECKS.append(toy.CHECK)
    yield
    CHECKS.remove(toy.CHECK)


def test_a_new_check_warns_in_a_reply_and_is_treated_like_any_other(with_the_toy_check, checked):
    checked.step("The build is red.", 1)
    reply = checked.step("NOTHING WORKS.", 2)
    (warning,) = reply["warnings"]
    assert warning["kind"] == "shouting"
    assert warning["message"] == "Thought 2 shouts; why?"
    assert [thought["quote"] for thought in warning["thoughts"]] == ["NOTHING WORKS."]

    assert checked.step("It is the cache.", 3, nextThoughtNeeded=False)["openFindings"][0]["id"] == warning["id"]
    copy = checked.command("import", data=checked.command("export", reply["sessionId"]))["sessionId"]
    assert "Thought 2 shouts" in checked.call("recall", sessionId=copy)["open"][-1]
    revised = checked.step("One test fails.", 4, revisesThought=2, nextThoughtNeeded=False, sessionId=copy)
    assert "openFindings" not in revised


def test_a_kind_from_a_newer_release_is_said_last_and_breaks_nothing(checked):
    engine = checked.toolbox.engine
    added = checked.add("The pool holds 10 connections.")
    session = named_session(engine, checked.caller, added["sessionId"])
    raise_findings(engine, session.id, [new_finding("paradox", (Passage(added["thoughtId"], 0, 8),), method="new")])

    reply = checked.add("The pool holds 50 connections.")
    assert kinds(reply) == ["contradiction", "paradox"]
    assert reply["warnings"][1]["message"] == "A newer Thoughtline flagged thought 1; does it hold?"
    assert all(document(engine, session, form) for form in KINDS)
    assert checked.command("import", data=checked.command("export"))["status"] == "success"


def test_a_revision_back_to_an_earlier_wording_is_no_repeat(checked):
    checked.step("Use a queue for the uploads.", 1)
    checked.step("Use a cron job for the uploads.", 2, revisesThought=1)
    assert kinds(checked.step("Use a queue for the uploads.", 3, revisesThought=2)) == []
    checked.step("The bucket is in another region.", 4)
    assert kinds(checked.step("Use a queue for the uploads.", 5)) == ["repeat"]


def test_saying_again_what_was_revised_away_is_no_repeat(checked):
    checked.step("Use a queue for the uploads.", 1)
    checked.step("A cron job would do.", 2, revisesThought=1)
    assert kinds(checked.step("Use a queue for the uploads.", 3)) == []
