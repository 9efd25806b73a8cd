import os
import uuid
from contextlib import closing, contextmanager
from functools import partial

import pytest

from evaluation.client import serving
from tests import postgres
from tests.fakes import FakeEmbedder, FakeJudge
from tests.support import InProcess
from thoughtline.engine import Engine
from thoughtline.errors import ModelError
from thoughtline.models.catalogue import models_for
from thoughtline.models.download import fetch
from thoughtline.settings import Settings, load_settings
from thoughtline.tools.toolbox import Toolbox


def pytest_addoption(parser):
    parser.addoption("--on-postgres", action="store_true", help="keep every store on the server in TEST_POSTGRES")
    parser.addoption("--update-snapshots", action="store_true", help="rewrite tests/compatibility/snapshots")


@pytest.fixture(scope="session")
def new_store(request):
    """Makes `home`'s store a new database under --on-postgres. Gives its URL, or else "memory"."""

    @contextmanager
    def within(home):
        if not request.config.getoption("--on-postgres"):
            yield "memory"
            return
        with postgres.database() as url:
            (home / "config.toml").write_text(f'store = "{url}"')
            yield url

    return within


@pytest.fixture
def store(tmp_path, new_store):
    with new_store(tmp_path) as location:
        yield location


@pytest.fixture(autouse=True)
def _every_home_has_its_store(request):
    if "tmp_path" in request.fixturenames:
        request.getfixturevalue("store")


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """The real models, in the usual cache so that they are downloaded once."""
    cache = load_settings({"home": tmp_path_factory.mktemp("settings")}).models
    try:
        for model in models_for("english"):
            fetch(model, cache)
    except ModelError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    return cache


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, models, new_store):
    home = tmp_path_factory.mktemp("server")
    # The tests say the same things over and over, and would be reminded of each other.
    with new_store(home), serving(home, THOUGHTLINE_CHECKS="wait", THOUGHTLINE_RECALL="off") as running:
        yield running


@pytest.fixture
def server(shared_server):
    """A real server with its models, shared for speed. Each test starts in new sessions."""
    shared_server.step(f"Test {uuid.uuid4()} begins.", 1, nextThoughtNeeded=False)
    shared_server.command("newSession")
    return shared_server


@pytest.fixture
def toolbox(tmp_path, store):
    with closing(Toolbox(Settings(home=tmp_path, store=store, models=tmp_path / "models", checks="off"))) as box:
        yield box


@pytest.fixture
def tools(toolbox):
    """An empty store and a new caller, with no models."""
    return InProcess(toolbox)


@pytest.fixture
def judge():
    return FakeJudge()


@pytest.fixture
def checked(tmp_path, store, judge):
    """An empty store and a new caller, with the checks running on fake models."""
    settings = Settings(home=tmp_path, store=store, models=tmp_path / "models", checks="wait")
    with closing(Toolbox(settings, open_engine=partial(Engine, embedder=FakeEmbedder(), judge=judge))) as box:
        yield InProcess(box)


@pytest.fixture
def offline(tmp_path):
    """Settings under which the models are absent and cannot be fetched."""
    return {"THOUGHTLINE_MODELS": tmp_path / "no-models", "HF_HUB_OFFLINE": "1", "THOUGHTLINE_CHECKS": "wait"}
