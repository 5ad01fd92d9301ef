"""The same file is one work however it arrives."""

import hashlib

import pytest

from artjury.sources.addresses import id_in
from artjury.storage.listing import Query
from artjury_contracts.upload import Upload


@pytest.fixture
def drop(pipeline):
    """As a browser does it: a name and bytes, and no path."""

    async def drop(file, collection="default", **metadata):
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        id = id_in(collection, f"form-{digest[:9]}{metadata.get('artist')}")
        form = Upload(
            id=id, image=file.name, collection=collection, digest=digest, metadata=metadata
        )
        [(upload, state)] = await pipeline.service.admit([form])
        await pipeline.service.submit([await pipeline.service.keep(upload, file)])
        await pipeline.work_off()
        return upload.id, state

    return drop


async def test_a_catalogue_gives_dropped_files_their_titles(pipeline, evaluate, draw, drop):
    id, _ = await drop(file := draw("a.png", "teal"), folder="entries")
    for artist in ("Ann Breg", "Ann Berg"):
        (sheet := file.with_name("entries.csv")).write_text(f"file,artist\na.png,{artist}\n")
        await evaluate(file.parent, sheet)
    await evaluate(file)
    assert await drop(file, folder="copy") == (id, "known")
    [work] = await pipeline.store.find(Query())
    assert (work.id, work.metadata) == (id, {"folder": "entries", "artist": "Ann Berg"})


async def test_one_file_is_two_works_for_two_entrants_or_collections(draw, drop):
    file = draw("a.png", "teal")
    dropped = [
        await drop(file, artist="Ann"),
        await drop(file, artist="Ben"),
        await drop(file, "2027"),
    ]
    assert [state for _, state in dropped] == ["new"] * 3
    assert len(set(dropped)) == 3


async def test_equal_files_of_one_run_stay_apart_at_every_run(evaluate, draw, drop):
    await drop(draw("ann/1.png", "teal"))
    folder = draw("ben/1.png", "teal").parents[1]
    runs = [[work.id for work in (await evaluate(folder))[0]] for _ in range(2)]
    assert runs[0] == runs[1]
    assert len(set(runs[0])) == 2


def test_only_a_named_collection_changes_a_default_id():
    ids = [id_in(name, "fog-0123456789ab") for name in ("default", "2026", "2027")]
    assert (ids[0], len(set(ids))) == ("fog-0123456789ab", 3)
    assert all(id.startswith("fog-") for id in ids)
