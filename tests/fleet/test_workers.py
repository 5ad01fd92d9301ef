"""Worker processes on a real broker and database, with models that cost nothing."""

import json
import subprocess
import sys
from functools import partial

import psutil
import pytest

from artjury.runtime.codec import encode
from artjury.runtime.kafka.transport import open_kafka
from artjury.service.service import open_service
from artjury_contracts.messages import Announced
from artjury_contracts.topics import Topic
from artjury_contracts.upload import Upload, sending_of
from artjury_loadtest.fleet import eventually


async def test_the_example_producer_gets_its_result(fleet, gallery):
    await fleet.start("all").ready()
    kafka = fleet.settings.kafka
    arguments = (kafka.bootstrap, "work-17", gallery.draw("a.png"), kafka.prefix)
    evaluation = json.loads(await gallery.run("examples/producer.py", *arguments))
    assert (evaluation["status"], evaluation["metadata"]) == ("complete", {"title": "Harbour"})


async def test_a_replayed_dead_letter_repairs_its_evaluation(fleet, gallery):
    worker = fleet.start("all")
    await gallery.send({"id": "late", "image": "late.png", "metadata": {"by": "post"}})
    failed = await gallery.finished("late", "failed")
    assert (failed.errors[0].cause, failed.metadata) == ("there is no such file", {"by": "post"})
    assert await gallery.artjury("dead-letters", "list") == (
        "late\tintake\tbad_item\tthere is no such file\n"
    )
    gallery.draw("late.png")
    await gallery.artjury("dead-letters", "replay")
    repaired = await gallery.finished("late")
    assert (repaired.sending, repaired.errors) == (failed.sending, [])
    assert await worker.stop() == 0
    logged = [json.loads(line) for line in worker.log.read_text().splitlines()]
    assert {line["upload"] for line in logged if line["event"] == "given up"} == {"late"}


async def test_a_malformed_upload_fails_a_new_id_and_spares_an_old_one(fleet, gallery):
    worker = fleet.start("all")
    await gallery.send({"id": "old", "image": gallery.draw("a.png").name})
    good = await gallery.finished("old")
    await gallery.send({"id": "old"}, {"id": "new", "image": "a.png", "schema_version": 9})
    assert "schema_version" in (await gallery.finished("new", "failed")).errors[0].cause

    async def all_are_recorded():
        return await worker.metric("artjury_messages_total", stage="aggregate") == 5

    await eventually(all_are_recorded)
    assert await gallery.finished("old") == good


async def test_deletion_takes_the_pictures_that_no_other_evaluation_uses(fleet, gallery):
    fleet.start("all")
    ids = (await gallery.artjury("submit", gallery.draw("a.png"), gallery.draw("b.png"))).split()
    twins = [await gallery.finished(id) for id in ids]
    images = fleet.settings.data_dir / "images"

    async def pictures_number(count):
        return sum(path.is_file() for path in images.glob("*/*/*")) == count

    async def deletions_number(count):
        pages = service.transport.backlog("test", Topic.DELETIONS, consume=False)
        return sum([len(page) async for page in pages]) == count

    await eventually(lambda: pictures_number(1))  # The originals go once there is a rendition.
    async with open_service(fleet.settings) as service:
        for deleted, twin in enumerate(twins, 1):
            await service.delete(twin)
            await eventually(partial(deletions_number, deleted))
            assert await pictures_number(int(deleted < len(twins)))


async def test_a_worker_with_no_model_stays_small_under_a_long_backlog(fleet):
    async with open_kafka(fleet.settings.kafka) as transport:
        for page in range(100):
            uploads = [Upload(id=f"{page}-{n}", image="a.jpg") for n in range(1000)]
            sending = sending_of(1, 0, page)
            await transport.publish(
                [encode(Announced(id=each.id, sending=sending, upload=each)) for each in uploads]
            )
    worker = fleet.start("aggregate", fake_models=False)
    sizes = []

    async def well_under_way():
        sizes.append(psutil.Process(worker.process.pid).memory_info().rss)
        return await worker.metric("artjury_messages_total") > 15_000

    await eventually(well_under_way)
    assert max(sizes) < 150e6


@pytest.mark.parametrize("unset", ["ARTJURY_KAFKA__BOOTSTRAP", "ARTJURY_MONGO__URI"])
def test_a_missing_setting_is_named_at_start_up(fleet, unset):
    worker = fleet.start("aggregate", fake_models=False, **{unset: ""})
    assert worker.process.wait(60) == 2
    assert unset in worker.log.read_text().splitlines()[-1]


def test_a_worker_gets_as_far_as_kafka_without_uvloop():
    program = "import sys; sys.modules['uvloop'] = None; from artjury.cli.main import main; main()"
    command = [sys.executable, "-c", program, "worker", "prompt", "--port=0"]
    assert "This needs Kafka" in subprocess.run(command, capture_output=True, text=True).stderr
