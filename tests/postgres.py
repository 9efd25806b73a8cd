"""Databases on the PostgreSQL server that TEST_POSTGRES names, as a URL of a superuser without a database."""

import os
import uuid
from contextlib import contextmanager
from functools import cache

import psycopg
import pytest

from thoughtline.store.store import Store

SERVER = os.environ.get("TEST_POSTGRES", "")


def require(variable, purpose):
    """Skips the test, except in CI, where nothing may be skipped for want of a program."""
    if not (value := os.environ.get(variable)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Set {variable} to {purpose}.")
    return value


def _administer(statement):
    require("TEST_POSTGRES", "a PostgreSQL server with pgvector, like postgresql://postgres@127.0.0.1:5432")
    with psycopg.connect(f"{SERVER}/postgres", autocommit=True) as connection:
        connection.execute(statement)


@cache
def _template():
    name = f"template_{uuid.uuid4().hex}"
    _administer(f"CREATE DATABASE {name}")
    Store(f"{SERVER}/{name}").close()
    return name


@contextmanager
def database(*, migrated=True, encoding="UTF8"):
    name = f"test_{uuid.uuid4().hex}"
    _administer(
        f"CREATE DATABASE {name}"
        + (f" TEMPLATE {_template()}" if migrated else f" TEMPLATE template0 ENCODING '{encoding}'")
    )
    yield f"{SERVER}/{name}"
    _administer(f"DROP DATABASE {name} WITH (FORCE)")
