"""A call that is stored never looks as if it had failed, and a command that writes says so."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import pytest

from scripts.reference import command_usage
from tests.support import LATENCY, InProcess, contents, error_of, kinds
from thoughtline.branches import lifecycle
from thoughtline.errors import StoreError
from thoughtline.tools.arguments import flat_schema
from thoughtline.tools.commands.registry import COMMANDS
from thoughtline.tools.definitions import BY_NAME

CONFLICT = ["The pool holds 10 connections.", "The pool holds 50 connections."]
ADDING = {
    "branch-thinking": lambda text, session: {"content": text, "sessionId": session},
    "sequential_thinking": lambda text, session: {"thought": text, "sessionId": session},
    "rat": lambda text, session: {"thought": text, "sessionId": session},
    "recursive_thinking": lambda text, session: {"action": "iterate", "response": text, "sessionId": session},
}


@contextmanager
def one_failing_transaction(store, number):
    """Make this thread's transaction of that number fail to begin. Gives a list that is filled if it was reached."""
    transaction, calls, failed, caller = store.database.transaction, count(), [], threading.current_thread()

    def begin(**options):
        if threading.current_thread() is caller and next(calls) == number:
            failed.append(number)
            raise StoreError("The store is too busy. This call stored nothing. Send it again.")
        return transaction(**options)

    store.database.transaction = begin
    try:
        yield failed
    finally:
        del store.database.transaction


@pytest.mark.parametrize("tool", ADDING)
def test_whichever_read_fails_after_the_commit_the_call_succeeds_and_its_warning_is_said_once(checked, tool):
    for number in count():
        agent = InProcess(checked.toolbox)
        session = agent.add(CONFLICT[0])["sessionId"]
        finish = checked.toolbox.begin(agent.caller, tool, ADDING[tool](CONFLICT[1], session))
        with one_failing_transaction(checked.toolbox.engine.store, number) as failed:
            result = finish()
        reply = json.loads(result.text)
        assert not result.failed
        assert reply["sessionId"] == session
        assert kinds(reply) + kinds(agent.command("list", session)) == ["contradiction"]
        assert contents(agent, session) == CONFLICT
        if not failed:
            break
        assert "stored nothing" not in result.text
    assert number > 2


def test_a_command_writes_only_if_it_says_so(checked):
    first = checked.add(LATENCY[0], type="hypothesis")
    last = checked.add(f"Assuming the cache is cold, {LATENCY[1]}", branchId="other")
    given = {"query": "checkout", "thoughtId": first["thoughtId"], "branch2Id": "main", "threshold": 1}
    given |= {"fromThoughtId": first["thoughtId"], "toThoughtId": last["thoughtId"]}

    def events():
        return checked.command("statistics")["totalEvents"]

    for effect in ("reads", "writes after review"):
        for name in [name for name, command in COMMANDS.items() if command.effect == effect][::-1]:
            before = events()
            checked.command(name, **given)
            assert (events() > before) is (effect != "reads"), name


def test_a_late_write_is_made_before_the_next_call_is_recorded(checked):
    checked.add("asdf qwer zxcv", branchId="noise")
    checked.toolbox.begin(checked.caller, "branch-thinking", {"command": {"type": "prune", "threshold": 1}})
    assert checked.command("list")["hidden"].startswith("1 pruned")


def test_the_branch_tool_describes_the_registered_commands():
    assert BY_NAME["branch-thinking"].description.endswith(command_usage()), "Run: python -m scripts.reference"


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_a_summary_and_names_only_arguments_that_it_takes(name):
    command = COMMANDS[name]
    assert command.run.__doc__
    named = set(re.findall(r"(?:^|, )(\w+)(?=$|[,:])", command.usage))
    assert named <= flat_schema(command.arguments)["properties"].keys()


def test_a_cancelled_late_write_keeps_its_warnings_for_the_next_reply(checked):
    checked.add(CONFLICT[0])
    cancelled = threading.Event()
    finish = checked.toolbox.begin(
        checked.caller, "branch-thinking", {"content": CONFLICT[1], "command": "prune"}, cancelled
    )
    cancelled.set()
    finish()
    assert kinds(checked.command("list")) == ["contradiction"]


def test_a_late_write_that_fails_says_what_is_stored(checked, monkeypatch):
    def fail(*_):
        raise StoreError("The store is too busy. This call stored nothing. Send it again.")

    monkeypatch.setattr(lifecycle, "prune", fail)
    reply = checked.add(CONFLICT[0], command="prune")
    assert reply["note"] == "The thought is stored, but the command failed. Send the command again by itself."
    assert contents(checked, reply["sessionId"]) == CONFLICT[:1]
    assert "stored nothing" in error_of(checked.command, "prune")


def test_replies_side_by_side_say_a_warning_once(checked):
    for _ in range(5):
        agent = InProcess(checked.toolbox)
        session = agent.add(CONFLICT[0])["sessionId"]
        checked.toolbox.begin(agent.caller, "branch-thinking", {"content": CONFLICT[1]})
        checked.toolbox.engine.reviewer.wait(session)
        with ThreadPoolExecutor(4) as pool:
            replies = pool.map(agent.command, ["findContradictions"] * 4)
        assert [kind for reply in replies for kind in kinds(reply)] == ["contradiction"]
