"""Whatever an agent does, the event log alone gives the stored state, and so does an export."""

import uuid
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import (
    GARDEN,
    LATENCY,
    InProcess,
    toolbox_on_fakes,
)
from thoughtline.exchange import transfer
from thoughtline.graph.model import Caller, Scope
from thoughtline.store.store import Store
from thoughtline.tools.commands.registry import COMMANDS

SAID = [*LATENCY[:2], GARDEN[0], "The pool is exhausted.", "The pool is not exhausted.", "Done. Confidence: 0.9"]
texts = st.sampled_from(SAID) | st.text(min_size=1, max_size=20)
names = st.sampled_from(["main", "a", "b", "缓存 c"])
numbers = st.integers(0, 4)
shares = st.sampled_from([0, 0.25, 0.9, 1])
references = st.fixed_dictionaries(
    {"toBranch": names, "type": st.sampled_from(["builds_upon", "contradictory"]), "reason": texts, "strength": shares}
)
steps = st.fixed_dictionaries(
    {"thought": texts, "thoughtNumber": numbers},
    optional={
        "totalThoughts": numbers,
        "nextThoughtNeeded": st.booleans(),
        "needsMoreThoughts": st.booleans(),
        "revisesThought": numbers,
        "branchFromThought": numbers,
        "branchId": names,
    },
)
thoughts = st.fixed_dictionaries(
    {"content": texts},
    optional={
        "type": st.sampled_from(["hypothesis", "a|b]: c"]),
        "branchId": names,
        "parentBranchId": names,
        "confidence": shares,
        "keyPoints": st.lists(texts, max_size=2),
        "crossRefs": st.lists(references, max_size=2),
    },
)
commands = st.fixed_dictionaries(
    {"type": st.sampled_from(list(COMMANDS)), "branchId": names, "goal": texts, "query": texts},
    optional={
        "threshold": shares,
        "state": st.sampled_from(["suspended", "completed"]),
        "reason": texts,
        "into": names,
    },
)
refinements = st.fixed_dictionaries(
    {"action": st.sampled_from(["start", "iterate", "iterate"]), "task": texts, "response": texts},
    optional={"config": st.fixed_dictionaries({"maxDepth": st.integers(1, 3)})},
)
calls = st.lists(
    st.tuples(st.sampled_from(["sequential_thinking", "rat"]), steps)
    | st.tuples(st.just("branch-thinking"), thoughts | st.fixed_dictionaries({"command": commands}))
    | st.tuples(st.just("recursive_thinking"), refinements),
    min_size=4,
    max_size=20,
)
seeded = settings(
    max_examples=30, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)


@pytest.fixture(scope="module")
def checking(tmp_path_factory, new_store):
    home = tmp_path_factory.mktemp("replay")
    with new_store(home) as store, closing(toolbox_on_fakes(home, store)) as toolbox:
        yield toolbox


def play(toolbox, script, one_session):
    tools = InProcess(toolbox)
    common = {"sessionId": tools.command("newSession")["sessionId"]} if one_session else {}
    for tool, arguments in script:
        text, _ = tools.send(tool, arguments | common)
        assert "hit a bug" not in text
        assert "could not be checked: see" not in text
    with toolbox.engine.store.read() as tx:
        return tx.listing.latest(Scope(tools.caller.workspace, tools.caller.project), 100)


def state(store, session):
    with store.read() as tx:
        graph = tx.graph
        return [read(session) for read in (graph.session, graph.branches, graph.thoughts, graph.links, graph.findings)]


@seeded
@given(script=calls, one_session=st.booleans())
def test_replaying_the_log_gives_the_stored_state(checking, script, one_session):
    store = checking.engine.store
    sessions = play(checking, script, one_session)
    with closing(Store("memory")) as replica:
        for session in sessions:
            with store.read() as source, replica.write() as target:
                target.log.append(session.id, *source.log.read(session.id))
            assert state(replica, session.id) == state(store, session.id)


@seeded
@given(script=calls, one_session=st.booleans())
def test_export_import_export_is_the_identity(checking, script, one_session):
    engine = checking.engine
    for session in play(checking, script, one_session):
        exported = transfer.export_archive(engine, session)
        copy, _ = transfer.import_session(engine, Caller(uuid.uuid4().hex), exported)
        engine.reviewer.wait(copy.id)
        assert transfer.export_archive(engine, copy) == exported
        assert state(engine.store, copy.id)[1:] == state(engine.store, session.id)[1:]
