"""Writes `version_1.json`. Run it with the code of commit 85862c9, and trivial models:

    git worktree add /tmp/old 85862c9
    export PYTHONPATH=/tmp/old/contracts:/tmp/old/workers:/tmp/old/loadtest
    python write_version_1.py KAFKA_ADDRESS MONGO_ADDRESS

Both stores get finished, failed and deleted works, and a message waiting for each stage.
"""

import asyncio
import base64
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from artjury.jury.desk import open_desk
from artjury.runtime.crew import Crew
from bson import json_util
from PIL import Image
from pymongo import MongoClient

from artjury.settings import Settings
from artjury.stages.pipeline import STAGES, posts
from artjury.storage.store import Note
from artjury_contracts.upload import Upload
from artjury_loadtest import trivial
from artjury_loadtest.fleet import Fleet

FINISHED = {
    "harbour": {"metadata": {"Title": "Harbour", "artist": "Søren", "age group": 12}},
    "signed": {"source": "https://example.org/a.png?jwt=hush", "style": "cubism"},
    "broken": {"problem": "the file is empty"},
    "deleted": {},
    "doomed": {},
}
WAITING = {
    "at-aggregate": ["intake", "style", "prompt", "critique", "score"],
    "at-critique": ["intake", "style", "prompt", "score"],
    "at-score": ["intake", "style"],
    "at-style": ["intake"],
    "at-intake": [],
}


async def fill(settings, folder):
    async with open_desk(settings, run_stages=False) as service:
        store, transport, shades = service.store, service.transport, iter(range(0, 255, 20))

        async def waiting(stage):
            pages = transport.backlog(stage, STAGES[stage][0], consume=False)
            return [record async for page in pages for record in page]

        async def work_off(stages):
            for stage in stages:
                group = Crew(posts(service.resources, [stage]), settings.worker)
                async with group.working(transport):
                    while await waiting(stage):
                        await asyncio.sleep(0.5)

        async def send(id, **fields):
            Image.new("RGB", (48, 32), (next(shades), 90, 120)).save(file := folder / f"{id}.png")
            upload = Upload(id=id, image=f"/entries/{id}.png", **fields)
            await service.submit([await service.keep(upload, file)])

        for id, fields in FINISHED.items():
            await send(id, **fields)
        await work_off(STAGES)
        works = {id: entry.record for id, entry in (await store.read(FINISHED)).items()}
        for id in ("harbour", "doomed"):
            await store.swap_note(id, Note({"text": "Calm."}, 0), works[id].image.sha256)
        await service.delete(works.pop("deleted"))
        await work_off(["aggregate"])
        await service.delete(works["doomed"])
        for id, stages in WAITING.items():
            await send(id)
            await work_off(stages)
        images = settings.data_dir / "images"
        return {
            "finished": {id: work.model_dump(mode="json") for id, work in works.items()},
            "messages": [
                [STAGES[stage][0], record.stamp, record.value.decode()]
                for stage in STAGES
                if stage != "prompt"
                for record in await waiting(stage)
            ],
            "images": {
                path.relative_to(images).as_posix(): base64.b64encode(path.read_bytes()).decode()
                for path in images.rglob("*")
                if path.is_file()
            },
        }


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        [(version,)] = db.execute("PRAGMA user_version")
        return [*db.iterdump(), f"PRAGMA user_version = {version};"]


async def main(kafka, mongo):
    STAGES.update(trivial.stages())
    with TemporaryDirectory() as folder, Fleet(kafka, mongo, Path(folder)) as fleet:
        alone = Settings(data_dir=fleet.folder / "alone")
        embedded = await fill(alone, fleet.folder)
        del embedded["messages"]
        embedded["files"] = {path.name: dump(path) for path in alone.data_dir.glob("*.sqlite")}
        served = await fill(fleet.settings, fleet.folder)
        with MongoClient(mongo) as client:
            database = client[fleet.settings.mongo.database]
            served["collections"] = {
                name: {"documents": list(one.find()), "indexes": list(one.list_indexes())}
                for name in database.list_collection_names()
                for one in [database[name]]
            }
    text = json_util.dumps({"sqlite": embedded, "mongo": served})
    Path(__file__).with_name("version_1.json").write_text(json.dumps(json.loads(text)) + "\n")


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
