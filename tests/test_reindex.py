"""Derived data records its analyser, and is rebuilt when that changes."""

import hashlib
import threading
from contextlib import closing, contextmanager

import pytest
from sqlalchemy import text as sql

from evaluation import datasets
from tests.support import GARDEN, LATENCY, InProcess, kinds, run_here
from thoughtline import reindex
from thoughtline.graph.model import Thought
from thoughtline.recall import digests, indexer, search
from thoughtline.review import derive, stages
from thoughtline.settings import load_settings
from thoughtline.similarity import session_cache
from thoughtline.summary.digest import gist
from thoughtline.summary.reading import landmarks
from thoughtline.text import fingerprints, search_terms
from thoughtline.tools.toolbox import Toolbox

ANALYSERS = {
    "search_terms": (search_terms, search_terms.indexed_terms),
    "fingerprints": (fingerprints, fingerprints.fingerprints_of),
    "statement vectors": (session_cache, session_cache.parts_of),
    "digests": (
        digests,
        lambda text: (gist(text, 200), [point.section for point in landmarks(Thought("", 2, 2, text))]),
    ),
}
# What each version gives for the sample. Never change a line: raise the module's VERSION, and add one.
DIGESTS = {
    ("search_terms", 2): "575e8df519322074",
    ("fingerprints", 2): "a88a8e49f1dabd1d",
    ("fingerprints", 3): "c49a7e8cfae750eb",
    ("statement vectors", 1): "9dedbf4fa75ff174",
    ("statement vectors", 2): "9dedbf4fa75ff174",
    ("digests", 1): "11604e7e60dcbea2",
}
OTHER_SCRIPTS = [
    "Die Größe des Puffers ist 10.",
    "连接池有十个连接。",
    "Ｆｕｌｌ width, naïve cafés, get_userIDs/v2.py",
]


@pytest.mark.parametrize("name", ANALYSERS)
def test_an_analyser_that_changes_gets_a_new_version(name):
    module, analyse = ANALYSERS[name]
    cases = datasets.own_cases("traces-messy") + datasets.own_cases("circles")
    sample = [*OTHER_SCRIPTS, *(step for case in cases for step in case.steps)]
    digest = hashlib.sha256(repr([analyse(text) for text in sample]).encode()).hexdigest()[:16]
    assert DIGESTS.get((name, module.VERSION)) == digest, f"Raise VERSION in {module.__name__}, and add its digest."


@pytest.mark.parametrize(
    "forms",
    ["setting settings", "warning warnings", "string strings", "mapping mappings", "status statuses", "use using"],
)
def test_one_form_of_a_word_finds_another(tools, forms):
    first, second = forms.split()
    session = tools.step(f"Look at {second} again.", 1)["sessionId"]
    assert [found["sessionId"] for found in tools.call("recall", query=first)["results"]] == [session]


def execute(engine, *statements):
    with engine.store.database.transaction(write=True, durable=False) as connection:
        return [list(result) if (result := connection.execute(sql(text))).returns_rows else [] for text in statements]


@pytest.fixture
def outdate(monkeypatch):
    """Gives a context in which the analysers are older ones, whose every term and fingerprint is different."""

    @contextmanager
    def older():
        with monkeypatch.context() as patch:
            patch.setattr(indexer, "VERSION", 1)
            patch.setattr(indexer, "indexed_terms", lambda text: search_terms.indexed_terms(text[::-1]))
            patch.setattr(derive, "VERSION", 1)
            patch.setattr(derive, "fingerprints_of", lambda text: fingerprints.fingerprints_of(text[::-1]))
            for module in (indexer, stages):
                patch.setattr(module, "rebuild_fingerprints", lambda *_: 0)
            patch.setattr(reindex.VectorRebuilder, "step", lambda _: 0)
            patch.setattr(indexer, "rebuild_terms", lambda _: 0)
            yield

    return older


def test_reindex_leaves_what_a_fresh_index_would_hold(tmp_path, capsys, outdate):
    def index_of(home):
        with closing(Toolbox(load_settings({"home": home, "checks": "off"}, {}))) as toolbox:
            toolbox.engine.indexer.catch_up()
            counts = "SELECT term, notes FROM vocabulary ORDER BY term"
            return execute(toolbox.engine, counts, "SELECT terms, analyser FROM notes ORDER BY id")

    def fill(home):
        with closing(Toolbox(load_settings({"home": home, "checks": "off"}, {}))) as toolbox:
            InProcess(toolbox, project="shop").chain([*LATENCY, *GARDEN])
        return index_of(home)

    with outdate():
        before = fill(tmp_path)
    assert "Rebuilt 8 outdated items." in run_here(capsys, tmp_path, "reindex").err
    assert index_of(tmp_path) == fill(tmp_path / "fresh") != before
    assert "Rebuilt 0 outdated items." in run_here(capsys, tmp_path, "reindex").err
    assert GARDEN[2] in run_here(capsys, tmp_path, "search", "seaweed", "--json").out


def test_search_is_right_while_the_rebuild_has_far_to_go(tools, outdate, monkeypatch):
    engine = tools.toolbox.engine
    monkeypatch.setattr(engine.indexer, "wake", lambda: None)
    with outdate():
        tools.chain([f"Routine check {number} passed." for number in range(5)])
        wanted = tools.step("The compiler's warnings were about 100% of the queries.", 1)["sessionId"]
        engine.indexer.catch_up()
    monkeypatch.setattr(reindex, "_BATCH", 1)
    monkeypatch.setattr(search, "_INDEXING_SECONDS", 0)
    reply = tools.call("recall", query="warning query")
    assert [found["sessionId"] for found in reply["results"]] == [wanted]
    assert reply["checks"].startswith("still indexing")
    assert reindex.count_outdated(engine) == 4


def test_a_session_that_goes_on_is_checked_against_rebuilt_fingerprints(checked, outdate, monkeypatch):
    monkeypatch.setattr(checked.toolbox.engine.indexer, "rebuild", lambda: 0)
    with outdate():
        checked.step("The settings file has 10 warnings.", 1)
    reply = checked.step("The settings file has 50 warnings.", 2)
    assert kinds(reply) == ["contradiction"]
    assert reply["warnings"][0]["score"] == 0.95


def test_the_background_rebuilds_everything_unasked(checked, outdate, monkeypatch):
    engine, finished = checked.toolbox.engine, threading.Event()
    with outdate():
        checked.chain(LATENCY)
        engine.indexer.catch_up()
        monkeypatch.setattr(session_cache, "VERSION", session_cache.VERSION + 1)
    rebuild = engine.indexer.rebuild
    monkeypatch.setattr(engine.indexer, "rebuild", lambda: rebuild() or finished.set())
    checked.call("recall")
    assert finished.wait(60)
    assert reindex.count_outdated(engine) == 0
    keys, versions = execute(
        engine, "SELECT embedder FROM vectors", "SELECT analyser FROM marks UNION SELECT analyser FROM notes"
    )
    assert sorted(keys) == [("fake",)] * 4 + [(session_cache.parts_key("fake"),)] * 4
    assert set(versions) == {(fingerprints.VERSION,), (search_terms.VERSION,)}
