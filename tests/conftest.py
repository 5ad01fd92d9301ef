import os

import pytest
from hypothesis import settings

from artjury.settings.storage import MongoSettings
from artjury.storage.mongo import MongoStore
from artjury.storage.sqlite import SqliteStore
from artjury_contracts.failures import Misconfigured
from artjury_loadtest.fleet import Fleet
from artjury_loadtest.services import servers
from tests.needs import missing

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path):
    """No test sees the developer's settings or data."""
    for name in list(os.environ):
        if name.startswith("ARTJURY_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ARTJURY_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setattr("artjury.settings.load.FILE", tmp_path / "artjury.toml")


def _running(prepare, folder):
    try:
        server = prepare(folder)
    except Misconfigured as error:
        missing(str(error))
    with server:
        yield server


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    yield from _running(servers.kafka, tmp_path_factory.mktemp("kafka"))


@pytest.fixture(scope="session")
def mongo(tmp_path_factory):
    yield from _running(servers.mongo, tmp_path_factory.mktemp("mongo"))


@pytest.fixture
def fleet(kafka, mongo, tmp_path):
    with Fleet(kafka.address, mongo.address, tmp_path) as fleet:
        yield fleet


@pytest.fixture(params=["sqlite", "mongo"])
async def store(request, tmp_path):
    if request.param == "sqlite":
        store = SqliteStore(tmp_path / "evaluations.sqlite")
    else:
        uri = f"mongodb://{request.getfixturevalue('mongo').address}"
        store = MongoStore(uri, MongoSettings(database=f"test-{os.urandom(6).hex()}"))
    await store.ping()
    yield store
    await store.close()
