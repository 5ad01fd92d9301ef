"""What commit 85862c9 stored and left in its queues, by way of `write_version_1.py`."""

import asyncio
import base64
import os
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest.mock import patch

import pytest
from bson import json_util
from pymongo import MongoClient

from artjury.runtime.kafka.transport import open_kafka
from artjury.runtime.transport import Outgoing
from artjury.service.service import open_service
from artjury.settings.load import Settings
from artjury.stages.pipeline import STAGES
from artjury.stages.resources import Resources
from artjury.storage.listing import Query
from artjury_contracts.evaluation import Evaluation
from artjury_contracts.failures import Misconfigured
from artjury_contracts.topics import Topic
from artjury_loadtest import fake_models
from artjury_loadtest.fleet import eventually

OLD = json_util.loads(Path(__file__).with_name("version_1.json").read_text())
WAITING = {f"at-{stage}" for stage in ("intake", "style", "score", "critique", "aggregate")}


def database_of(settings):
    return MongoClient(settings.mongo.uri.get_secret_value())[settings.mongo.database]


def unpack(settings):
    old = OLD["mongo" if settings.mongo.uri else "sqlite"]
    for name, content in old["images"].items():
        (path := settings.data_dir / "images" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(base64.b64decode(content))
    for name, statements in old.get("files", {}).items():
        with closing(sqlite3.connect(settings.data_dir / name)) as db:
            db.executescript("\n".join(["PRAGMA journal_mode = WAL;", *statements]))
    for name, held in old.get("collections", {}).items():
        with (database := database_of(settings)).client:
            database.command("createIndexes", name, indexes=held["indexes"][1:])
            database[name].insert_many(held["documents"])
    return old


@pytest.fixture(params=["sqlite", "mongo"])
def settings(request):
    if request.param == "sqlite":
        return Settings()
    uri = f"mongodb://{request.getfixturevalue('mongo').address}"
    return Settings(mongo={"uri": uri, "database": f"test-{os.urandom(6).hex()}"})


async def test_an_old_store_opens_whole_for_two_processes_at_once(settings):
    old = unpack(settings)
    expected = {id: Evaluation.model_validate(one) for id, one in old["finished"].items()}
    clean = {"source": "https://example.org/a.png"}
    expected["signed"] = expected["signed"].model_copy(update=clean)
    async with Resources(settings) as one, Resources(settings) as other:
        store = one.store
        found = await asyncio.gather(store.evaluations(expected), other.store.evaluations(expected))
        assert found == [expected, expected]
        query = Query(collection="default", search="soren", where=["Age Group=12"])
        assert await store.find(query) == [expected["harbour"]]
        deleted = (await store.works(["deleted"]))["deleted"]
        assert (deleted.shown, bool(deleted.floor)) == (None, True)
        assert (await store.read_value("harbour")).value == {"text": "Calm."}
        assert await one.images.rendition(expected["harbour"].image.sha256)


async def all_finish(resources, old):
    store = resources.store

    async def finished():
        works = await store.evaluations([*WAITING, "doomed"])
        done = {id for id, work in works.items() if work.status == "complete"}
        return done == WAITING and not (await store.read_value("doomed")).value

    await eventually(finished)
    kept = {path.stem for path in resources.settings.data_dir.glob("images/renditions/*/*")}
    assert old["finished"]["harbour"]["image"]["sha256"] in kept
    assert old["finished"]["doomed"]["image"]["sha256"] not in kept


async def test_what_waited_in_the_old_queues_finishes():
    old = unpack(settings := Settings())
    with patch.dict(STAGES, fake_models.stages()):
        async with open_service(settings) as service:
            await all_finish(service.resources, old)


async def test_what_waited_in_kafka_finishes_and_a_deletion_has_its_own_topic(fleet):
    old = unpack(fleet.settings)
    async with open_kafka(fleet.settings.kafka) as transport:
        await transport.publish(
            [
                Outgoing(Topic(topic), json_util.loads(value)["id"], value.encode(), stamp)
                for topic, stamp, value in old["messages"]
            ]
        )
        fleet.start("all")
        async with Resources(fleet.settings) as resources:
            await all_finish(resources, old)

        async def published(topic):
            pages = transport.backlog("test", topic, consume=False)
            return [record.value async for page in pages for record in page]

        deletions = await eventually(lambda: published(Topic.DELETIONS))
        assert {json_util.loads(value)["id"] for value in deletions} == {"doomed"}
        results = await eventually(lambda: published(Topic.RESULTS))
        assert {Evaluation.model_validate_json(value).id for value in results} <= WAITING


async def test_a_newer_folder_is_refused_and_left_untouched():
    unpack(settings := Settings())
    with closing(sqlite3.connect(settings.data_dir / "evaluations.sqlite")) as db:
        db.executescript("PRAGMA journal_mode = DELETE; PRAGMA user_version = 7")

    def contents():
        return {path: path.read_bytes() for path in settings.data_dir.rglob("*") if path.is_file()}

    before = contents()
    with pytest.raises(Misconfigured, match=r"newer artjury \(its format is 7"):
        async with open_service(settings):
            pass
    assert contents() == before


async def test_a_newer_database_is_refused_and_left_untouched(mongo):
    unpack(settings := Settings(mongo={"uri": f"mongodb://{mongo.address}", "database": "newer"}))
    with (database := database_of(settings)).client:
        database["format"].insert_one({"_id": "format", "version": 7})

        def contents():
            return database.command("dbHash")["md5"], database.evaluations.index_information()

        before = contents()
        async with Resources(settings) as resources:
            for use in (resources.store.ping, lambda: resources.store.works(["harbour"])):
                with pytest.raises(Misconfigured, match="newer artjury"):
                    await use()
        assert contents() == before
