import os
import uuid
from contextlib import closing

import pytest

from evaluation.client import serving
from tests.support import InProcess
from thoughtline.errors import ModelError
from thoughtline.language.catalogue import MODELS
from thoughtline.language.model_cache import fetch
from thoughtline.settings import Settings, load_settings
from thoughtline.tools.toolbox import Toolbox


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """The real models, in the usual cache so that they are downloaded once."""
    cache = load_settings({"home": tmp_path_factory.mktemp("settings")}).models
    try:
        for model in MODELS.values():
            fetch(model, cache)
    except ModelError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))
    return cache


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, models):
    with serving(tmp_path_factory.mktemp("server"), THOUGHTLINE_CHECKS="wait") as running:
        yield running


@pytest.fixture
def server(shared_server):
    """A real server with its models, shared for speed. Each test starts in new sessions."""
    shared_server.step(f"Test {uuid.uuid4()} begins.", 1, nextThoughtNeeded=False)
    shared_server.command("newSession")
    return shared_server


@pytest.fixture
def toolbox(tmp_path):
    with closing(Toolbox(Settings(tmp_path, "memory", tmp_path / "models", checks="off"))) as box:
        yield box


@pytest.fixture
def tools(toolbox):
    """An empty store and a new caller, with no models."""
    return InProcess(toolbox)


@pytest.fixture
def offline(tmp_path):
    """Settings under which the models are absent and cannot be fetched."""
    return {"THOUGHTLINE_MODELS": tmp_path / "no-models", "HF_HUB_OFFLINE": "1", "THOUGHTLINE_CHECKS": "wait"}
