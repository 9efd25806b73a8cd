import gc
import os
import uuid
from contextlib import closing, contextmanager

import pytest

from tests import postgres
from tests.fakes import FakeJudge, use_fakes
from tests.support import InProcess, serving, toolbox_on_fakes
from thoughtline.errors import ModelError
from thoughtline.models.catalogue import models_for
from thoughtline.models.download import fetch
from thoughtline.settings import Settings, load_settings
from thoughtline.tools.toolbox import Toolbox


def pytest_addoption(parser):
    parser.addoption("--on-postgres", action="store_true", help="keep every store on the server in TEST_POSTGRES")
    parser.addoption("--update-snapshots", action="store_true", help="rewrite tests/compatibility/snapshots")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "models" in item.fixturenames:
            item.add_marker(pytest.mark.models)


def pytest_collection_finish():
    # Otherwise every full collection goes through all the modules that the tests import.
    gc.freeze()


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


@pytest.fixture
def which_models():
    """The decorators `on_real_models` and `on_fake_and_real_models` put "real" in its place."""
    return "fake"


@pytest.fixture
def fakes(request, which_models, monkeypatch):
    """Whether the test is on the fakes, to pass to the processes it starts. If it is, so are this process's engines."""
    if which_models == "real":
        request.getfixturevalue("models")
        return False
    use_fakes(monkeypatch.setattr)
    return True


@contextmanager
def _shared_server(home, new_store, *, fakes):
    # The tests say the same things over and over, and would be reminded of each other.
    with new_store(home), serving(home, fakes=fakes, THOUGHTLINE_CHECKS="wait", THOUGHTLINE_RECALL="off") as running:
        yield running


@pytest.fixture(scope="session")
def fake_server(tmp_path_factory, new_store):
    with _shared_server(tmp_path_factory.mktemp("fake-server"), new_store, fakes=True) as running:
        yield running


@pytest.fixture(scope="session")
def real_server(tmp_path_factory, new_store, models):
    with _shared_server(tmp_path_factory.mktemp("real-server"), new_store, fakes=False) as running:
        yield running


@pytest.fixture
def server(request, which_models):
    """A server process behind the official client, shared for speed. Each test starts in new sessions."""
    shared = request.getfixturevalue(f"{which_models}_server")
    shared.step(f"Test {uuid.uuid4()} begins.", 1, nextThoughtNeeded=False)
    shared.command("newSession")
    return shared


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
    with closing(toolbox_on_fakes(tmp_path, store, judge)) as box:
        yield InProcess(box)


@pytest.fixture
def offline(tmp_path):
    """Settings under which the models are absent and cannot be fetched."""
    return {"THOUGHTLINE_MODELS": tmp_path / "no-models", "HF_HUB_OFFLINE": "1", "THOUGHTLINE_CHECKS": "wait"}
